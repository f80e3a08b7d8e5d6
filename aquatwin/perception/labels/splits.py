"""Which images are trained on, and which are held back to judge the result."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from aquatwin.perception.labels.dataset import Dataset, LabelledImage, Split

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
        splits["valid"] = _whole_clips(train)
        reason = "images held back for validation, in whole clips"
        if not splits["valid"]:
            ordered = sorted(train, key=lambda image: (len(image.path.name), image.path))
            splits["valid"] = ordered[-max(1, round(HELD_BACK_SHARE * len(train))) :]
            reason = "images held back for validation from the end of the only clip"
        repairs[reason] = len(splits["valid"])
        held_back = set(splits["valid"])
        train = [image for image in train if image not in held_back]
    if train:
        splits["train"] = train
    return replace(dataset, splits=splits, repairs=repairs)


def _whole_clips(images: Sequence[LabelledImage]) -> list[LabelledImage]:
    """Clips that come near the share to hold back, or none if there is only one."""
    clips = defaultdict(list)
    for image in images:
        clips[clip_of(image.path)].append(image)
    if len(clips) == 1:
        return []
    wanted = HELD_BACK_SHARE * len(images)
    chosen: list[LabelledImage] = []
    for clip in sorted(clips, key=lambda clip: zlib.crc32(ascii((clip[0].name, clip[1])).encode())):
        if len(chosen) + len(clips[clip]) / 2 < wanted:
            chosen += clips[clip]
    return chosen or min(clips.values(), key=len)
