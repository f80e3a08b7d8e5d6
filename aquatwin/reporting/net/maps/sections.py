"""The parts of the page that a map gives: the unrolled net, the work list, and what was missed."""

from collections.abc import Sequence

from aquatwin.core.net import NetPlace
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.survey.coverage import Gap
from aquatwin.missions.inspector.survey.entries import Entry, ranked
from aquatwin.missions.inspector.survey.survey import NetSurvey
from aquatwin.reporting import plots
from aquatwin.reporting.blocks import Aside, Block, Table, Text, left_out, section
from aquatwin.reporting.net.maps.drawing import MapSheet, Pin, PinStyle, pen_charts, section_chart
from aquatwin.reporting.net.maps.unseen import (
    UNSEEN_FILE,
    UnseenPatch,
    place_within,
    unseen_patches,
)
from aquatwin.reporting.net.tables import DEFECTS_FILE
from aquatwin.reporting.net.wording import (
    area,
    compass,
    from_centre_m,
    on_bottom,
    pen_words,
    place_error,
    standing,
)
from aquatwin.reporting.wording import UNKNOWN

MAX_LISTED_DEFECTS = 100
DEFECT_PINS = {
    "hole": PinStyle("Hole", plots.RED),
    "plastic": PinStyle("Plastic", plots.VIOLET, "square"),
}
UNSETTLED_COLOUR = "#8f5d00"
CANDIDATE_PIN = PinStyle("Possible defect", UNSETTLED_COLOUR, filled=False)
UNSEEN_PIN = PinStyle("", UNSETTLED_COLOUR, "square", filled=False)  # the stripes are in the key
TRUE_PIN = PinStyle("True place", plots.INK, filled=False)

HOW_TO_READ = (
    "Bearings are from the centre of the pen. Depths are metres of netting below the surface, as "
    "it hangs in still water."
)
TRACK_NOTE = "The track is where the camera looked."


def map_sections(survey: NetSurvey, true_defects: Sequence[NetPlace]) -> list[Block]:
    if (grid := survey.grid) is None:
        return []
    defects, candidates = ranked(survey.defects), ranked(survey.candidates)[:MAX_LISTED_DEFECTS]
    pins = [  # the last lie on top
        *(Pin(x.place, str(x.id), CANDIDATE_PIN) for x in candidates if x.place),
        *(Pin(x.place, str(x.id), DEFECT_PINS[x.kind]) for x in defects if x.place),
        *(Pin(place, "", TRUE_PIN) for place in true_defects),
    ]
    if (pen := survey.pen) is None:
        sheet = MapSheet(grid.seen, grid.fouling, pins, track=survey.track)
        caption = f"As seen from the camera. {TRACK_NOTE}"
        return [section_chart("Map of the net", grid.corner, grid.opposite, sheet, caption)]
    patches = unseen_patches(pen, grid)
    pins += [Pin(place_within(p.gap, grid), p.letter, UNSEEN_PIN) for p in patches if p.letter]
    caption = f"The wall of {pen_words(pen)}, filmed from {pen.side}. {HOW_TO_READ} {TRACK_NOTE}"
    sheet = MapSheet(grid.seen, grid.fouling, pins, track=survey.track)
    return [
        *pen_charts(pen, sheet, caption),
        *section("To mend, largest first", _work_list(defects, pen)),
        *section("What was not seen", _unseen(patches, pen)),
    ]


def place_cells(entry: Entry, pen: PenLayout) -> tuple[str, str, str]:
    """Bearing, depth and how far off these may be."""
    if (place := entry.place) is None:
        return "unknown", UNKNOWN, UNKNOWN
    return compass(pen, place.along_m), _depth_cell(pen, place), place_error(entry) or UNKNOWN


def _depth_cell(pen: PenLayout, place: NetPlace) -> str:
    if on_bottom(pen, place.depth_m):
        return f"bottom, {from_centre_m(pen, place):.1f} m from centre"
    return f"{place.depth_m:.1f} m"


def _span_cell(pen: PenLayout, gap: Gap) -> str:
    """Down the middle of a patch."""
    along_m = (gap.corner.along_m + gap.opposite.along_m) / 2
    top, end = (NetPlace(along_m, place.depth_m) for place in (gap.corner, gap.opposite))
    if on_bottom(pen, top.depth_m):
        return (
            f"bottom, {from_centre_m(pen, end):.1f} to {from_centre_m(pen, top):.1f} m from centre"
        )
    return (
        f"{top.depth_m:.1f}{' m' if on_bottom(pen, end.depth_m) else ''} to {_depth_cell(pen, end)}"
    )


def size_cell(entry: Entry | None) -> str:
    return UNKNOWN if entry is None or entry.size_mm is None else f"{entry.size_mm:.0f} mm"


def _work_list(defects: Sequence[Entry], pen: PenLayout) -> list[Block]:
    rows = [
        (x.id, x.kind.capitalize(), size_cell(x), *place_cells(x, pen), standing(x))
        for x in defects[:MAX_LISTED_DEFECTS]
    ]
    columns = ("No.", "What", "Size", "Bearing", "Depth", "Within", "How sure")
    table = Table(columns, rows, checklist=True)
    return [table, *left_out(len(defects), len(rows), DEFECTS_FILE)] if rows else []


def _unseen(patches: Sequence[UnseenPatch], pen: PenLayout) -> list[Block]:
    rows = [
        (
            letter,
            "all round" if all_round else f"{compass(pen, first_m)} to {compass(pen, last_m)}",
            _span_cell(pen, gap),
            area(gap.area_m2),
        )
        for letter, first_m, last_m, all_round, gap, _ in patches
        if letter
    ]
    left = f"The bottom cone, and all else below {pen.depth_m:g} m or above the water,"
    if pen.bottom_m:
        left = "Netting above the water"
    blocks: list[Block] = [
        Text(f"{left} was not surveyed. Nothing here speaks for it."),
        Table(("Patch", "Clockwise from", "Depth", "Area"), rows),
    ]
    if rest_m2 := [patch.gap.area_m2 for patch in patches if not patch.letter]:
        small = "1 small patch" if len(rest_m2) == 1 else f"{len(rest_m2)} small patches"
        blocks.append(Aside(f"{UNSEEN_FILE} also lists {small}, {area(sum(rest_m2))} in all."))
    return blocks
