"""`dataset`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import OutOption, SeedOption, SetOption
from aquatwin.core.errors import InputError

app = typer.Typer()

MAX_IMAGES = 200_000  # about 10 GB at 640x360


@app.command()
def dataset(
    scenario: Annotated[
        str, typer.Argument(metavar="NAME|FILE", help="A net, fish or fishway scenario to vary.")
    ],
    images: Annotated[
        int, typer.Option(min=1, max=MAX_IMAGES, metavar="N", help="How many frames to render.")
    ] = 1000,
    one_class: Annotated[
        bool, typer.Option("--one-class", help='Label all fish "fish", and invent more kinds.')
    ] = False,
    masks: Annotated[
        bool, typer.Option("--masks", help="Harsher nets, with every pixel labelled.")
    ] = False,
    backgrounds: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="With --masks: pictures with no net in them. Repeatable."),
    ] = None,
    seed: SeedOption = None,
    changes: SetOption = None,
    out: OutOption = None,
) -> None:
    """Render randomised, exactly labelled frames for training, in YOLO's layout."""
    from aquatwin.reporting.results import new_results_folder
    from aquatwin.scenarios.loading import load_scenario, parse_overrides
    from aquatwin.workflows.dataset.subjects import masked_subject_of, subject_of
    from aquatwin.workflows.dataset.writing import write_dataset

    loaded = load_scenario(scenario, seed=seed, overrides=parse_overrides(changes or ()))
    if (backgrounds and not masks) or (masks and one_class):
        raise InputError("--backgrounds needs --masks, which is for nets; --one-class is for fish")
    subject = (
        masked_subject_of(loaded, backgrounds or ()) if masks else subject_of(loaded, one_class)
    )
    folder = new_results_folder(out, f"dataset-{loaded.name}")
    with progress_bar("Rendering") as progress:
        result = write_dataset(subject, images, loaded.seed, folder, progress)
    finish(result)
