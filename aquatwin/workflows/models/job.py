"""A training job, as its folder stores it so that it can be resumed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import model_validator

from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.settings import Settings, load_settings, validate
from aquatwin.core.storage.files import write_text
from aquatwin.perception.detectors.model import ModelTask
from aquatwin.training.architectures import (
    ARCHITECTURES,
    DISTANCE,
    MOBILENET,
    SEGMENTER,
    Architecture,
)
from aquatwin.training.recipe import Recipe

JOB_FILE = "training.toml"


class TrainingJob(Settings):
    format: Literal[1] = 1
    data: tuple[Path, ...]
    """The data sets, which are trained on together."""
    classes: tuple[str, ...] = ()
    """The classes to learn, each a name or `name=label,label`. Empty: all, as labelled."""
    architecture: Architecture | None = None
    """Of a detector. Without it, the distance classifier or the net segmenter is trained."""
    segmenter: bool = False
    """Whether it is the segmenter."""
    backbone: str = MOBILENET
    """Of the distance classifier, by its name in timm."""
    start: str | None = None
    """The model whose weights training starts from."""
    recipe: Recipe = Recipe()

    @model_validator(mode="after")
    def _options_suit_the_network(self) -> Self:
        if self.task == "classify" and (self.classes or self.recipe.crop):
            raise ValueError(f"--class and --crop are for detectors, not for --arch {DISTANCE}")
        if self.segmenter and self.classes:
            raise ValueError(f"--class is for detectors, not for --arch {SEGMENTER}")
        if self.task != "classify" and self.backbone != MOBILENET:
            raise ValueError(f"--backbone is for --arch {DISTANCE} alone")
        return self

    @property
    def task(self) -> ModelTask:
        return "detect" if self.architecture else "segment" if self.segmenter else "classify"

    def save(self, folder: Path) -> None:
        table = self.model_dump(mode="json", exclude_none=True)
        table["data"] = [str(path.absolute()) for path in self.data]
        write_text(folder / JOB_FILE, tomli_w.dumps(table))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return load_settings(cls, folder / JOB_FILE)


def choose_architecture(
    name: str,
    added: Sequence[str] = (),
    removed: Sequence[str] = (),
    box_loss: str | None = None,
    branches: Sequence[str] = (),
) -> Architecture | None:
    """The detector of that name with some changes switched, or None for the other networks."""
    if name in (DISTANCE, SEGMENTER):
        if added or removed or box_loss or branches:
            raise InputError(
                f"--arch {name}: leave out --with, --without, --box-loss, --imagenet and --dino"
            )
        return None
    if name not in ARCHITECTURES:
        raise InputError(
            f"--arch {name}: {suggestion(name, [*ARCHITECTURES, DISTANCE, SEGMENTER])}"
        )
    named = ARCHITECTURES[name]
    for change in removed:
        if change not in named.changes:
            raise InputError(f"--without {change}: {name} has {', '.join(named.changes) or 'none'}")
    table = {
        "baseline": named.baseline,
        "changes": sorted({*named.changes, *added} - {*removed}),
        "box_loss": (box_loss or named.box_loss).lower(),
        **dict.fromkeys(branches, True),
    }
    return validate(Architecture, table, f"--arch {name}")
