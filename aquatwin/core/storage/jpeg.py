"""Pictures as bytes, for pages, messages and recordings."""

import cv2
import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.observation import Reading

RECORDED_QUALITY = 90  # keeps twine one pixel wide readable


def encode_jpeg(image: Image, quality: int = 85) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_picture(data: bytes) -> Image | None:
    """A JPEG or PNG that came in a message; None if it is neither."""
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB) if data else None
    return None if picture is None else np.asarray(picture, np.uint8)


class JpegFrame(Reading[Image]):
    """A frame as a recording holds it: the bytes, and the pixels that they give."""

    def __init__(self, time_s: float, value: Image | bytes) -> None:
        self.jpeg = value if isinstance(value, bytes) else encode_jpeg(value, RECORDED_QUALITY)
        if (pixels := decode_picture(self.jpeg)) is None:
            raise ValueError(f"the frame at {time_s} s is no JPEG")
        super().__init__(time_s, pixels)

    @staticmethod
    def of(frame: Reading[Image]) -> "JpegFrame":
        """A second compression would change the pixels again, so there is only one."""
        return frame if isinstance(frame, JpegFrame) else JpegFrame(frame.time_s, frame.value)
