from pathlib import Path

import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.perception.labels.dataset import Dataset, LabelledImage
from aquatwin.perception.labels.splits import with_validation


def split(names):
    dataset = Dataset(("fish",), {"unsplit": [LabelledImage(Path(name)) for name in names]})
    splits = with_validation(dataset).splits
    return ([image.path.as_posix() for image in splits[name]] for name in ("train", "valid"))


@pytest.mark.parametrize(
    "pattern",
    [
        "dive{clip}_f{frame:04d}.jpg",
        "passage-{clip}/{frame}.png",
        "dive{clip}_mp4-{frame}_jpg.rf.9a{frame}f{clip}.jpg",
        "IMG_10{clip}{frame}.JPG",
    ],
)
def test_the_frames_of_a_clip_stay_on_one_side(pattern):
    clips = {pattern.format(clip=c, frame=f): c for c in range(10) for f in range(10)}
    train, valid = split(clips)
    assert (len(train), len(valid)) == (80, 20)
    assert not {clips[name] for name in train} & {clips[name] for name in valid}


def test_a_lone_clip_is_cut_once_near_its_end():
    _, valid = split(f"frame{number}.jpg" for number in range(15))
    assert valid == ["frame12.jpg", "frame13.jpg", "frame14.jpg"]


def test_a_word_after_a_frames_number_does_not_change_its_place():
    _, valid = split(f"clip-{n}-{'moving' if n < 5 else 'found'}.jpg" for n in range(10))
    assert valid == ["clip-8-found.jpg", "clip-9-found.jpg"]


@pytest.mark.parametrize("clips_of_carp", [1, 2])
def test_background_alone_is_not_what_is_held_back(clips_of_carp):
    carp = (Detection("carp", Box(0, 0, 1, 1)),)
    images = [LabelledImage(Path(f"weed_{n}.jpg")) for n in range(3)] + [
        LabelledImage(Path(f"carp{clip}_{n}.jpg"), carp)
        for clip in range(clips_of_carp)
        for n in range(10)
    ]
    splits = with_validation(Dataset(("carp",), {"unsplit": images})).splits
    assert all(any(image.labels for image in splits[name]) for name in ("train", "valid"))


def test_of_two_clips_the_shorter_is_held_back():
    _, valid = split([*(f"a_{n}.jpg" for n in range(10)), *(f"b_{n}.jpg" for n in range(9))])
    assert valid == [f"b_{n}.jpg" for n in range(9)]


@pytest.mark.parametrize(("clips_of_far", "held_back"), [(1, {"far", "close"}), (2, {"far"})])
def test_the_only_clip_of_a_class_is_not_held_back_whole(clips_of_far, held_back):
    images = [
        LabelledImage(Path(f"{name}/{clip}_{frame}.jpg"), (Detection(name, Box(0, 0, 1, 1)),))
        for name, clips in {"far": clips_of_far, "close": 1}.items()
        for clip in range(clips)
        for frame in range(10)
    ]
    splits = with_validation(Dataset(("far", "close"), {"unsplit": images})).splits
    assert {image.labels[0].label for image in splits["train"]} == {"far", "close"}
    assert {image.labels[0].label for image in splits["valid"]} == held_back
