import numpy as np
import pytest

from aquatwin.missions.net.recovery import RETREAT_M, Recovery

TOP_SPEED_M_S = 0.8
CURRENT_M_S = np.array([0.3, -0.2])  # toward the net, and to the left


def thrust_for(ground_m_s):
    flow = (ground_m_s - CURRENT_M_S) / TOP_SPEED_M_S
    return flow * np.abs(flow)


def drift_m(open_water, room_m):
    """Where 30 s blind take a vehicle that was cruising to the right."""
    recovery = Recovery(TOP_SPEED_M_S, max_sway=1.0, creep_m_s=0.1)
    for _ in range(300):
        recovery.learn(thrust_for(np.array([0.0, 0.3])), 0.3, 0.1)
    thrusts = np.array([recovery.steer(False, open_water, room_m, 0.1) for _ in range(300)])
    through_water_m_s = TOP_SPEED_M_S * np.sign(thrusts) * np.sqrt(np.abs(thrusts))
    return (through_water_m_s + CURRENT_M_S).sum(axis=0) * 0.1


def test_without_video_it_stems_the_current_and_gives_way():
    assert drift_m(open_water=False, room_m=2.5) == pytest.approx([-RETREAT_M, 0], abs=0.03)


def test_in_open_water_it_looks_for_the_net_only_as_far_as_there_is_room():
    assert drift_m(open_water=True, room_m=0.4) == pytest.approx([0.4, 0], abs=0.03)


@pytest.mark.parametrize(
    ("sway", "max_sway", "pace"), [(0.3, 1.0, 1.0), (0.3, 0.3, 0.25), (-0.3, 0.3, 1.0)]
)
def test_it_slows_when_a_head_current_takes_all_the_thrust_that_is_allowed(sway, max_sway, pace):
    recovery = Recovery(TOP_SPEED_M_S, max_sway, creep_m_s=0.1)
    for _ in range(300):
        recovery.learn(np.array([0.0, sway]), speed_m_s=0.2, dt_s=0.1)
    assert recovery.pace == pace
