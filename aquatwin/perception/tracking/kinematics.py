"""A constant-velocity model: the state at each end of a track, and the odds that two ends join.

Lengths are shares of the picture, and each pair of figures is across and down. A fish is often
longer than the part that shows, so a box that the border cuts is completed before it is used.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Mask
from aquatwin.perception.tracking.sightings import Sighting

BORDER = 0.012  # an edge this near the border, give or take its error, is cut
MIN_SIGMA = 0.004
CENTRE_SIGMAS = (0.14, 0.11)  # as shares of the box's size, at a confidence of 0 and of 1
LOG_SIZE_SIGMA = 1.5  # times that share
ANY_LOG_SIZE_SIGMA = 0.8  # between two fish
ANY_SPEED_SIGMA = np.array([0.9, 0.3])  # a second
VELOCITY_NOISE_SIGMA = np.array([0.2, 0.12])  # of the velocity, over a second
VELOCITY_NOISE_PER_SPEED = np.array([0.5, 0.15])
FIT_S, MIN_FIT_SIGHTINGS = 0.45, 3  # at an end of a track, to which a velocity is fitted
UNLIKE_COST = 3.0  # between what is surely a fish and what is surely none
TAIL_DEGREES = 6.0  # of freedom of Student's t: fish dart, and boxes jump


class TrackState(NamedTuple):
    """The box, velocity and diagonal covariance at one end of a track, or a stack of them."""

    footage_s: Floats
    low: Floats  # the left and top edges
    high: Floats
    error: Floats  # sigma of the centre, as a share of the box's size
    confidence: Floats  # the mean, near this end
    length: Floats  # the largest extent seen near this end
    velocity: Floats
    velocity_variance: Floats

    @classmethod
    def stacked(cls, states: Sequence["TrackState"]) -> "TrackState":
        return cls(*map(np.array, zip(*states, strict=True)))

    @property
    def cut(self) -> tuple[Mask, Mask]:
        """Whether the low edges, and the high ones, lie on the border."""
        reach = BORDER + self.error * (self.high - self.low)
        return self.low < reach, self.high > 1 - reach

    def centre(self, length: Floats) -> tuple[Floats, Floats]:
        """The centre of a fish of this length, and its variance."""
        (cut_low, cut_high), size = self.cut, self.high - self.low
        hidden = np.maximum(length - size, 0)
        centre = (self.low + self.high + hidden * (1.0 * cut_high - cut_low)) / 2
        # A box may hold any part of a longer fish. One that spans the picture says nothing.
        unsure = np.where(cut_low == cut_high, hidden / 3, hidden / 20) + cut_low * cut_high / 2
        return centre, (MIN_SIGMA + self.error * size) ** 2 + unsure**2


def state_at(sightings: Sequence[Sighting]) -> TrackState:
    """The state at the first sighting, by a weighted line fit. Time may run either way."""
    start_s = sightings[0].shot.footage_s
    near = [x for x in sightings if abs(x.shot.footage_s - start_s) <= FIT_S]
    near = list(sightings[: max(len(near), MIN_FIT_SIGHTINGS)])
    rows = np.array([(x.shot.footage_s, x.confidence, *x.box) for x in near])
    times_s, low, high = rows[:, :1], rows[:, 2:4], rows[:, 4:]
    errors = np.interp(rows[:, 1:2], (0, 1), CENTRE_SIGMAS)
    length = (high - low).max(axis=0)
    seen = times_s[0], low[0], high[0], errors[0], rows[:, 1:2].sum(axis=0) / len(rows), length
    if len(near) == 1:
        return TrackState(*seen, 0 * length, ANY_SPEED_SIGMA**2)
    centres, variances = TrackState(times_s, low, high, errors, *[length] * 4).centre(length)
    weights = 1 / variances
    offsets_s = times_s - (weights * times_s).sum(axis=0) / weights.sum(axis=0)
    variance = 1 / ((weights * offsets_s**2).sum(axis=0) + (3 * ANY_SPEED_SIGMA) ** -2)
    velocity = variance * (weights * offsets_s * centres).sum(axis=0)
    variance = np.minimum(variance, ANY_SPEED_SIGMA**2)
    variance += _process_noise(velocity) * abs(times_s[-1] - start_s) / 3
    return TrackState(*seen, velocity, variance)


def continuation_log_odds(ends: TrackState, starts: TrackState) -> Floats:
    """The log odds that each end and each start are one fish, against any fish anywhere."""
    a, b = TrackState(*(x[:, None] for x in ends)), TrackState(*(x[None] for x in starts))
    gap_s = b.footage_s - a.footage_s
    length = np.maximum(a.length, b.length)
    (here, here_variance), (there, there_variance) = a.centre(length), b.centre(length)

    drift = _process_noise(np.maximum(np.abs(a.velocity), np.abs(b.velocity))) * np.abs(gap_s) / 2
    weight_a, weight_b = 1 / (a.velocity_variance + drift), 1 / (b.velocity_variance + drift)
    velocity = (weight_a * a.velocity + weight_b * b.velocity) / (weight_a + weight_b)
    innovation = there - here - velocity * gap_s
    innovation_variance = here_variance + there_variance + gap_s**2 / (weight_a + weight_b)
    place = _log_density(innovation, innovation_variance)

    variance = 1 / weight_a + 1 / weight_b
    course = _log_ratio(b.velocity - a.velocity, variance, ANY_SPEED_SIGMA**2)
    unlike = UNLIKE_COST * np.abs(a.confidence - b.confidence)[..., 0]
    return np.asarray((place + course + _size_log_odds(a, b)).sum(axis=-1) - unlike)


def _size_log_odds(a: TrackState, b: TrackState) -> Floats:
    """The log odds from size. A box that is cut may be smaller than its fish, but no larger."""
    growth = np.log((b.length + 2 * MIN_SIGMA) / (a.length + 2 * MIN_SIGMA))
    variance = LOG_SIZE_SIGMA**2 * (a.error**2 + b.error**2)
    odds = _log_ratio(growth, variance, np.asarray(ANY_LOG_SIZE_SIGMA**2))
    smaller_is_cut = np.where(growth > 0, np.logical_or(*a.cut), np.logical_or(*b.cut))
    return np.where(smaller_is_cut, np.maximum(odds, 0), odds)


def _process_noise(velocity: Floats) -> Floats:
    """The variance that the velocity gains in a second."""
    return np.asarray(
        (VELOCITY_NOISE_SIGMA + VELOCITY_NOISE_PER_SPEED * np.abs(velocity[..., :1])) ** 2
    )


def _log_ratio(difference: Floats, variance: Floats, variance_between_fish: Floats) -> Floats:
    return _log_density(difference, variance) - _log_density(
        difference, variance + variance_between_fish
    )


def _log_density(innovation: Floats, variance: Floats) -> Floats:
    """Student's t, with a Gaussian's peak."""
    tail = (TAIL_DEGREES + 1) * np.log1p(innovation**2 / (TAIL_DEGREES * variance))
    return np.asarray(-(tail + np.log(2 * np.pi * variance)) / 2)
