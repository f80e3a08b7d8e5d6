"""`train`."""

from collections.abc import Sequence

from aquatwin.api.arguments import (
    AnyPath,
    AnyPaths,
    as_path,
    as_texts,
    optional_path,
    optional_text,
)
from aquatwin.core.errors import InputError, needs_extra
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.settings import validate
from aquatwin.workflows.models.summary import ModelSummary
from aquatwin.workflows.result import Result


def train(
    data: AnyPaths | None = None,
    *,
    arch: str | None = None,
    epochs: int | None = None,
    size: int | None = None,
    start: AnyPath | None = None,
    classes: Sequence[str] = (),
    crop: int | None = None,
    batch: int | None = None,
    learning_rate: float | None = None,
    water: float | None = None,
    mosaic: float | None = None,
    seed: int | None = None,
    added: Sequence[str] = (),
    removed: Sequence[str] = (),
    box_loss: str | None = None,
    imagenet: bool = False,
    dino: bool = False,
    backbone: str | None = None,
    resume: AnyPath | None = None,
    out: AnyPath | None = None,
    progress: Progress = silent,
) -> Result[ModelSummary]:
    """Train a network on labelled images, as model.onnx in the result's folder.

    What is left out has the default that `aquatwin train --help` states. `added` and `removed` are
    its --with and --without. `resume` is a stopped run's folder, and is given alone.
    """
    recipe = _given(epochs=epochs, size=size, crop=crop, batch=batch, seed=seed)
    recipe |= _given(learning_rate=learning_rate, water=water, mosaic=mosaic)
    job = _given(classes=classes or None, backbone=backbone, start=optional_text(start, "start"))
    branches = [name for name, wanted in (("imagenet", imagenet), ("dino", dino)) if wanted]
    others = recipe, job, arch, added, removed, box_loss, branches, out
    if bool(data) == bool(resume) or (resume and any(others)):
        raise InputError("give either DATA, or --resume DIR alone: a run keeps its own settings")
    with needs_extra("train"):
        from aquatwin.training.architectures import SEGMENTER, SEGMENTER_SIZE_PX
        from aquatwin.workflows.models import train as workflow
        from aquatwin.workflows.models.job import TrainingJob, choose_architecture

    if resume:
        return workflow.resume(as_path(resume, "resume"), progress)
    if arch == SEGMENTER:
        recipe.setdefault("size", SEGMENTER_SIZE_PX)
    job |= _given(
        data=as_texts(data or (), "data"),
        architecture=choose_architecture(arch or "fishway", added, removed, box_loss, branches),
        segmenter=arch == SEGMENTER,
        recipe=recipe,
    )
    checked = validate(TrainingJob, job, "options")
    return workflow.train(checked, optional_path(out, "out"), progress)


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}
