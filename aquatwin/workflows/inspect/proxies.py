"""Proxies: JPEG copies of the analysed frames, which spare the report from decoding video again."""

import math
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import resized
from aquatwin.core.observation import FramePlace
from aquatwin.core.storage.jpeg import decode_picture, encode_jpeg
from aquatwin.reporting.net.footage.annotate import VIDEO_SIDE_PX
from aquatwin.reporting.net.footage.evidence import Fetch

QUALITY = 92  # well above that of the pictures which are made from them
DISK_SHARE = 0.25  # of the free space; frames beyond it are decoded again


class _Proxy(NamedTuple):
    offset: int
    length: int
    full_size: bool


class Proxies:
    """They lie in a temporary file in `folder`, which goes when it is closed or in a crash."""

    def __init__(self, folder: Path) -> None:
        self.widths_px: dict[str, int] = {}  # of each source's own frames
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - closed on leaving
        self._used, self._room = 0, DISK_SHARE * shutil.disk_usage(folder).free
        self._index: dict[tuple[str, int], _Proxy] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def add(self, source: str, frame_number: int, image: Image, min_scale: float) -> None:
        """It is only ever halved, which is ten times as fast as any other scaling."""
        if self._used >= self._room:
            return
        height, width = image.shape[:2]
        self.widths_px[source] = width
        scale = max(min_scale, VIDEO_SIDE_PX / max(width, height))
        factor = 2 ** max(math.floor(-math.log2(scale)), 0)
        size_px = math.ceil(width / factor), math.ceil(height / factor)
        jpeg = encode_jpeg(resized(image, *size_px), QUALITY)
        with self._lock:
            self._file.seek(self._used)
            self._index[source, frame_number] = _Proxy(self._used, len(jpeg), factor == 1)
            self._used += self._file.write(jpeg)

    def before(self, originals: Fetch, *, full_size: bool) -> Fetch:
        """A fetcher that turns to `originals` only for the frames that have no fit proxy."""

        def proxy_of(source: str, place: FramePlace) -> _Proxy | None:
            proxy = self._index.get((source, place.number))
            return proxy if proxy and (proxy.full_size or not full_size) else None

        def fetch(source: str, places: Sequence[FramePlace]) -> Iterator[Image]:
            decoded = iter(originals(source, [x for x in places if not proxy_of(source, x)]))
            for place in places:
                proxy = proxy_of(source, place)
                if (image := self._read(proxy) if proxy else next(decoded, None)) is None:
                    return
                yield image

        return fetch

    def _read(self, proxy: _Proxy) -> Image | None:
        with self._lock:
            self._file.seek(proxy.offset)
            jpeg = self._file.read(proxy.length)
        return decode_picture(jpeg)
