"""A net's places, defects and hindrances, in the words that farm staff read."""

import math

from aquatwin.core.net import NetPlace
from aquatwin.core.pen import FOOT_M, Part, PenLayout
from aquatwin.missions.inspector.survey.entries import Entry
from aquatwin.missions.inspector.survey.survey import NetSurvey, Source
from aquatwin.reporting.wording import clock

COMPASS_POINTS = (
    *("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE"),
    *("S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"),
)
PART_NAMES: dict[Part, str] = {"wall": "wall", "foot": "wall's foot", "bottom": "bottom"}
ADVICE = {
    "no net": "No mesh could be made out. If the net is in view, film it from nearer.",
    "too far": "The mesh is too small in the picture. Film from nearer.",
    "blurred": "Move more slowly, add light, or wait for clearer water.",
    "blocked": "Fish, fouling or gear hide the mesh, or too little is in view. Film it again.",
    "frozen": "The camera or the recorder repeated one picture. Film this part again.",
}


def moment(survey: NetSurvey, source: Source, row: int) -> str:
    """A sentence that finds a frame. A lone video needs no naming."""
    if source.is_still:
        return f"In {source.name}."
    where = f" in {source.name}" if len(survey.sources) > 1 else ""
    return f"At {clock(source.frames.time_s[row])}{where}."


def defect_title(entry: Entry) -> str:
    size = "" if entry.size_mm is None else f", {entry.size_mm:.0f} mm"
    kind = f"possible {entry.kind}" if entry.candidate else entry.kind
    return f"{kind.capitalize()} no. {entry.id}{size}"


def standing(entry: Entry) -> str:
    """Who or what stands behind an entry."""
    if entry.corrected:
        deed = "Struck out" if entry.dismissed else "Added" if entry.added else "Corrected"
        was = entry.found_as and f" (found as {entry.found_as})"
        return f"{deed} by a person{was}{entry.note and f': {entry.note}'}"
    if entry.reviewed and not entry.dismissed:
        return "Confirmed by a person"
    if entry.dismissed:
        return "Whole net on a closer look"
    return "Confirmed on a closer look" if entry.second_look else "Seen in passing"


def bearing_deg(pen: PenLayout, along_m: float, decimals: int = 0) -> float:
    """From 0 up to 360, also when rounded."""
    return round(math.degrees(pen.bearing_rad(along_m)), decimals) % 360


def compass(pen: PenLayout, along_m: float) -> str:
    """As 212° SSW."""
    degrees = bearing_deg(pen, along_m)
    point = COMPASS_POINTS[round(degrees / 360 * len(COMPASS_POINTS)) % len(COMPASS_POINTS)]
    return f"{degrees:.0f}°\N{NO-BREAK SPACE}{point}"


def part_of(pen: PenLayout, place: NetPlace) -> Part:
    """A person may add a defect below a map that has only the wall."""
    return "bottom" if place.depth_m > pen.length_m + FOOT_M else pen.part(place.depth_m)


def on_bottom(pen: PenLayout | None, depth_m: float) -> bool:
    return pen is not None and pen.bottom_m > 0 and depth_m > pen.depth_m


def from_centre_m(pen: PenLayout, place: NetPlace) -> float:
    """Level."""
    return math.hypot(*pen.point(place)[:2])


def below_surface_m(pen: PenLayout, place: NetPlace) -> float:
    return float(pen.point(place)[2])


def place_error(entry: Entry) -> str:
    """Rounded up from the whole centimetres that the tables give."""
    if (error_m := entry.place_error_m) is None:
        return ""
    return f"±{math.ceil(round(10 * error_m, 1)) / 10:.1f}\N{NO-BREAK SPACE}m"


def whereabouts(entry: Entry, pen: PenLayout | None) -> str:
    """A sentence, or nothing where no place is to be expected."""
    if (place := entry.place) is None:
        return "Place unknown." if pen else ""
    across = f"Bearing {compass(pen, place.along_m)}" if pen else f"{place.along_m:.1f} m along"
    error = place_error(entry)
    down = f"{place.depth_m:.1f} m deep"
    if pen and on_bottom(pen, place.depth_m):
        out_m, deep_m = from_centre_m(pen, place), below_surface_m(pen, place)
        down = f"on the bottom, {out_m:.1f} m from its centre and {deep_m:.1f} m deep"
    return f"{across}, {down}{f' ({error})' if error else ''}."


def area(area_m2: float) -> str:
    return f"{area_m2:.{2 if area_m2 < 1 else 1 if area_m2 < 10 else 0}f} m²"


def pen_words(pen: PenLayout) -> str:
    return f"a {pen.shape} pen, {pen.circumference_m:.4g} m around and {pen.depth_m:g} m deep"
