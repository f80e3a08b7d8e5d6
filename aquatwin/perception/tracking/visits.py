"""What hindsight says of a whole track: where it left the picture, and where it came from."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.signal import find_peaks

from aquatwin.core.numerics.scalars import within
from aquatwin.perception.tracking.kinematics import TrackState
from aquatwin.perception.tracking.linking import BOUND_S
from aquatwin.perception.tracking.sightings import CERTAIN
from aquatwin.perception.tracking.track import Track

MIN_TURN = 0.15  # of the width, in and out again, for a track to have turned about
NEARLY_OUT = 0.35  # of its length. With less showing, a fish has no room to turn in view
BORDER = 0.04  # of the width
# A fish slows down before it drops back: it stays this long within so much of its farthest point.
DWELL_S, DWELL_REACH = 0.8, 0.04
UNSEEN_S, MAX_UNSEEN_TRAVEL = 0.4, 0.25
HIDDEN_TRAVEL = 0.3
MIN_APART = 5  # sightings


def visits(track: Track) -> Iterator[Track]:
    """What goes out at a side and what comes in there are two things, however alike."""
    times_s, x0, x1 = np.transpose([(x.shot.footage_s, *x.box[::2]) for x in track.sightings])
    widths, intervals_s, cuts = x1 - x0, np.diff(times_s).clip(max=BOUND_S), []
    for outward, margins in (((x0 + x1) / 2, 1 - x1), (-(x0 + x1) / 2, x0)):
        turns, shape = find_peaks(outward, prominence=MIN_TURN)
        for turn, first, last in zip(turns, shape["left_bases"], shape["right_bases"], strict=True):
            length = np.quantile(widths[first : last + 1], 0.8)
            nearly_out = margins[turn] < BORDER and widths[turn] < NEARLY_OUT * length + BORDER
            near = abs(outward[first:last] - outward[turn]) < DWELL_REACH
            if nearly_out and intervals_s[first:last][near].sum() < DWELL_S:
                cuts.append(turn + 1)
    for start, end in pairwise([0, *sorted(cuts), len(widths)]):
        sightings = track.sightings[start:end]
        views = [view for view in track.views if view.sighting in sightings]
        yield Track(sightings, views or track.views)


def extend_unseen(track: Track, first_s: float, last_s: float) -> None:
    """Set its origin and destination beyond its sightings, unless the footage ends there.

    What is lost to sight at speed goes on some way. A fish that is lost behind another, and has
    been seen apart from it, goes on farther.
    """
    apart = sum(not x.crowded and x.confidence >= CERTAIN for x in track.sightings) >= MIN_APART
    travel = track.destination - track.origin
    hidden_travel = HIDDEN_TRAVEL * np.sign(travel) * (apart and abs(travel) > MIN_TURN)
    if track.start_s - first_s > BOUND_S:
        hidden = any(x.crowded for x in track.sightings[:2])
        track.origin -= _unseen_travel(track.start) + hidden * hidden_travel
    if last_s - track.end_s > BOUND_S:
        hidden = any(x.crowded for x in track.sightings[-2:])
        track.destination += _unseen_travel(track.end) + hidden * hidden_travel


def _unseen_travel(state: TrackState) -> float:
    speed, variance = float(state.velocity[0]), float(state.velocity_variance[0])
    return within(UNSEEN_S * speed * speed**2 / (speed**2 + variance), MAX_UNSEEN_TRAVEL)
