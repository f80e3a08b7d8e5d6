"""The PID controller that every control loop uses."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.settings import Settings


class Gains(Settings):
    """One PID loop, in the units of its error and its effort."""

    kp: float = Field(0.0, ge=0)
    """Effort for each unit of error."""
    ki: float = Field(0.0, ge=0)
    """Effort added every second, for each unit of error."""
    kd: float = Field(0.0, ge=0)
    """Effort for each unit a second at which the error grows."""
    filter_s: float = Field(0.1, ge=0)
    """Time constant that smooths the error's rate."""
    limit: float = Field(1.0, gt=0)
    """The largest effort, either way."""
    max_error: float | None = Field(None, gt=0)
    """A larger error counts as this much, which sets the speed at which it is closed."""


GainTable: TypeAlias = "Gains | Sequence[GainTable]"


class Pid:
    """Any number of independent PID loops, one for each element of the error.

    Nested lists of gains broadcast against the error as an array of their shape would: a list of
    four serves four axes, and a list of such lists gives every vehicle of a batch its own.

    An error of NaN means "not measured". That loop gives no effort, keeps its integral, and takes
    no derivative across the gap.
    """

    def __init__(self, gains: GainTable) -> None:
        table = np.array(gains, dtype=object)
        self._kp = _gather(table, lambda loop: loop.kp)
        self._ki = _gather(table, lambda loop: loop.ki)
        self._kd = _gather(table, lambda loop: loop.kd)
        self._filter_s = _gather(table, lambda loop: loop.filter_s)
        self._limit = _gather(table, lambda loop: loop.limit)
        self._max_error = _gather(table, lambda loop: loop.max_error or np.inf)
        self.integral: Floats = np.zeros(())  # in units of effort
        self._rate: Floats = np.zeros(())
        self._last_error: Floats = np.full((), np.nan)

    def update(
        self,
        error: Floats | float,
        dt_s: float,
        *,
        error_rate: Floats | float | None = None,
        feed_forward: Floats | float = 0.0,
    ) -> Floats:
        """The effort, `dt_s` after the last update. A positive error asks for a positive effort.

        A measured `error_rate` is used as it is, in place of the filtered difference of errors.
        """
        error = np.where(np.isfinite(error), error, np.nan)
        self._differentiate(error, dt_s)
        rate = self._rate if error_rate is None else _or_zero(error_rate)
        capped = _clamp(error, -self._max_error, self._max_error)
        direct = feed_forward + self._kp * capped + self._kd * rate
        # A long way that is being covered is no sign of a steady load.
        on_the_way = (capped != error) & (error * rate < 0)
        self._integrate(np.where(on_the_way, 0.0, _or_zero(capped)) * dt_s, _or_zero(direct))
        return _or_zero(_clamp(direct + self.integral, -self._limit, self._limit))

    def reset(self, loops: Mask | bool = True) -> None:
        """Forget the past of every loop, or of those that a mask shaped like the error picks."""
        self.integral = np.where(loops, 0.0, self.integral)
        self._rate = np.where(loops, 0.0, self._rate)
        self._last_error = np.where(loops, np.nan, self._last_error)

    def _differentiate(self, error: Floats, dt_s: float) -> None:
        """Backward Euler on s / (filter_s * s + 1), which is stable at any time step."""
        if dt_s > 0:
            change = error - self._last_error
            self._rate = _or_zero((self._filter_s * self._rate + change) / (self._filter_s + dt_s))
        self._last_error = error

    def _integrate(self, area: Floats, direct: Floats) -> None:
        """Against wind-up, the integral grows only into the room left under the limit."""
        lowest = np.minimum(self.integral, np.maximum(-self._limit - direct, -self._limit))
        highest = np.maximum(self.integral, np.minimum(self._limit - direct, self._limit))
        self.integral = _clamp(self.integral + self._ki * area, lowest, highest)


def _gather(table: NDArray[np.object_], pick: Callable[[Gains], float]) -> Floats:
    return np.asarray(np.vectorize(pick, otypes=[float])(table))


def _or_zero(values: Floats | float) -> Floats:
    return np.where(np.isnan(values), 0.0, values)


def _clamp(values: Floats, lowest: Floats, highest: Floats) -> Floats:
    # Several times as fast as np.clip on one vehicle's few numbers.
    return np.minimum(np.maximum(values, lowest), highest)
