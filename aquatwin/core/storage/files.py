"""Reading the text files that people save, and writing files safely."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aquatwin.core.errors import InputError


def read_text(path: Path, max_bytes: int, may_be_empty: bool = False) -> str:
    """A text file that a person saved, with or without a byte-order mark."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise InputError(f"{path}: larger than the limit of {max_bytes / 1e6:g} MB")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it with the encoding UTF-8") from error
    if not text.strip() and not may_be_empty:
        raise InputError(f"{path}: the file is empty")
    return text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` once the block has succeeded.

    A crash then leaves the old file or the new one, never half of either. An error names `path`.
    """
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8")


def private_temporary_folder() -> Path | None:
    """The same one each time. None if there is none that only this user can write to."""
    with suppress(OSError):
        user = os.getuid() if os.name == "posix" else 0  # Windows gives each user a folder anyway
        folder = Path(tempfile.gettempdir(), f"aquatwin-{user}")
        folder.mkdir(0o700, exist_ok=True)
        status = folder.lstat()
        private = status.st_uid == user and not status.st_mode & 0o077
        if (private or os.name != "posix") and os.access(folder, os.W_OK):
            return folder
    return None
