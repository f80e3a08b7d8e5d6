"""The review page's server: what the page may ask for, and the decisions that it may make."""

import threading
from collections.abc import Callable, Mapping
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from aquatwin.core.errors import InputError, os_error_message
from aquatwin.reporting.loopback import LoopbackPage, Reply
from aquatwin.workflows.review.ledger import Ledger
from aquatwin.workflows.review.playback import Playback
from aquatwin.workflows.review.subject import (
    Cells,
    Decision,
    MarkedMoment,
    ReviewOutcome,
    ReviewSubject,
)

_ASSETS = {"": "review/page.html", "page.js": "review/page.js", "review.css": "review/page.css"}


class Selection(BaseModel, frozen=True):
    """A finding by its id; one that was added, from -1 down; or else a time in a source."""

    id: int | None = None
    source: int = Field(0, ge=0)
    time_s: float | None = Field(None, ge=0, lt=1e7)


class Request(Selection, frozen=True):
    decision: Decision | None = None  # None takes one back


class ReviewPage(LoopbackPage):
    """`changed` is called after each decision has been saved."""

    def __init__(self, folder: Path, subject: ReviewSubject, changed: Callable[[], None]) -> None:
        self._subject, self._ledger, self._changed = subject, Ledger(folder, subject), changed
        self._outcome = self._ledger.outcome()
        self._deciding = threading.Lock()
        self._video = lru_cache(8)(lambda scene: Playback(scene).video())
        super().__init__(_ASSETS)

    def get(self, name: str, query: Mapping[str, str]) -> Reply | None:
        answers = {"findings": self._findings, "video": self._play, "picture": self._picture}
        if name not in answers:
            return None
        return _explaining(lambda: answers[name](Selection.model_validate(query)))

    def post(self, name: str, body: bytes) -> Reply | None:
        actions = {"decide": self._decide, "add": self._add, "undo": self._undo}
        if name not in actions:
            return None
        with self._deciding:
            reply = _explaining(lambda: actions[name](Request.model_validate_json(body)))
        self._changed()
        return reply

    def _findings(self, _: Selection) -> Reply:
        subject = self._subject
        items = [
            (x.id, x.found.kept, x.found.label, x.found.direction, x.confidence, x.reason, x.moment)
            for x in subject.items.values()
        ]
        about = {"title": subject.title, "labels": subject.labels, "sources": subject.sources}
        with self._deciding:
            outcome = self._ledger.outcome()
            return self._standing(outcome, items=items, directed=subject.directed, **about)

    def _play(self, place: Selection) -> Reply:
        scene = self._scene(place)
        start_s, video = self._video(scene._replace(boxes=tuple(scene.boxes)))
        return Reply(video, f"video/mp4; start={start_s:.3f}")

    def _picture(self, place: Selection) -> Reply:
        if (path := self._subject.picture(place.id or 0)) is None:
            return Reply(status=HTTPStatus.NO_CONTENT)
        return Reply(path.read_bytes(), "image/jpeg")

    def _decide(self, request: Request) -> Reply:
        number, decision = request.id or 0, request.decision
        if number >= 0:
            item = self._subject.items[number]
            cells = self._subject.cells(item, decision) if decision else None
            return self._standing(self._ledger.set(number, cells))

        def edited(before: Cells) -> Cells | None:
            return (
                before | self._subject.added_cells(decision) if decision and decision.kept else None
            )

        return self._standing(self._ledger.set_added(-number - 1, edited))

    def _add(self, request: Request) -> Reply:
        if request.decision is None:
            raise InputError("Say what was missed.")
        scene = self._scene(request)
        scene = scene if request.time_s is None else scene._replace(time_s=request.time_s)
        cells = self._subject.added_cells(request.decision) | self._subject.moment_cells(scene)
        return self._standing(self._ledger.set_added(None, lambda _: cells))

    def _undo(self, _: Request) -> Reply:
        change, outcome = self._ledger.undo()
        return self._standing(outcome, undone=(change.before or change.after or {}).get("id"))

    def _scene(self, place: Selection) -> MarkedMoment:
        if place.id is None:
            return self._subject.footage(place.source, place.time_s or 0.0)
        if place.id < 0:
            return self._outcome.added[-place.id - 1].scene
        return self._subject.scene(place.id)

    def _standing(self, outcome: ReviewOutcome, **more: object) -> Reply:
        self._outcome = outcome
        decisions = [(n, x.kept, x.label, x.direction) for n, x in outcome.decisions.items()]
        added = [(x.label, x.direction, moment) for x, moment, _ in outcome.added]
        return Reply.json(
            {"totals": outcome.totals, "decisions": decisions, "added": added, **more}
        )


def _explaining(answer: Callable[[], Reply]) -> Reply:
    """The page shows the reason for a failure, and the review goes on."""
    try:
        return answer()
    except (LookupError, ValidationError):
        problem = "There is no such finding, name or time; reload the page."
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = os_error_message(error)
    return Reply(problem.encode(errors="replace"), status=HTTPStatus.BAD_REQUEST)
