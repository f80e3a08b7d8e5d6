"""Joining tracklets into the most probable whole tracks, with all of them in view at once.

It is one assignment problem (Huang, Wu and Nevatia 2008). Each tracklet either follows another or
begins a track, and either leads to another or ends one; or else it is false. Costs are negative
log odds. A fish comes and goes at the picture's sides, so it is dear to end a track elsewhere.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from aquatwin.core.arrays import Floats
from aquatwin.perception.tracking.kinematics import TrackState, continuation_log_odds
from aquatwin.perception.tracking.track import Track

MAX_GAP_S = 10.0  # for which a fish may go unseen
MAX_OVERLAP_S = 0.25  # for which one may be boxed twice, as one tracklet hands over to the next
GAP_COST, GAP_SCALE_S = 1.5, 0.15  # for each e-fold by which a gap exceeds this
MID_WATER_COSTS = (2.0, 8.0)  # of an end, at a confidence of 0 and of 1: shadows come and go
RETURN_COST, RETURN_S = 4.0, 0.5  # to have gone out of the picture, and be back after so long
BOUND_S = 0.25  # this near the start or end of the footage, a fish may be anywhere
SIDE_REACH, SIDE_REACH_S = 0.13, 0.22  # how far from a side, and how soon there, counts as at it
MIN_SPEED = 0.05  # pictures a second


def leaving(state: TrackState, sign: int) -> Floats:
    """From 0 to 1, how well an end suits a fish that goes out. A `sign` of -1 is for coming in."""
    speed = sign * state.velocity[..., 0]
    unsure = np.sqrt(state.velocity_variance[..., 0]) + MIN_SPEED
    reach = SIDE_REACH + SIDE_REACH_S * np.abs(speed)
    centre = (state.low + state.high)[..., 0] / 2
    sides = ((centre, -speed), (1 - centre, speed))
    fits = [np.exp(-((x / reach) ** 4)) * np.clip(0.7 + v / unsure / 2, 0, 1) for x, v in sides]
    return np.asarray(np.maximum(*fits))


def link(tracklets: Sequence[Track], first_s: float, last_s: float) -> list[list[Track]]:
    """The tracks, each in order of time. The footage runs from `first_s` to `last_s`."""
    count = len(tracklets)
    if not count:
        return []
    starts = TrackState.stacked([x.start for x in tracklets])
    ends = TrackState.stacked([x.end for x in tracklets])
    start_s, end_s = starts.footage_s[:, 0], ends.footage_s[:, 0]
    confidence = np.array([x.mean_confidence for x in tracklets])
    mid_water = np.interp(confidence, (0, 1), MID_WATER_COSTS)
    coming, going = leaving(starts, -1), leaving(ends, 1)
    births = mid_water * (1 - coming) * (start_s - first_s > BOUND_S)
    deaths = mid_water * (1 - going) * (last_s - end_s > BOUND_S)

    gap_s = start_s - end_s[:, None]
    links = GAP_COST * np.log1p(np.abs(gap_s) / GAP_SCALE_S) - continuation_log_odds(ends, starts)
    links += RETURN_COST * np.maximum(going[:, None], coming) * (gap_s > RETURN_S)
    links = np.maximum(links, 0)  # or a track would gain by taking in every stray tracklet
    ordered = (start_s > start_s[:, None]) & (end_s > end_s[:, None])
    links[~ordered | (gap_s < -MAX_OVERLAP_S) | (gap_s > MAX_GAP_S)] = np.inf
    np.fill_diagonal(links, [x.log_odds for x in tracklets])

    # What each pairing of an end with a start saves, against a death and a birth.
    savings = np.maximum(deaths[:, None] + births - links, 0)
    pairs = zip(*linear_sum_assignment(savings, maximize=True), strict=True)
    following = {int(i): int(j) for i, j in pairs if savings[i, j] > 0}
    tracks = []
    for first in sorted(set(range(count)) - set(following.values())):
        chain = [first]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        tracks.append([tracklets[i] for i in chain])
    return tracks
