"""The water's force on netting: the screen model of Loland (1991, thesis, NTH Trondheim).

It was fitted to nets with a solidity of about 0.13 to 0.32.
"""

import math
from typing import NamedTuple, Self

from aquatwin.core.numerics.compiled import inlined
from aquatwin.sim.physics.vectors import Vector, add, dot, scale, subtract

EDGE_ON_DRAG = 0.04


class Screen(NamedTuple):
    face_on_drag: float  # coefficients, on the netting's outline area
    lift: float  # at 45 degrees
    wake: float  # the share of the current that is left behind one wall

    @classmethod
    def of_solidity(cls, solidity: float) -> Self:
        drag = 0.33 * solidity + 6.54 * solidity**2 - 4.88 * solidity**3
        lift = -0.05 * solidity + 2.3 * solidity**2 - 1.76 * solidity**3
        return cls(drag, lift, 1 - 0.46 * drag)


@inlined
def load_pa(screen: Screen, density_kg_m3: float, normal: Vector, flow_m_s: Vector) -> Vector:
    """The force on each square metre of netting that has this unit normal, in this flow."""
    speed_m_s = math.sqrt(dot(flow_m_s, flow_m_s))
    if speed_m_s == 0:
        return 0.0, 0.0, 0.0
    downstream = scale(flow_m_s, 1 / speed_m_s)
    cos = dot(normal, downstream)
    drag = scale(downstream, EDGE_ON_DRAG + (screen.face_on_drag - EDGE_ON_DRAG) * abs(cos))
    # The normal's part across the flow is as long as the sine, which makes up sin(2 angle).
    lift = scale(subtract(normal, scale(downstream, cos)), 2 * screen.lift * cos)
    return scale(add(drag, lift), density_kg_m3 * speed_m_s**2 / 2)
