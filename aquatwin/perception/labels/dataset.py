"""Labelled images, and the repairs that their labels needed."""

import math
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath, PureWindowsPath
from typing import Literal, Self

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.numerics.scalars import clamp

Split = Literal["train", "valid", "test", "unsplit"]

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
MAX_LABEL_FILE_BYTES = 5_000_000  # of one image's labels
ROUNDING = 1e-3  # of an image's side: an overshoot as small as this is not worth a mention


@dataclass(frozen=True)
class LabelledImage:
    path: Path
    labels: tuple[Detection, ...] = ()  # in shares of the image's width and height

    def labels_px(self, width: float, height: float) -> list[Detection]:
        return [scaled(label, width, height) for label in self.labels]

    def fingerprint(self) -> int:
        """Tells this picture from others, whatever its file is called."""
        return zlib.crc32(self.path.read_bytes())


@dataclass(frozen=True)
class Dataset:
    classes: tuple[str, ...]
    splits: Mapping[Split, Sequence[LabelledImage]]  # only those that hold images
    repairs: Counter[str] = field(default_factory=Counter)  # how often each thing was done

    @classmethod
    def joined(cls, datasets: Sequence[Self]) -> Self:
        """Several as one. Classes of the same name are the same class."""
        return cls.of(
            (name for dataset in datasets for name in dataset.classes),
            ((split, x) for each in datasets for split, xs in each.splits.items() for x in xs),
            sum((dataset.repairs for dataset in datasets), Counter()),
        )

    @classmethod
    def of(
        cls,
        classes: Iterable[str],
        images: Iterable[tuple[Split, LabelledImage]],
        repairs: Counter[str],
    ) -> Self:
        splits: dict[Split, list[LabelledImage]] = {}
        for split, image in images:
            splits.setdefault(split, []).append(image)
        return cls(tuple(dict.fromkeys(classes)), splits, +repairs)

    def regrouped(self, rules: Sequence[str]) -> Self:
        """Only the classes that rules name, as `shark` or as `fish=salmon,carp`.

        Whatever else was labelled becomes background. With no rules, nothing changes.
        """
        if not rules:
            return self
        new_names: dict[str, str] = {}
        for rule in rules:
            name, _, members = map(class_name, rule.partition("="))
            for member in map(class_name, (members or name).split(",")):
                if not name or member not in self.classes:
                    fix = suggestion(member, self.classes)
                    raise InputError(f"--class {rule}: not a class of these labels; {fix}")
                new_names[member] = name
        return self.renamed(new_names)

    def renamed(self, new_names: Mapping[str, str]) -> Self:
        """Classes that are given no new name become background."""

        def regroup(image: LabelledImage) -> LabelledImage:
            kept = (label for label in image.labels if label.label in new_names)
            return replace(image, labels=tuple(replace(x, label=new_names[x.label]) for x in kept))

        splits = {split: list(map(regroup, images)) for split, images in self.splits.items()}
        return replace(self, classes=tuple(dict.fromkeys(new_names.values())), splits=splits)


def scaled(label: Detection, across: float, down: float) -> Detection:
    x0, y0, x1, y1 = label.box
    return replace(label, box=Box(x0 * across, y0 * down, x1 * across, y1 * down))


def repaired(labels: Iterable[Detection], repairs: Counter[str]) -> tuple[Detection, ...]:
    """One image's labels, inside the image, with some area, and each only once."""
    kept: dict[Detection, None] = {}
    for label in labels:
        x0, y0, x1, y1 = label.box
        ordered = Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        inside = replace(label, box=Box(*(clamp(edge, 0.0, 1.0) for edge in ordered)))
        if not ordered.width or not ordered.height:
            repairs["boxes of zero size dropped"] += 1
        elif not inside.box.width or not inside.box.height:
            repairs["boxes outside their image dropped"] += 1
        elif inside in kept:
            repairs["repeated boxes dropped"] += 1
        else:
            kept[inside] = None
            if ordered != label.box:
                repairs["boxes with swapped corners turned"] += 1
            if math.dist(ordered, inside.box) > ROUNDING:
                repairs["boxes cut at the image's edge"] += 1
    return tuple(kept)


def files_below(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """At any depth, in order, without hidden files such as the ._ twins that macOS makes."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def class_name(text: str) -> str:
    """Names that look the same are the same, however their spaces and accents were typed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def finite_number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise ValueError(f"'{text}' is not a number such as 0.25")


class ImageIndex:
    """The images below a folder, to be found by the names that label files give them."""

    def __init__(self, folder: Path) -> None:
        self._by_stem = defaultdict(list)
        for path in files_below(folder, IMAGE_SUFFIXES):
            self._by_stem[path.stem].append(path)

    def __len__(self) -> int:
        return sum(map(len, self._by_stem.values()))

    def find(self, name: str, label_file: Path) -> Path | None:
        """Among namesakes, the one whose path has most in common with `name` and the label file."""
        stated = PureWindowsPath(name)  # which takes either kind of slash
        stated_words, near_words = (set(_path_words(path)) for path in (stated, label_file))

        def likeness(path: Path) -> tuple[int, int, int]:
            words = set(_path_words(path))
            return len(words & stated_words), len(words & near_words), -len(words)

        ranked = sorted(self._by_stem.get(stated.stem, []), key=likeness, reverse=True)
        if len(ranked) > 1 and likeness(ranked[0]) == likeness(ranked[1]):
            raise InputError(
                f"{label_file}: {name} could mean {ranked[0]} or {ranked[1]}; rename one of them"
            )
        return ranked[0] if ranked else None


def _path_words(path: PurePath) -> list[str]:
    return re.findall(r"[^\W_]+", path.as_posix())
