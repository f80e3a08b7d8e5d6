"""`count`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from aquatwin.api.arguments import AnyPath, AnyPaths, as_text, as_texts, optional_path
from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.settings import validate
from aquatwin.hw_adapters.address import redacted
from aquatwin.reporting.summary import Summary
from aquatwin.workflows.count.options import CountOptions
from aquatwin.workflows.count.start import count_clips, count_live
from aquatwin.workflows.result import Result


def count(
    footage: AnyPaths,
    *,
    upstream: str,
    region: str | Sequence[float] | None = None,
    timezone: str | None = None,
    start: str | None = None,
    date_order: str | None = None,
    clock_offset: str | None = None,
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
    timing |= {"date_order": date_order, "clock_offset": clock_offset}
    files = {"model": as_text(model, "model"), "truth": truth, "export": export}
    given = {"upstream": upstream, "region": region, **files, **timing}
    options = validate(CountOptions, given, "options")
    # A mistyped address is no file, or the message would show its password.
    if all(Path(x).exists() or ("://" not in x and redacted(x) == x) for x in sources):
        clips = [*map(Path, sources)]
        return count_clips(clips, options, folder, progress=progress, announce=announce)
    if len(sources) > 1:
        raise InputError("a live camera is counted alone; give one address and no files")
    return count_live(sources[0], options, folder, announce=announce)
