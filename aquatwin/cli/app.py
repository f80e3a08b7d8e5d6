"""The `aquatwin` program: its commands, and how failures become exit statuses."""

import pkgutil
import sys
from importlib import import_module

import typer

from aquatwin.cli import commands
from aquatwin.core.errors import InputError, RobotFault


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="A digital twin for aquaculture robots.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    try:
        build_app()()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except (RobotFault, OSError) as error:
        print(f"aborted: {error}", file=sys.stderr)
        sys.exit(1)
