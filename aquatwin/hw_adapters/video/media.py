"""Finding the videos and stills among the files and folders that a user names."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.stills import HEIC_SUFFIXES, check_file

STILL_SUFFIXES = frozenset(
    {".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
    | HEIC_SUFFIXES  # these cannot be read, but a phone's pictures must not be skipped in silence
)
# These are footage even if they cannot be read. Any other file is if FFmpeg finds video in it.
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".asf", ".avi", ".dv", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mxf", ".ogv", ".webm"}
    | {".m2t", ".m2ts", ".m2v", ".mpeg", ".mpg", ".mts", ".ts", ".vob", ".wmv"}
    | {".264", ".265", ".h264", ".h265", ".hevc", ".dav", ".mjpeg", ".mjpg"}
)
# What cameras and people keep beside footage. The first three are small copies of it.
COMPANION_SUFFIXES = frozenset(
    {".lrf", ".lrv", ".thm", ".idx", ".srt", ".vtt", ".wav", ".db", ".ini", ".log", ".tlog"}
    | {".csv", ".docx", ".html", ".json", ".md", ".pdf", ".toml", ".txt", ".xlsx", ".xml", ".yaml"}
)
# Hidden files, and where Windows and network drives keep thumbnails, snapshots and deleted files.
_SYSTEM_PREFIXES = (
    *(".", "$", "System Volume Information", "lost+found"),
    *("@eaDir", "#recycle", "#snapshot"),  # Synology
    *("@Recycle", "@Recently-Snapshot"),  # QNAP
)
_GOPRO_PART = re.compile(r"^(?P<codec>g[hx])(?P<part>\d\d)(?P<recording>\d{4})\.")
_SIGNS_OF_RESULTS = (("summary.json", "report.html"), ("frames.csv", "defects.csv"), ("count.db",))


@dataclass(frozen=True)
class Media:
    path: Path
    name: str  # the path below the folder that all the inputs share, so no two are alike

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() not in STILL_SUFFIXES


class Files(NamedTuple):
    media: list[Media]
    others: list[Media]  # in the folders, but neither video nor picture


def find_media(inputs: Sequence[Path]) -> list[Media]:
    return find_files(inputs).media


def find_files(inputs: Sequence[Path]) -> Files:
    """Each file once: those named, and those in named folders at any depth, in natural order."""
    found: dict[Path, Path] = {}
    footage: set[Path] = set()
    roots = []
    for given in inputs:
        if given.is_dir():
            paths = list(_files_below(given))
            if not (media := list(filter(_is_media, paths))):
                raise InputError(f"{given}: this folder holds no videos or pictures")
        else:
            check_file(given)
            paths = media = [given]
        roots.append(_absolute(given if given.is_dir() else given.parent))
        footage.update(path.resolve() for path in media)
        for path in paths:
            found.setdefault(path.resolve(), path)
    on_one_drive = len({root.anchor for root in roots}) == 1
    shared = Path(os.path.commonpath(roots)) if on_one_drive else None
    files = Files([], [])
    for resolved, path in found.items():
        kind = files.media if resolved in footage else files.others
        kind.append(Media(path, _name(_absolute(path), shared)))
    return files


def _is_media(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in STILL_SUFFIXES | VIDEO_SUFFIXES | COMPANION_SUFFIXES:
        return suffix not in COMPANION_SUFFIXES
    try:
        return len(list(islice(VideoFile(path).frames(), 2))) == 2
    except InputError:
        return False


def _files_below(folder: Path) -> Iterator[Path]:
    """The system's own files, such as macOS's ._ twins, and earlier results are not footage."""
    try:
        entries = sorted(folder.iterdir(), key=_natural_order)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for path in entries:
        if path.name.startswith(_SYSTEM_PREFIXES):
            continue
        if not path.is_dir():
            yield path
        elif not _leads_back(path) and not _holds_results(path):
            yield from _files_below(path)


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.samefile(up) for up in folder.absolute().parents)


def _holds_results(folder: Path) -> bool:
    return any(all((folder / name).exists() for name in names) for names in _SIGNS_OF_RESULTS)


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    """dive2 comes before dive10, and a GoPro's GX020042 between GX010042 and GX010043."""
    name = _GOPRO_PART.sub(r"\g<codec>\g<recording>\g<part>.", path.name.casefold())
    parts = re.split(r"(\d+)", name)
    return [int(part) if part.isdecimal() else part for part in parts], path.name


def _absolute(path: Path) -> Path:
    """Without '..', but with links left as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def _name(path: Path, shared: Path | None) -> str:
    below = path.relative_to(shared) if shared else path
    return os.fsencode(below.as_posix()).decode(errors="backslashreplace")
