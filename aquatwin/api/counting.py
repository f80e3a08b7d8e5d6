"""`count`."""

from collections.abc import Callable
from pathlib import Path

from aquatwin.api.arguments import AnyPath, AnyPaths, as_text, as_texts, optional_path
from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.settings import validate
from aquatwin.hw_adapters.address import redacted
from aquatwin.reporting.summary import Summary
from aquatwin.workflows.count.start import CountOptions, count_clips, count_live
from aquatwin.workflows.result import Result


def count(
    footage: AnyPaths,
    *,
    upstream: str,
    timezone: str | None = None,
    start: str | None = None,
    max_pause_h: float = 24.0,
    model: AnyPath = "fish",
    truth: AnyPath | None = None,
    export: AnyPath | None = None,
    out: AnyPath | None = None,
    progress: Progress = silent,
    announce: Callable[[str], None] = print,
) -> Result[Summary]:
    """Count the fish that pass a fixed camera: in its clips, or at its URL until Ctrl-C.

    `upstream` is the edge of the picture that the water comes from. An `out` that holds a count is
    added to. Notes and warnings go to `announce`.
    """
    sources, folder = as_texts(footage, "footage"), optional_path(out, "out")
    timing = {"timezone": timezone, "start": start, "max_pause_h": max_pause_h}
    files = {"model": as_text(model, "model"), "truth": truth, "export": export}
    given = {"upstream": upstream, **files, **timing}
    options = validate(CountOptions, given, "options")
    # A mistyped address is no file, or the message would show its password.
    if all(Path(x).exists() or ("://" not in x and redacted(x) == x) for x in sources):
        clips = [*map(Path, sources)]
        return count_clips(clips, options, folder, progress=progress, announce=announce)
    if len(sources) > 1:
        raise InputError("a live camera is counted alone; give one address and no files")
    return count_live(sources[0], options, folder, announce=announce)
