"""Each module holds a Typer `app` of related commands.

A command imports its workflow when it runs, so that `--help` does not wait for the heavy libraries.
"""
