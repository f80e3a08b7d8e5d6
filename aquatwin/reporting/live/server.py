"""Serves the live page."""

from collections.abc import Callable, Mapping

from aquatwin.reporting.live.display import Display
from aquatwin.reporting.loopback import LoopbackPage, Reply

_ASSETS = {"": "live/page.html", "page.js": "live/page.js", "live.css": "live/page.css"}


class LivePage(LoopbackPage):
    """`control` says who drives; each of `buttons` is called, on a thread, when it is pressed."""

    def __init__(
        self,
        title: str,
        display: Display,
        control: Callable[[], str],
        buttons: Mapping[str, Callable[[], None]],
    ) -> None:
        super().__init__(_ASSETS)
        self._title, self._display, self._control, self._buttons = title, display, control, buttons

    def get(self, name: str, query: Mapping[str, str]) -> Reply | None:
        if name == "state":
            state = {"title": self._title, "control": self._control(), "buttons": [*self._buttons]}
            return Reply.json(state | self._display.readings())
        return Reply(self._display.picture() or b"", "image/jpeg") if name == "picture" else None

    def post(self, name: str, body: bytes) -> Reply | None:
        if name not in self._buttons:
            return None
        self._buttons[name]()
        return Reply()
