"""`check` and `emulate`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from aquatwin.cli.console import finish, show_result
from aquatwin.cli.options import OutOption, SeedOption, SetOption
from aquatwin.core.errors import InputError

app = typer.Typer()
_PORT = {"min": 1, "max": 65535}


def _for_sitl(metavar: str, text: str, **bounds: Any) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="ardusub-sitl", **bounds)


@app.command()
def check(
    url: Annotated[str, typer.Argument(metavar="URL", help="The robot, as for `run --robot`.")],
    max_depth_m: Annotated[float | None, typer.Option(help="Runs end below this depth.")] = None,
    min_depth_m: Annotated[float, typer.Option(help="Runs end above this depth.")] = 0.0,
    thrust_cap: Annotated[float, typer.Option(help="Largest share of full force.")] = 0.3,
    mesh_mm: Annotated[float | None, typer.Option(help="Bar length, knot to knot.")] = None,
    range_m: Annotated[
        float | None, typer.Option(min=0.1, max=10, help="Camera to net, as you measure it now.")
    ] = None,
    blind_limit_m: Annotated[
        float, typer.Option(help="How far it may advance before it sees the net.")
    ] = 1.0,
    camera: Annotated[Path | None, typer.Option(metavar="FILE", help="Its calibration.")] = None,
    hfov_deg: Annotated[
        float | None, typer.Option(min=10, max=170, help="Or its field of view under water.")
    ] = None,
    vehicle: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Default: the URL's own make.")
    ] = None,
    arm: Annotated[bool, typer.Option("--arm", help="Also pulse each axis.")] = False,
    out: OutOption = None,
) -> None:
    """Test a robot in the water before a dive, and write its site file."""
    from aquatwin.core.settings import validate
    from aquatwin.hw_adapters.site import Site
    from aquatwin.workflows.field.check import LensOptions, NetAnswers, PreDive

    pre_dive = PreDive(url)
    limits = {
        "robot": pre_dive.address.scheme,
        "min_depth_m": min_depth_m,
        "max_depth_m": _asked(max_depth_m, "--max-depth-m", "Greatest depth allowed, in m"),
        "thrust_cap": thrust_cap,
    }
    site, net = validate(Site, limits, "check"), None
    if pre_dive.is_rov:
        mesh_mm = _asked(mesh_mm, "--mesh-mm", "Bar length of the mesh, knot to knot, in mm")
        range_m = _asked(range_m, "--range-m", "Measured distance from camera to net, in m")
        net = NetAnswers(mesh_mm, range_m, blind_limit_m, vehicle)
    result = pre_dive.run(site, LensOptions(camera, hfov_deg), net, out, arm=arm)
    finish(result)


@app.command()
def emulate(
    device: Annotated[
        str, typer.Argument(metavar="blueye|ardusub|ardusub-sitl|fish|ros2", help="The device.")
    ],
    scenario: Annotated[str, typer.Option(metavar="NAME|FILE", help="The world that it is in.")],
    seed: SeedOption = None,
    changes: SetOption = None,
    once: Annotated[bool, typer.Option("--once", help="Exit after one session.")] = False,
    out: OutOption = None,
    sitl: Annotated[
        Path | None, _for_sitl("PROGRAM", "ArduSub's SITL, to start. Default: you start it.")
    ] = None,
    station_port: Annotated[
        int | None, _for_sitl("PORT", "For Cockpit's or QGroundControl's MAVLink: 14550.", **_PORT)
    ] = None,
    station_video_port: Annotated[
        int | None, _for_sitl("PORT", "For its video: 5600.", **_PORT)
    ] = None,
) -> None:
    """Serve the twin over a device's own protocol on loopback, and score each session."""
    from aquatwin.scenarios.loading import parse_overrides
    from aquatwin.workflows.field.emulate import SitlOptions, emulate, lag_warning

    passed = True
    overrides = parse_overrides(changes or ())
    options = SitlOptions(sitl, station_port, station_video_port)
    with emulate(device, scenario, out, seed=seed, overrides=overrides, sitl=options) as emulation:
        site_file = str(emulation.site_file.absolute())
        typer.echo(shlex.join(["--robot", emulation.emulator.url, "--site", site_file]))
        if emulation.advice:
            typer.echo(emulation.advice, err=True)
        settings = [word for change in changes or () for word in ("--set", change)]
        client = shlex.join(["aquatwin", "run", scenario, *settings, "--arm"])
        typer.echo(f"In another terminal, add that line to: {client}", err=True)
        typer.echo("The twin waits until it is armed. Ctrl-C stops.", err=True)
        for result in emulation.sessions():
            show_result(result)
            if warning := lag_warning(result.summary):
                typer.echo(warning, err=True)
            passed &= result.summary.passed
            if once:
                break
    raise typer.Exit(0 if passed else 1)


def _asked(given: float | None, option: str, question: str) -> float:
    if given is not None:
        return given
    try:
        return float(typer.prompt(question, type=float))
    except typer.Abort:
        raise InputError(f"{option} is needed. {question}") from None
