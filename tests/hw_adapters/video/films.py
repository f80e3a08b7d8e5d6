"""Small videos whose every frame says which one it is."""

from fractions import Fraction

import av
import numpy as np

LEVELS_PER_FRAME = 4


def numbered(number, width=64, height=48):
    """A flat grey that gives the number away, with a red top left corner."""
    image = np.full((height, width, 3), 8 + LEVELS_PER_FRAME * number, dtype=np.uint8)
    image[: height // 4, : width // 4] = (255, 0, 0)
    return image


def number_of(image):
    middle = image[image.shape[0] // 2, image.shape[1] // 2]
    return round((middle.mean() - 8) / LEVELS_PER_FRAME)


def film(path, images, fps=10, times_ms=None, codec="libx264", pixels="yuv420p", prepare=None):
    index_first = {"movflags": "faststart"} if path.suffix.lower() == ".mp4" else {}
    with av.open(f"file:{path}", "w", container_options=index_first) as container:
        options = {"g": "10", "crf": "12", "preset": "veryfast"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate=fps, options=options)
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        if times_ms is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare is not None:
            prepare(stream)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, format="rgb24")
            frame.pts = number if times_ms is None else times_ms[number]
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def cut(path, share):
    content = path.read_bytes()
    path.write_bytes(content[: round(share * len(content))])
    return path
