"""`list` and `show`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command("list")
def list_scenarios() -> None:
    """List the built-in scenarios."""
    from aquatwin.scenarios.loading import builtin_names, read_table

    names = builtin_names()
    for name in names:
        typer.echo(f"{name:{max(map(len, names))}}  {read_table(name)['description']}")


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A scenario, or an ROV preset.")],
) -> None:
    """Print a scenario or an ROV as commented TOML, to copy and change."""
    from aquatwin.scenarios.loading import load_scenario, read_table
    from aquatwin.scenarios.printing import commented_toml
    from aquatwin.sim.rov.vehicle import PRESETS

    if name in PRESETS:
        typer.echo(PRESETS[name].read_text("utf-8"), nl=False)
        return
    typed = read_table(name)
    unnamed = load_scenario(name).model_copy(update={"name": None})  # a copy goes by its file
    typer.echo(commented_toml(unnamed, typed), nl=False)
