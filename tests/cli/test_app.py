from importlib.metadata import version

from aquatwin.cli.app import PANELS, build_app


def test_the_version_is_the_installed_one(cli):
    assert cli("--version").out == f"aquatwin {version('aquatwin')}\n"


def test_every_command_stands_under_a_heading_of_the_help():
    assert {command.rich_help_panel for command in build_app().registered_commands} == set(PANELS)
