"""A net scenario, and the twin and mission that it makes."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, cast, get_args

import numpy as np

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.controllers.policy import NetPolicy, is_policy
from aquatwin.core.errors import InputError
from aquatwin.core.frames import Pose
from aquatwin.core.pen import Part
from aquatwin.core.protocols import Controller, Estimator, Mission, Twin
from aquatwin.missions.manual import ManualRov
from aquatwin.missions.net.current import Drag
from aquatwin.missions.net.mission import NetMission
from aquatwin.missions.net.plans.pen.schedule import Schedule
from aquatwin.missions.net.rig import Rig
from aquatwin.perception.detectors.classifier import OnnxClassifier
from aquatwin.perception.detectors.model import find_model
from aquatwin.perception.distance import DistanceEstimator
from aquatwin.perception.gradient import GradientEstimator
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.segmentation.segmenter import NetSegmenter
from aquatwin.scenarios.net.refusals import (
    refuse_an_unlikely_vehicle,
    refuse_leaving_the_net,
    refuse_what_a_survey_cannot_do,
)
from aquatwin.scenarios.net.siting import NetFieldSetup
from aquatwin.scenarios.plugins import (
    CheckedController,
    CheckedEstimator,
    build_plugin,
    is_plugin,
    refuse_tuning_own,
)
from aquatwin.scenarios.schema import Assessment, Dive, Scenario
from aquatwin.sim.bodies.body import ORIGIN, Body
from aquatwin.sim.net import Net
from aquatwin.sim.rov.body import rov_body
from aquatwin.sim.rov.twin import SimulatedRov

if TYPE_CHECKING:
    from aquatwin.reporting.recording.recorded_run import RecordedRun

_BY_PART = [f"{x}_{part}" for x in ("coverage", "claimed_coverage") for part in get_args(Part)]


class NetScenario(NetFieldSetup):
    METRICS = (
        "settling_s",
        "standoff_rms_m",
        "standoff_top_rms_m",
        "yaw_rms_deg",
        "drift_m",
        "contacts",
        "nearest_m",
        "sweep_speed_m_s",
        "tether_turns",
        "coverage",
        "claimed_coverage",
        "unseen_m2",
        "corrections",
        "coverage_claim_error",
        *_BY_PART,
        "defect_recall",
        "placed_recall",
        "false_defects",
        "hole_size_error",
        "placement_error_m",
        "frames",
        "holes",
        "defects",
        "candidates",
        "judged_share",
        "smallest_hole_mm",
        "fouling",
    )
    NEEDS: ClassVar[Mapping[str, str]] = {
        "settling_s": "the vehicle to settle at the stand-off",
        "standoff_rms_m": "part of a survey below the top metre",
        "standoff_top_rms_m": "part of a mission.survey in the top metre",
        "drift_m": "a mission that holds station, which a survey does not",
        "sweep_speed_m_s": "a mission.sweep or mission.survey that gets under way",
        "hole_size_error": "a hole that was found and given a size",
        "placement_error_m": "a defect that was found and given a place",
        "tether_turns": "a mission.survey",
        **dict.fromkeys(_BY_PART, "a mission.survey with bottom = true"),
        **dict.fromkeys(
            ("coverage", "claimed_coverage", "coverage_claim_error", "unseen_m2"),
            "a mission.sweep or mission.survey",
        ),
        **dict.fromkeys(("smallest_hole_mm", "fouling"), "some net that could be judged"),
    }

    def build_twin(self, *, window: bool = False) -> Twin:
        refuse_an_unlikely_vehicle(self.name, self.vehicle)
        refuse_leaving_the_net(self.name, self.mission, self.world)
        self.refuse_surveying_a_flat_net()
        return SimulatedRov(
            self.vehicle,
            self.water,
            Net(self.world.net, self.seed),
            self.sensors,
            self.world.start.scattered(self.seed),
            sea=self.sea,
            tether=self.world.tether,
            events=self.events,
            objects=self.world.objects,
            seed=self.seed,
            window=window,
        )

    def camera_in_body(self, tilt_rad: float) -> Pose:
        return ORIGIN.camera(np.array(self.vehicle.camera.position_m), tilt_rad)

    def build_body(self) -> Body:
        return rov_body(self.vehicle)

    def build_mission(self) -> Mission:
        if is_plugin(self.mission.name):
            mission: Mission = self._plugin(self.mission.name, Mission, self.mission.params)
            return mission
        rig = Rig(
            self.told_camera,
            self.told_mesh_m,
            self.build_estimator(),
            self.build_controller(),
            self.vehicle.top_speed_m_s,
            max_sway=self._max_sway,
            segmenter=NetSegmenter(self.detector.segmenter),
            max_tilt_rad=math.radians(self.vehicle.camera.max_tilt_deg),
            drag=self._drag,
        )
        if pen := self.told_pen:
            refuse_what_a_survey_cannot_do(self.name, self.mission, pen, self.vehicle)
        return NetMission(self.told_task, rig, pen)

    def briefing(self) -> str | None:
        if is_plugin(self.mission.name) or (pen := self.told_pen) is None:
            return None
        top_m_s = self._drag.top_sway_m_s(self._max_sway)
        return str(Schedule.of(self.told_task, pen, self.told_camera, self.told_mesh_m, top_m_s))

    @property
    def _max_sway(self) -> float:
        return min(self.mission.gains.sway.limit, 1.0)

    @property
    def _drag(self) -> Drag:
        hull, full_n = self.vehicle.hull, self.vehicle.full_effort[:2]
        return Drag(hull.linear_drag_n_s_m[:2] / full_n, hull.quadratic_drag_n_s2_m2[:2] / full_n)

    def build_manual_control(self) -> ManualRov:
        return ManualRov(self.mission.lights, math.radians(self.vehicle.camera.max_tilt_deg))

    def build_estimator(self) -> Estimator:
        mission = self.mission
        if mission.estimator == "mesh":
            return MeshEstimator(self.told_camera, self.told_mesh_m)
        if mission.estimator == "gradient":
            return GradientEstimator(mission.standoff_m, mission.gradient_setpoint)
        if mission.estimator == "cnn":
            classify = OnnxClassifier(mission.classifier).classify
            return DistanceEstimator(
                classify, mission.standoff_m, mission.distance_law, mission.bracket_good
            )
        own = self._plugin(mission.estimator, Estimator, mission.estimator_params)
        return CheckedEstimator(mission.estimator, own)

    def build_controller(self) -> Controller:
        mission = self.mission
        if mission.controller == "pid":
            return NetFollower(mission.gains)
        if is_policy(mission.controller):
            return NetPolicy(Path(mission.controller))
        own = self._plugin(mission.controller, Controller, mission.controller_params)
        return CheckedController(mission.controller, own, ("surge", "sway", "heave", "yaw"))

    def model_files(self) -> list[Path]:
        files, mission = super().model_files(), self.mission
        if not is_plugin(mission.name) and self.detector.model != (name := self.detector.segmenter):
            files.append(find_model(name))
        if is_policy(mission.controller):
            files.append(Path(mission.controller))
        if mission.estimator == "cnn":
            files.append(find_model(mission.classifier))
        return files

    def assess(self, run: "RecordedRun", folder: Path) -> Assessment:
        return self.assess_with((), run, folder)

    def assess_with(self, earlier: Sequence[Dive], run: "RecordedRun", folder: Path) -> Assessment:
        from aquatwin.scenarios.net.assessment import assess
        from aquatwin.scenarios.net.scoring import NetDive

        return assess([*cast(Sequence[NetDive], earlier), (self, run)], folder)

    def score(self, run: "RecordedRun", folder: Path) -> Assessment:
        from aquatwin.scenarios.net.assessment import assess

        return assess([(self, run)], folder=None)

    def refuse_resuming(self, earlier: Scenario, folder: Path, simulated: bool) -> None:
        super().refuse_resuming(earlier, folder, simulated)
        assert isinstance(earlier, NetScenario)
        if simulated and (self.seed, self.world.net) != (earlier.seed, earlier.world.net):
            raise InputError(f"{folder}: that run had another net; keep its seed and its world.net")

    def tunable_gains(self) -> NetGains:
        refuse_tuning_own(self.name, self.mission.controller)
        refuse_an_unlikely_vehicle(self.name, self.vehicle)
        return self.mission.gains

    def _plugin(self, reference: str, protocol: type, params: Mapping[str, Any]) -> Any:
        offered = {
            "camera": self.told_camera,
            "mesh_m": self.told_mesh_m,
            "standoff_m": self.mission.standoff_m,
        }
        return build_plugin(reference, protocol, params, **offered)
