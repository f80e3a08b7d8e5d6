"""What a survey takes over from earlier dives: the netting seen, its lean and its defects."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from aquatwin.core.camera import CameraModel
from aquatwin.core.net import Defect, NetPlace, NetView, WallLean, defect_ids, standing_defects
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.missions.inspector.defects.association import Estimate
from aquatwin.missions.inspector.defects.defect_map import DefectMap
from aquatwin.missions.inspector.defects.landmark import Landmark
from aquatwin.missions.inspector.defects.sighting import DefectSighting

Dives = Sequence[Sequence[Finding]]

UNSETTLED_S = 2.0  # a defect in a dive's last views had no time to be reported
DEFAULT_RANGE_M = 1.0  # for a defect whose own view was lost


def settled_views(dives: Dives, pen: PenLayout) -> Iterator[NetView]:
    """Less those that left a question open, so that their netting is flown again."""
    places = [x.place for x in _open_candidates(dives) if x.place]
    for findings in dives:
        views = [view for view in findings if isinstance(view, NetView) and view.footprint]
        for view in views:
            is_settled = view.time_s < views[-1].time_s - UNSETTLED_S
            if is_settled and not any(_spans(view, place, pen) for place in places):
                yield view


def wall_leans(dives: Dives) -> Iterator[WallLean]:
    return (view.lean for view in chain(*dives) if isinstance(view, NetView) and view.lean)


def recall_defects(dives: Dives, camera: CameraModel, defect_map: DefectMap) -> None:
    """Each keeps its id when it is seen again, and new ones are numbered on from them."""
    defect_map.next_id = max(defect_ids(chain(*dives)), default=0) + 1
    views = (view for view in chain(*dives) if isinstance(view, NetView))
    confirmed = standing_defects(chain(*dives))
    defects = [*confirmed, *_open_candidates(dives)]
    # A sighting is known by its time and its box: times alone repeat from dive to dive.
    ranges_m = {(v.time_s, x.box): v.pose.range_m for v in views if v.pose for x in v.sightings}
    for defect in defects:
        if defect.place is not None:
            metres_per_px = ranges_m.get((defect.time_s, defect.box), DEFAULT_RANGE_M) / camera.fx
            sighting = _sighting(defect, metres_per_px)
            defect_map.landmarks.append(Landmark.recalled(sighting, defect, defect in confirmed))


def _open_candidates(dives: Dives) -> list[Defect]:
    candidates: dict[int, Defect] = {}
    for view in chain(*dives):
        if isinstance(view, NetView):
            for number in view.settled:
                candidates.pop(number, None)
            candidates |= {candidate.id: candidate for candidate in view.candidates or ()}
    return list(candidates.values())


def _spans(view: NetView, place: NetPlace, pen: PenLayout) -> bool:
    offsets_m = pen.offsets_m(view.footprint, place)
    is_near = np.abs(offsets_m).max() < pen.circumference_m / 4  # and not across the far side
    return bool(
        is_near and (offsets_m.min(axis=0) <= 0).all() and (offsets_m.max(axis=0) >= 0).all()
    )


def _sighting(defect: Defect, metres_per_px: float) -> DefectSighting:
    """Any new view replaces this one in the report, unless this was a second look's."""
    size_px = max(defect.box.width, defect.box.height)
    whole = defect.second_look or defect.size_m is not None
    return DefectSighting(
        defect.kind,
        -math.inf,
        defect.box,
        defect.confidence,
        quality=math.inf if defect.second_look else 0.0,
        in_picture=Estimate.measured(np.array(defect.box.centre), size_px, whole),
        on_net=Estimate.measured(np.array(defect.place), size_px * metres_per_px, whole),
        place_error_m=defect.place_error_m,
        size_m=defect.size_m,
    )
