"""Robot and camera URLs. They may hold passwords, so they are only ever shown redacted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from aquatwin.core.errors import InputError, suggestion

# Up to the last @, because people do not escape the @, / and # in their passwords.
_LOGIN = re.compile(r"(^|://)(?:(?!://).)*@")
_SECRET_OPTION = re.compile(r"((?:pas\w*|pwd?|secret|token|key|auth)=)[^&]*", re.IGNORECASE)
_VIDEO_OPTION = re.compile(r"[,?&]video=")
_LOOPBACK = re.compile(r"127(\.\d+){3}|localhost|::1")


def redacted(url: str) -> str:
    return _SECRET_OPTION.sub(r"\1***", _LOGIN.sub(r"\1***@", url))


@dataclass(frozen=True, repr=False)
class Address:
    """`scheme://host:port/path?option=value,video=URL`.

    The camera's URL comes last, as it is. A comma before it needs no quotes in a shell.
    """

    scheme: str
    host: str
    port: int | None
    path: str
    options: Mapping[str, str]
    video: str | None
    shown: str

    @classmethod
    def parse(cls, url: str) -> Self:
        shown = redacted(url)
        if "://" not in url:
            raise InputError(f"{shown}: a robot's URL looks like blueye://HOST")
        device, *video = _VIDEO_OPTION.split(url, maxsplit=1)
        if device.count("://") > 1:
            raise InputError(f"{shown}: the camera's URL goes last, as ,video=URL")
        try:
            parts = urlsplit(device)
            port = parts.port
        except ValueError:
            raise InputError(f"{shown}: the host or the port is not valid") from None
        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        host, path = parts.hostname or "", unquote(parts.path)
        return cls(parts.scheme, host, port, path, options, "".join(video) or None, shown)

    def __repr__(self) -> str:
        return self.shown

    @property
    def is_loopback(self) -> bool:
        """Whether the device may be an emulator."""
        return bool(_LOOPBACK.fullmatch(self.host))

    def require_live_video(self) -> None:
        if self.video and "://" not in self.video and not self.is_loopback:
            raise InputError(
                f"{self}: a video file does not show where the robot is; "
                "name its live camera, or leave out --arm"
            )

    def allow_options(self, *known: str) -> None:
        for option in self.options:
            if option not in known:
                fix = suggestion(option, (*known, "video"))
                raise InputError(f"{self}: unknown option '{option}'; {fix}")
