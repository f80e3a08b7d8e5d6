"""What every scenario has, whichever robot it is about."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from aquatwin.core.camera import CameraModel
from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.frames import Pose
from aquatwin.core.pen import PenLayout
from aquatwin.core.protocols import Detector, Mission, Twin
from aquatwin.core.settings import Settings, merged, validate
from aquatwin.hw_adapters.site import Site
from aquatwin.scenarios.plugins import build_plugin, is_plugin

if TYPE_CHECKING:
    from aquatwin.missions.inspector.survey.verdict import Verdict
    from aquatwin.missions.manual import ManualControl
    from aquatwin.reporting.blocks import Banner, Block
    from aquatwin.reporting.recording.recorded_run import RecordedRun
    from aquatwin.sim.bodies.body import Body

MAX_DURATION_S = 24 * 3600
MAX_DESCRIPTION = 2000
PILOTED_DURATION_S = 3600


class Bound(Settings):
    """The range that a metric is expected to lie in."""

    min: float | None = None
    """The least that passes."""
    max: float | None = None
    """The most that passes."""

    @model_validator(mode="after")
    def _can_be_met_and_missed(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give a min, a max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self


class DetectorSettings(Settings):
    """A learned detector that runs beside the mission."""

    model: str = "none"
    """A shipped model's name, an .onnx file, file.py:Class, or "none"."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Arguments for your own class."""
    rate_hz: float = Field(2.0, gt=0, le=60)
    """Frames a second that it is given."""
    delay_s: float = Field(0.1, ge=0, le=2)
    """How long a result takes in simulated time. On hardware it arrives when it is ready."""

    def build(self) -> Detector | None:
        if self.model == "none":
            return None
        if is_plugin(self.model):
            detector: Detector = build_plugin(self.model, Detector, self.params)
            return detector
        from aquatwin.perception.detectors.detector import OnnxDetector

        return OnnxDetector(self.model)


@dataclass(frozen=True)
class Assessment:
    """A run's metrics, and its part of the report."""

    metrics: Mapping[str, float]  # one that is absent or NaN has no value
    blocks: Sequence["Block"] = ()
    banner: "Banner | None" = None  # what was found, where the mission looks for something
    verdict: "Verdict | None" = None  # net work only


class Dive(NamedTuple):
    """One run, of several that may make a survey."""

    scenario: "Scenario"
    run: "RecordedRun"


class Scenario(Settings):
    """A subclass adds the tables of its kind, and answers what workflows ask of its robot."""

    COMMAND: ClassVar[type[Command]] = Command  # what its robot takes
    METRICS: ClassVar[Sequence[str]]
    NEEDS: ClassVar[Mapping[str, str]] = {}  # of each metric that some runs cannot give

    format: Literal[1] = 1
    """Version of this file format."""
    kind: str
    """Which robot this is about."""
    name: str = Field("scenario", max_length=200)
    """Names the results. It defaults to the file's name."""
    description: str = Field("", max_length=MAX_DESCRIPTION)
    """One line, for `aquatwin list` and the report. It is not inherited."""
    seed: int = Field(0, ge=0, lt=2**63)
    """All randomness comes from it."""
    duration_s: float = Field(60.0, gt=0, le=MAX_DURATION_S)
    """The run ends then, unless the mission ends it sooner."""
    detector: DetectorSettings = DetectorSettings()
    expect: dict[str, Bound] = Field(default_factory=dict)
    """Bounds on metrics, each as metric = { min = ..., max = ... }. A miss exits with 1."""
    expect_abort: str | None = Field(None, min_length=1)
    """For a fault test: the run must abort, with these words in its reason."""

    @field_validator("expect")
    @classmethod
    def _metrics_exist(cls, expect: dict[str, Bound]) -> dict[str, Bound]:
        for metric in expect:
            if metric not in cls.METRICS:
                raise ValueError(f"unknown metric '{metric}'; {suggestion(metric, cls.METRICS)}")
        return expect

    @classmethod
    def migrated(
        cls, written: Mapping[str, Any], overrides: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        """A file's table in today's terms, before `overrides` are laid over it."""
        return written

    @property
    def must_finish(self) -> bool:
        """Whether running out of time leaves the mission's work undone."""
        return False

    @property
    def told_camera(self) -> CameraModel | None:
        """The camera that the mission assumes. Each `told_` value may differ from the twin's."""
        return None

    @property
    def told_pen(self) -> PenLayout | None:
        """The pen that the mission surveys. Only such a mission can be resumed."""
        return None

    @property
    def has_metric_ranges(self) -> bool:
        """Whether the mission's ranges to a net are true to scale."""
        return False

    @abstractmethod
    def build_twin(self, *, window: bool = False) -> Twin:
        """The simulated robot in its world. `window` opens PyBullet's 3-D view of it."""

    def camera_in_body(self, tilt_rad: float) -> Pose:
        """The camera's pose, at the tilt that the robot reports."""
        return Pose(np.zeros(3), np.eye(3)).camera(np.zeros(3), tilt_rad)

    def build_body(self) -> "Body | None":
        """The robot's geometry, if it has any."""
        return None

    @abstractmethod
    def build_mission(self) -> Mission:
        """The mission, which is the same for a twin and a real robot."""

    def briefing(self) -> str | None:
        """What an operator should know before the run, such as how long it will take."""
        return None

    @abstractmethod
    def assess(self, run: "RecordedRun", folder: Path) -> Assessment:
        """Score a run and write its tables. This never imports a user's code."""

    def assess_with(self, earlier: Sequence[Dive], run: "RecordedRun", folder: Path) -> Assessment:
        """As `assess`, of a run together with any dives that it resumed."""
        return self.assess(run, folder)

    def score(self, run: "RecordedRun", folder: Path) -> Assessment:
        """As `assess`, for a caller who needs only the metrics and the verdict."""
        return self.assess(run, folder)

    def refuse_resuming(self, earlier: "Scenario", folder: Path, simulated: bool) -> None:
        """Raise InputError unless a dive of this scenario can add to the map of that one."""
        if self.told_pen is None or earlier.told_pen is None:
            raise InputError(
                f"{folder}: only a pen's mission.survey can be resumed, because other missions "
                "measure their places from where they start"
            )
        if self.told_pen != earlier.told_pen:
            raise InputError(f"{folder}: that run surveyed another pen, or other parts of it")

    def model_files(self) -> list[Path]:
        """The learned models that a run uses."""
        if self.detector.model == "none" or is_plugin(self.detector.model):
            return []
        from aquatwin.perception.detectors.model import find_model

        return [find_model(self.detector.model)]

    def changed(self, changes: Mapping[str, Any], source: object) -> Self:
        """A validated copy. `source` is blamed for mistakes."""
        return validate(type(self), merged(self.model_dump(), changes), source)

    def tunable_gains(self) -> Settings:
        """The `mission.gains` that `tune` starts from. InputError says why there are none."""
        raise InputError(f"{self.name}: kind: a {self.kind} scenario has no gains to tune")

    def build_manual_control(self) -> "ManualControl":
        """What a pilot's sticks do. InputError says why there is nothing to pilot."""
        raise InputError(f"{self.name}: kind: a {self.kind} scenario has no robot to drive")

    def piloting_overrides(self) -> dict[str, Any]:
        """A pilot needs time, and is not held to the bounds that were set for the mission."""
        return {
            "description": f"A piloted dive in the world of {self.name}.",
            "duration_s": max(self.duration_s, PILOTED_DURATION_S),
            "expect": "none" if self.expect else {},
            "expect_abort": None,
        }

    def for_rehearsal(self) -> Self:
        """A variant whose first second calls every kernel that the mission needs."""
        return self

    def site_changes(self, site: Site, path: Path) -> Mapping[str, Any]:
        """The settings that a site file replaces."""
        return {}

    def refuse_simulated_values(self, site: Site | None) -> None:
        """Raise InputError if a field run would steer by what is true only of the twin."""

    def simulated_site(self, vehicle: str | None) -> Mapping[str, Any]:
        """The twin's part of an emulator's site file. `vehicle` names one that was swapped in."""
        return {}

    def emulator_options(self, scheme: str) -> Mapping[str, object]:
        """What an emulator must know of the twin behind it."""
        return {}
