"""Which images are trained on, and which are held back to judge the result."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from aquatwin.perception.labels.dataset import Dataset, LabelledImage, Split

Clip = list[LabelledImage]

SPLIT_WORDS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "valid",
    "valid": "valid",
    "validation": "valid",
    "test": "test",
}
HELD_BACK_SHARE = 0.2

_ROBOFLOW_ENDING = re.compile(r"(_(jpe?g|png))*\.rf\.\w+$", re.IGNORECASE)
_FRAME_NUMBER = re.compile(r"\d+\D*$")
_PHOTOGRAPH = re.compile(r"(IMG|DSC[FN]?|DJI|GOPR)_?\d+", re.IGNORECASE)


def words(path: PurePath) -> list[str]:
    return re.findall(r"[a-z]+", path.as_posix().casefold())


def named_split(path: PurePath) -> Split:
    """The split that a path such as valid/images or instances_val2017.json names."""
    return next((SPLIT_WORDS[word] for word in words(path) if word in SPLIT_WORDS), "unsplit")


def clip_of(path: Path) -> tuple[Path, str]:
    """What the frames of one clip have in common: their folder, and their name up to its number."""
    name = _ROBOFLOW_ENDING.sub("", path.stem)
    if _PHOTOGRAPH.fullmatch(name):
        return path.parent, name[:-1]  # photographs go in tens, as neighbours are often alike
    return path.parent, _FRAME_NUMBER.sub("", name)


def with_validation(dataset: Dataset) -> Dataset:
    """The same images, with whole clips held back if the labels came with no validation split."""
    splits = dict(dataset.splits)
    train = [*splits.pop("train", ()), *splits.pop("unsplit", ())]
    repairs = dataset.repairs.copy()
    if "valid" not in splits and len(train) > 1:
        held_back, how = _held_back(_clips(train))
        splits["valid"] = held_back
        repairs[f"images held back for validation, {how}"] = len(held_back)
        gone = set(held_back)
        train = [image for image in train if image not in gone]
    splits["train"] = train
    return replace(dataset, splits={name: x for name, x in splits.items() if x}, repairs=repairs)


def _clips(images: Sequence[LabelledImage]) -> list[Clip]:
    """In an order that looks random, but is the same on every machine."""
    clips = defaultdict(list)
    for image in images:
        clips[clip_of(image.path)].append(image)
    names = sorted(clips, key=lambda name: zlib.crc32(ascii((name[0].name, name[1])).encode()))
    return [clips[name] for name in names]


def _held_back(clips: Sequence[Clip]) -> tuple[list[LabelledImage], str]:
    """With how they were chosen. Background alone would give no score."""
    labelled = [clip for clip in clips if _classes(clip)]
    whole = _whole_clips(clips)
    if labelled and not _classes(whole):
        whole = _whole_clips(labelled)
    if whole:
        return whole, "in whole clips"
    return _clip_endings(clips), "from the end of each clip"


def _whole_clips(clips: Sequence[Clip]) -> list[LabelledImage]:
    """Clips that come near the share to hold back, and leave some of every class to train on."""
    wanted = HELD_BACK_SHARE * sum(map(len, clips))
    clips_left = Counter(name for clip in clips for name in _classes(clip))

    def can_be_spared(clip: Clip) -> bool:
        return len(clips) > 1 and all(clips_left[name] > 1 for name in _classes(clip))

    chosen: list[LabelledImage] = []
    for clip in filter(can_be_spared, clips):
        if len(chosen) + len(clip) / 2 < wanted:
            chosen += clip
            clips_left.subtract(_classes(clip))
    return chosen or min(filter(can_be_spared, clips), key=len, default=[])


def _clip_endings(clips: Sequence[Clip]) -> list[LabelledImage]:
    endings = []
    for clip in (clip for clip in clips if len(clip) > 1):
        ordered = sorted(clip, key=_frame_order)
        endings += ordered[-max(1, round(HELD_BACK_SHARE * len(clip))) :]
    return endings


def _frame_order(image: LabelledImage) -> tuple[list[int], Path]:
    return [int(number) for number in re.findall(r"\d+", image.path.stem)], image.path


def _classes(images: Iterable[LabelledImage]) -> set[str]:
    return {label.label for image in images for label in image.labels}
