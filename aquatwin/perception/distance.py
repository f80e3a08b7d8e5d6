"""A stand-off from the far, good or close classifier, which also finds the gradient's set-point."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal

from aquatwin.core.arrays import Image
from aquatwin.core.net import NetPose
from aquatwin.core.numerics.scalars import clamp
from aquatwin.perception.gradient import (
    Gradient,
    gradient_pose,
    implied_setpoint,
    special_mean_gradient,
)

DistanceLaw = Literal["far-close", "good-close"]

LAW_GAIN = 0.45  # range error, in stand-offs, when the classifier is certain
# The range, in stand-offs, at which each class gives way to good. Measured with the shipped
# classifier on rendered nets in coastal water: each is midway between the ranges that it learned.
GOOD_BEGINS = {"far": 1.25, "close": 0.8, None: 1.0}
NEAREST_FAR_EDGE = 1.05  # on dark twine before a pale wall. The close edge hardly moves
# To bracket the good range, a vehicle from afar goes on to that, by up to this many stand-offs.
BRACKET_REACH = 0.4
# A gradient under this share of the highest in so many frames is blurred by a jolt.
STEADY_SHARE, STEADY_FRAMES = 0.75, 8
SURELY_FAR = 0.95  # a flicker at the far edge gives much less


class DistanceEstimator:
    """Steers by the classifier while the distance is not good, and by the gradient while it is.

    The law `far-close` pushes forward by P(far) - P(close). The paper prints `good-close`, which
    stands still when far and pushes on when good.
    """

    def __init__(
        self,
        classify: Callable[[Image], Mapping[str, float]],
        standoff_m: float,
        law: DistanceLaw = "far-close",
        bracket: bool = False,
    ) -> None:
        self.setpoint: float | None = None  # revised each time that the distance turns good
        self._classify = classify
        self._standoff_m = standoff_m
        self._forward_class = law.partition("-")[0]
        self._last_class: str | None = None
        self._has_been_close = False
        self._recent: deque[float] = deque(maxlen=STEADY_FRAMES)
        self._bracket, self._is_bracketing = bracket, False

    def estimate(self, image: Image) -> NetPose | None:
        gradient, chances = special_mean_gradient(image), self._classify(image)
        if not gradient.is_clear:
            return None
        likeliest = max(chances, key=chances.__getitem__)
        self._recent.append(gradient.mean)
        steady = gradient.mean > STEADY_SHARE * max(self._recent)
        if likeliest == "good" and self._last_class != "good" and (steady or not self.setpoint):
            # A class's edge moves with the net's look, so one crossing has only half the say.
            implied = implied_setpoint(gradient, self._edge(gradient))
            self.setpoint = math.sqrt(implied * (self.setpoint or implied))
        if chances["far"] > SURELY_FAR:
            self._is_bracketing = self._bracket
        elif likeliest == "close":
            self._is_bracketing, self._has_been_close = False, True
        self._last_class = likeliest
        held = self.setpoint if self.setpoint and likeliest == "good" else gradient.mean
        pose = gradient_pose(gradient, self._standoff_m, held)
        push = LAW_GAIN * (chances[self._forward_class] - chances["close"])
        standoffs = pose.range_m / self._standoff_m
        if self._is_bracketing and likeliest == "good":
            standoffs += BRACKET_REACH
        # Motion blur can halve a gradient, but a good distance is within the class's limits.
        within = clamp(standoffs, GOOD_BEGINS["close"], GOOD_BEGINS["far"])
        yaw_rad = (1 - chances["far"]) * pose.yaw_rad  # which a faint twine cannot give
        return replace(pose, range_m=(within + push) * self._standoff_m, yaw_rad=yaw_rad)

    def _edge(self, gradient: Gradient) -> float:
        """The range of the edge just crossed. The close one, once seen, places the far one."""
        if self._last_class == "far" and self._has_been_close and self.setpoint:
            standoffs = gradient_pose(gradient, 1.0, self.setpoint).range_m
            return clamp(standoffs, NEAREST_FAR_EDGE, GOOD_BEGINS["far"])
        return GOOD_BEGINS[self._last_class]
