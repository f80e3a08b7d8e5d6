"""`train`, `eval` and `detect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer

import aquatwin
from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import OutOption
from aquatwin.core.errors import needs_extra
from aquatwin.perception.detectors import MIN_CONFIDENCE

if TYPE_CHECKING:
    from aquatwin.workflows.models.summary import ModelSummary
    from aquatwin.workflows.result import Result

app = typer.Typer()

ModelArgument = Annotated[
    str, typer.Argument(metavar="MODEL", help="An ONNX file, or the name of a shipped model.")
]
ClassOption = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="NAME[=A,B]",
        help="Keep only this class, or merge labels A and B into it. Repeatable.",
    ),
]
ConfidenceOption = Annotated[
    float, typer.Option(min=0.001, max=1, help="The least confidence that counts as a detection.")
]


def _option(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


@app.command()
def train(
    context: typer.Context,
    data: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DATA...", help="Labelled images: YOLO, Pascal VOC or COCO."),
    ] = None,
    arch: Annotated[
        str | None,
        _option("fishway (default), pwsl, baseline-n, baseline-s; segmenter or distance."),
    ] = None,
    epochs: Annotated[int | None, _option("Passes over the images. Default: 100.")] = None,
    size: Annotated[
        int | None, _option("Longer side of the input, in px. Default: 416; segmenter: 640.")
    ] = None,
    start: Annotated[str | None, _option("A shipped or earlier model.", metavar="MODEL")] = None,
    classes: ClassOption = None,
    crop: Annotated[int | None, _option("Train on windows of this side, to save time.")] = None,
    batch: Annotated[int | None, _option("Images in each step. Default: 8.")] = None,
    learning_rate: Annotated[float | None, _option("At its peak. Default: 0.003.")] = None,
    water: Annotated[float | None, _option("Share shown in other water. Default: 0.25.")] = None,
    mosaic: Annotated[float | None, _option("Share made of four images. Default: 0.8.")] = None,
    seed: Annotated[int | None, _option("Default: 0.")] = None,
    added: Annotated[
        list[str] | None, _option("pconv, lgfb, faster-ema, repbi-pan or blend.", "--with")
    ] = None,
    removed: Annotated[list[str] | None, _option("Switch one of those off.", "--without")] = None,
    box_loss: Annotated[
        str | None, _option("ciou, giou, eiou, siou, wiou, shapeiou or wise-shapeiou.")
    ] = None,
    imagenet: Annotated[
        bool | None, _option("Add the features of a frozen, pretrained MobileNetV2.", "--imagenet")
    ] = None,
    dino: Annotated[
        bool | None, _option("Add those of DINOv2: the most accurate, and slow.", "--dino")
    ] = None,
    backbone: Annotated[str | None, _option("Of the classifier: a name of timm's.")] = None,
    resume: Annotated[Path | None, _option("Go on with a stopped run.", metavar="DIR")] = None,
    out: OutOption = None,
) -> None:
    """Train a detector, the net segmenter or the distance classifier, as model.onnx."""
    given = {name: value for name, value in context.params.items() if value is not None}
    with progress_bar("Training") as progress:
        result = aquatwin.train(**given, progress=progress)
    _finish(result)


@app.command("eval")
def evaluate(
    model: ModelArgument,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="Labelled images, as for train.")],
    split: Annotated[
        Literal["train", "valid", "test", "all"] | None, _option("Default: valid, if there is one.")
    ] = None,
    classes: ClassOption = None,
    confidence: ConfidenceOption = MIN_CONFIDENCE,
    out: OutOption = None,
) -> None:
    """Score a model against labels, and show its worst mistakes."""
    with needs_extra("train"):
        from aquatwin.workflows.models import evaluate as workflow

    with progress_bar("Scoring") as progress:
        result = workflow.evaluate(model, data, out, split, classes or (), confidence, progress)
    _finish(result)


@app.command()
def detect(
    model: ModelArgument,
    inputs: Annotated[list[Path], typer.Argument(metavar="VIDEO|IMAGE|FOLDER...")],
    confidence: ConfidenceOption = MIN_CONFIDENCE,
    rate_hz: Annotated[
        float | None, typer.Option(min=0.01, max=1000, help="Frames a second. Default: all.")
    ] = None,
    out: OutOption = None,
) -> None:
    """Box what a detector finds in pictures and videos."""
    from aquatwin.workflows.models import detect as workflow

    with progress_bar("Detecting") as progress:
        result = workflow.detect(model, inputs, out, confidence, rate_hz, progress)
    _finish(result)


def _finish(result: "Result[ModelSummary]") -> NoReturn:
    for note in result.summary.notes:
        typer.echo(f"note: {note}", err=True)
    finish(result)
