"""Paths as callers give them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from aquatwin.core.errors import InputError

AnyPath: TypeAlias = str | os.PathLike[str]
AnyPaths: TypeAlias = AnyPath | Iterable[AnyPath]


def as_text(value: AnyPath, argument: str) -> str:
    """For what may also be a name or a URL, which a `Path` would alter."""
    if not isinstance(value, str | os.PathLike) or value == "":
        raise InputError(f"{argument}: should be a str or a Path (found {value!r})")
    return os.fspath(value)


def as_texts(values: AnyPaths, argument: str) -> list[str]:
    """One path, or several."""
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if texts := [as_text(value, argument) for value in several]:
        return texts
    raise InputError(f"{argument}: is empty; give at least one")


def as_path(value: AnyPath, argument: str) -> Path:
    return Path(as_text(value, argument))


def optional_path(value: AnyPath | None, argument: str) -> Path | None:
    return None if value is None else as_path(value, argument)


def optional_text(value: AnyPath | None, argument: str) -> str | None:
    return None if value is None else as_text(value, argument)
