"""Frames on a serial line: a message and its CRC, stuffed by COBS, between two zero bytes."""

from binascii import crc_hqx

DELIMITER = b"\0"
MAX_STUFFED_BYTES = 80  # the longest message needs 69
_CRC_START = 0xFFFF  # which makes it CRC-16/CCITT-FALSE


def framed(message: bytes) -> bytes:
    """COBS puts its length plus one before each run of bytes, in place of the zeros between."""
    runs = (message + _crc(message)).split(DELIMITER)
    return DELIMITER + b"".join(bytes([len(run) + 1]) + run for run in runs) + DELIMITER


class Deframer:
    """Finds the intact messages in a stream that comes in any pieces, with any noise."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *frames, unfinished = (self._unfinished + data).split(DELIMITER)
        self._unfinished = unfinished[: MAX_STUFFED_BYTES + 1]
        return [message for frame in frames if (message := _message(frame))]


def _message(stuffed: bytes) -> bytes | None:
    if len(stuffed) > MAX_STUFFED_BYTES:
        return None
    runs = []
    while stuffed:
        if (end := stuffed[0]) > len(stuffed):
            return None
        runs.append(stuffed[1:end])
        stuffed = stuffed[end:]
    checked = DELIMITER.join(runs)
    return checked[:-2] if _crc(checked[:-2]) == checked[-2:] else None


def _crc(message: bytes) -> bytes:
    return crc_hqx(message, _CRC_START).to_bytes(2, "little")
