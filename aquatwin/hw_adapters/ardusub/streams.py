"""What an ArduSub vehicle is asked to send."""

from collections.abc import Iterator

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.hw_adapters.ardusub.channels import RESPONSE_PARAMETERS
from aquatwin.hw_adapters.ardusub.port import Message, command_long
from aquatwin.hw_adapters.ardusub.telemetry import ArduSubTelemetry

PARAMETERS = (*RESPONSE_PARAMETERS, "FS_PILOT_INPUT", "FS_PILOT_TIMEOUT")
STREAM_HZ = 2
GAIN_AGE_S = 2.0
RATES_HZ = {
    mavlink.MAVLINK_MSG_ID_ATTITUDE: 20,
    mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: 20,
    mavlink.MAVLINK_MSG_ID_RC_CHANNELS: 50,  # as often as the firmware reads them
    mavlink.MAVLINK_MSG_ID_HEARTBEAT: 10,  # it carries the flight mode
    mavlink.MAVLINK_MSG_ID_SYS_STATUS: 10,  # and this the depth sensor's health
    mavlink.MAVLINK_MSG_ID_SCALED_PRESSURE2: 1,
}
# A firmware has only one of these, and warns the pilot each time that it is asked for the other.
TILT_MESSAGES = (
    mavlink.MAVLINK_MSG_ID_MOUNT_STATUS,
    mavlink.MAVLINK_MSG_ID_GIMBAL_DEVICE_ATTITUDE_STATUS,
)
TILT_HZ = 10


def requests(telemetry: ArduSubTelemetry, now_s: float) -> Iterator[Message]:
    """To be repeated, as a pilot's station keeps setting its own, slower rates.

    Streams come first, since each resets the rates of the messages in it.
    """
    source = telemetry.source
    assert source is not None
    tilts = [number for number in TILT_MESSAGES if number in telemetry.heard_s]
    # The pilot's gain has no rate of its own.
    gain_s = telemetry.heard_s.get(mavlink.MAVLINK_MSG_ID_NAMED_VALUE_FLOAT)
    wanted = {
        mavlink.MAV_DATA_STREAM_EXTENDED_STATUS: gain_s is None or now_s - gain_s > GAIN_AGE_S,
        mavlink.MAV_DATA_STREAM_EXTRA3: not tilts,
    }
    for stream in filter(wanted.get, wanted):
        yield mavlink.MAVLink_request_data_stream_message(*source, stream, STREAM_HZ, 1)
    for number, rate_hz in (RATES_HZ | dict.fromkeys(tilts, TILT_HZ)).items():
        yield command_long(source, mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, number, 1e6 / rate_hz)


def parameter_requests(source: tuple[int, int]) -> Iterator[Message]:
    for name in PARAMETERS:
        yield mavlink.MAVLink_param_request_read_message(*source, name.encode(), -1)
