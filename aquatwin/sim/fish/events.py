"""Things that happen at a set time in the fish's run."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from aquatwin.sim.events import TimedEvent
from aquatwin.sim.physics.hull import GRAVITY_M_S2

Part = Literal["link", "pressure", "thermometer", "compass", "camera"]


class Push(TimedEvent):
    """A shove or a down-draught."""

    kind: Literal["push"] = "push"
    force_n: float = Field(ge=-20, le=20)
    """Positive pushes down."""


class Load(TimedEvent):
    """Something that settles on the fish."""

    kind: Literal["load"] = "load"
    mass_g: float = Field(ge=-1000, le=1000)
    """As weighed under water."""


class Fault(TimedEvent):
    """A part stops working."""

    kind: Literal["fault"] = "fault"
    part: Part
    """Which one."""


FishEvent = Annotated[Push | Load | Fault, Field(discriminator="kind")]


def downward_force_n(time_s: float, events: Sequence[FishEvent]) -> float:
    pushes_n = sum(e.strength(time_s) * e.force_n for e in events if isinstance(e, Push))
    loads_g = sum(e.strength(time_s) * e.mass_g for e in events if isinstance(e, Load))
    return pushes_n + loads_g / 1000 * GRAVITY_M_S2
