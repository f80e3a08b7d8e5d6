from collections import Counter

import numpy as np
import pytest
from pymavlink import mavutil

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.ardusub.channels import ChannelMap
from aquatwin.hw_adapters.ardusub.firmware import frame
from aquatwin.hw_adapters.ardusub.firmware.inputs import Inputs
from aquatwin.hw_adapters.ardusub.logs import read_ardusub_log


def test_a_real_log_reads_as_a_vehicle_on_a_bench(real_data):
    samples, cut = read_ardusub_log(real_data / "ardusub" / "bench.tlog")
    assert not cut
    last = samples[-1].readings
    assert last.time_s == pytest.approx(263.4, abs=0.1)
    assert {sample.mode for sample in samples} == {"MANUAL"}
    # 16 of the autopilot's 263 heartbeats say armed. All those of another component do.
    assert np.mean([sample.armed for sample in samples]) == pytest.approx(16 / 263, abs=0.01)
    assert last.depth_m.value == -0.078
    assert np.degrees(last.heading_rad.value) % 360 == pytest.approx(193, abs=0.1)
    assert last.temperature_c.value == 12.59
    assert last.battery.value > 0.8  # it reports no charge, only 16.2 V


def test_real_firmware_turns_sticks_into_the_emulators_pulses(real_data):
    sticks, echoes = Counter(), Counter()
    log = mavutil.mavlogfile(str(real_data / "ardusub" / "bench.tlog"))
    for message in iter(log.recv_msg, None):
        if message.get_type() == "MANUAL_CONTROL":
            sticks[message.x, message.y, message.z, message.r] += 1
        elif message.get_type() == "RC_CHANNELS" and sticks:
            echoes[message.chan3_raw, message.chan4_raw, message.chan5_raw, message.chan6_raw] += 1
    log.close()
    inputs = Inputs(press=print)
    inputs.joystick(*max(sticks, key=sticks.get), buttons=0)
    inputs.read()
    assert tuple(inputs.channels[2:]) == max(echoes, key=echoes.get)


@pytest.mark.parametrize("share", [0.03, 0.1, 0.2, 0.5, 0.8])
def test_a_measured_t200_gives_the_share_of_force_that_was_asked(real_data, share):
    table = np.genfromtxt(real_data / "t200_bollard.csv", delimiter=",", names=True)
    table = table[table["voltage_V"] == 16]

    def pair(offset_us):
        """One thruster pushes forwards, and its partner backwards."""
        ahead, astern = np.interp(
            1500 + np.array([offset_us, -offset_us]), table["pwm_us"], table["force_kgf"]
        )
        return ahead - astern

    offset_us = ChannelMap().pulses(RovCommand(surge=share)).forward - 1500
    measured = pair(offset_us) / 2 / -table["force_kgf"].min()
    assert measured == pytest.approx(share, abs=0.02)
    emulated = frame.thrust(frame.mix(np.eye(6)[0] * offset_us / 400)).surge
    assert emulated == pytest.approx(measured, abs=0.025)


@pytest.mark.parametrize("name", ["dive.tlog", "dive.BIN"])
@pytest.mark.parametrize("content", [b"", b"time,depth\n0,1\n" * 50, b"\xa3\x95\x80junk"])
def test_a_file_that_is_no_log_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="no ArduSub telemetry"):
        read_ardusub_log(tmp_path / name)
