import pytest

from aquatwin.hw_adapters.ros2.emulator import Ros2Emulator
from aquatwin.hw_adapters.ros2.scale import FullScale
from tests.hw_adapters.bench import Bench


@pytest.fixture
def bench():
    scale = FullScale(surge_n=100, sway_n=80, heave_n=160, yaw_deg_s=90)
    with Bench(Ros2Emulator(scale)) as bench:
        yield bench
