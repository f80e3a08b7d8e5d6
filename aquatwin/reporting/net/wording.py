"""Times, shares and causes, in the words that farm staff read."""

import math

from aquatwin.reporting.net.survey import FoundDefect, Source

ADVICE = {
    "no net": "No mesh could be made out. If the net is in view, film it from nearer.",
    "too far": "The mesh is too small in the picture. Film from nearer.",
    "blurred": "Move more slowly, add light, or wait for clearer water.",
    "blocked": "Fish, fouling or gear hide the mesh. Film this part again.",
}


def clock(time_s: float) -> str:
    """As a video player shows it: 2:05, or 1:02:05."""
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def length(duration_s: float) -> str:
    if duration_s < 90:
        return f"{duration_s:.{1 if duration_s < 10 else 0}f} s"
    hours, minutes = divmod(round(duration_s / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(round(100 * share, 6))}%"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def moment(source: Source, row: int) -> str:
    if source.is_still:
        return f"In {source.name}"
    return f"At {clock(source.frames.time_s[row])} in {source.name}"


def defect_title(found: FoundDefect) -> str:
    size = "" if found.size_mm is None else f", {found.size_mm:.0f} mm"
    return f"{found.defect.kind.capitalize()} no. {found.defect.id}{size}"
