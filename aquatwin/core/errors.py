"""Failures that a user is told about in one line, with no traceback."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The message names the file, the key and the fix."""


class RobotFault(Exception):
    """A fault that has stopped the robot and left it safe. The message is the reason."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """What to tell someone who typed `word`: the nearest known one, or else all of them."""
    choices = sorted(known)
    if nearest := get_close_matches(word, choices, n=1):
        return f"did you mean '{nearest[0]}'?"
    return f"choose from {', '.join(choices)}"


def os_error_message(error: OSError) -> str:
    """The file, the cause and, for a full disk, the way on."""
    cause = error.strerror or str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause = "the disk is full; make room, and give the same command again"
    return f"{error.filename}: {cause}" if error.filename else cause


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports of an optional dependency: say what to install when it is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is not installed: install AquaTwin again with its extra, "
            f"as pip install '.[{extra}]' does in a clone"
        ) from error
