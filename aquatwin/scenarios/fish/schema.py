"""A fish scenario, and the twin and mission that it makes."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from aquatwin.controllers.fish.arm import CAMERA_M
from aquatwin.controllers.fish.depth import DEPTH_CONTROLLERS
from aquatwin.controllers.fish.onboard import Onboard
from aquatwin.controllers.policy import FISH_DEPTH, Policy, is_policy
from aquatwin.core.camera import CameraModel
from aquatwin.core.fish import FishCommand
from aquatwin.core.frames import Pose
from aquatwin.core.protocols import Controller, Mission, Twin
from aquatwin.hw_adapters.site import Site
from aquatwin.missions.fish.habitat import HabitatMission
from aquatwin.missions.fish.logged_dive import LoggedDiveMission
from aquatwin.missions.fish.pilot import FishGains, Pilot
from aquatwin.missions.fish.route import RouteMission
from aquatwin.missions.fish.sample import SampleMission
from aquatwin.missions.fish.species import BUILTIN_TABLE, read_species
from aquatwin.missions.fish.survey import SurveyMission
from aquatwin.missions.manual import ManualFish
from aquatwin.scenarios.fish.settings import DEPTH_ROOM_M, FishSetup
from aquatwin.scenarios.plugins import CheckedController, build_plugin, refuse_tuning_own
from aquatwin.scenarios.schema import Assessment
from aquatwin.sim.bodies.body import ORIGIN, Body
from aquatwin.sim.fish.body import fish_body
from aquatwin.sim.fish.pond import Pond
from aquatwin.sim.fish.twin import SimulatedFish

if TYPE_CHECKING:
    from aquatwin.reporting.recording.recorded_run import RecordedRun


class FishScenario(FishSetup):
    COMMAND = FishCommand
    METRICS = (
        "depth_error_max_m",
        "depth_settling_s",
        "depth_overshoot_m",
        "depth_recovery_s",
        "reversals_per_min",
        "speed_m_s",
        "speed_error_max_m_s",
        "heading_error_max_deg",
        "rest_speed_m_s",
        "deepest_m",
        "final_depth_m",
        "surfacing_s",
        "contacts",
        "groundings",
        "upstream_m",
        "samples",
        "temperature_error_max_c",
        "thermocline_m",
        "thermocline_error_m",
        "alarms",
        "plume_alarms",
        "false_alarms",
        "species_right",
        "depth_band_share",
        "sample_retrieved",
    )
    NEEDS: ClassVar[Mapping[str, str]] = {
        "depth_settling_s": "the fish to settle at each wanted depth before the next change",
        "depth_recovery_s": "a push, a load or a change of speed, from which the fish recovers",
        "reversals_per_min": "a depth that is held for longer than scoring.settling_s",
        "speed_error_max_m_s": "a leg with a wanted speed",
        "heading_error_max_deg": "a leg with a wanted speed and heading",
        "rest_speed_m_s": "a hover that lasts longer than scoring.turning_s",
        "surfacing_s": "an event, after which the fish gives up and surfaces",
        "upstream_m": "a water.current_m_s",
        "species_right": "the mission to name a species",
        "depth_band_share": "the mission to name a species, and go on to the state 'measuring'",
        "sample_retrieved": "a world.pond.sample",
        **dict.fromkeys(("depth_error_max_m", "depth_overshoot_m"), "a wanted depth"),
        **dict.fromkeys(("thermocline_m", "thermocline_error_m"), "a thermocline to be found"),
        **dict.fromkeys(
            ("samples", "temperature_error_max_c", "alarms", "plume_alarms", "false_alarms"),
            "samples of the water",
        ),
    }

    @property
    def must_finish(self) -> bool:
        return self.mission.name in ("survey", "habitat", "sample", "dive")

    @property
    def told_camera(self) -> CameraModel | None:
        return self.sensors.camera.model if self.sensors.camera.enabled else None

    def build_twin(self, *, window: bool = False) -> Twin:
        return SimulatedFish(
            self.vehicle,
            Pond(self.world.pond, self.water, self.seed, self.world.objects, self.world.net),
            self.sensors,
            self.world.start,
            Onboard(self.mission.gains.depth, self.mission.max_depth_m),
            events=self.events,
            seed=self.seed,
            window=window,
        )

    def camera_in_body(self, tilt_rad: float) -> Pose:
        lens_m = CAMERA_M + self.vehicle.hull.head_shift_m
        return ORIGIN.camera(lens_m, math.radians(self.sensors.camera.tilt_deg))

    def build_body(self) -> Body:
        return fish_body(self.vehicle)

    def build_mission(self) -> Mission:
        mission, camera = self.mission, self.sensors.camera
        gains = mission.gains
        if is_policy(mission.controller):  # it has learned the seals' friction for itself
            unaided = gains.depth.model_copy(update={"friction": 0.0})
            gains = gains.model_copy(update={"depth": unaided})
        pilot = Pilot(gains, mission.stroke, self.build_controller())
        limit_m = mission.max_depth_m
        match mission.name:
            case "route":
                return RouteMission(mission.route, pilot, limit_m)
            case "survey":
                return SurveyMission(mission.survey, mission.limits, pilot, limit_m)
            case "dive":
                return LoggedDiveMission(mission.dive, mission.limits, pilot, limit_m)
            case "habitat":
                table = read_species(Path(mission.habitat.species_table or BUILTIN_TABLE))
                return HabitatMission(mission.habitat, table, pilot, limit_m)
            case "sample":
                tilt_rad = math.radians(camera.tilt_deg)
                return SampleMission(mission.sample, camera.model, tilt_rad, pilot, limit_m)
        own: Mission = build_plugin(
            mission.name, Mission, mission.params, pilot=pilot, max_depth_m=limit_m
        )
        return own

    def build_manual_control(self) -> ManualFish:
        return ManualFish(self.mission.stroke, self.mission.max_depth_m - DEPTH_ROOM_M)

    def piloting_overrides(self) -> dict[str, Any]:
        """The radio's usual delay would put the picture 0.4 s behind the keys."""
        changes = super().piloting_overrides() | {"sensors.camera.enabled": True}
        if "delay_s" not in self.sensors.link.model_fields_set:
            changes["sensors.link.delay_s"] = 0.0
        return changes

    def build_controller(self) -> Controller | None:
        """The depth controller that runs at this end of the link, if one does."""
        name = self.mission.controller
        if name == "onboard":
            return None
        if name in DEPTH_CONTROLLERS:
            return DEPTH_CONTROLLERS[name](self.mission.gains.depth)
        if is_policy(name):
            return Policy(Path(name), FISH_DEPTH)
        own = build_plugin(name, Controller, self.mission.controller_params)
        return CheckedController(name, own, ("flow",))

    def model_files(self) -> list[Path]:
        files = super().model_files()
        if is_policy(self.mission.controller):
            files.append(Path(self.mission.controller))
        return files

    def assess(self, run: "RecordedRun", folder: Path) -> Assessment:
        from aquatwin.reporting.fish.report import write_fish_report
        from aquatwin.scenarios.fish.scoring import score

        report = write_fish_report(run, folder)
        return Assessment(score(self, run), report.blocks, report.banner)

    def score(self, run: "RecordedRun", folder: Path) -> Assessment:
        from aquatwin.scenarios.fish.scoring import score

        return Assessment(score(self, run))

    def tunable_gains(self) -> FishGains:
        refuse_tuning_own(self.name, self.mission.controller)
        return self.mission.gains

    def site_changes(self, site: Site, path: Path) -> Mapping[str, Any]:
        limit = {"mission": {"max_depth_m": min(self.mission.max_depth_m, site.max_depth_m)}}
        if (camera := site.camera) is None:
            return limit
        lens = camera.model_dump(include={"width", "height", "distortion"})
        return limit | {"sensors": {"camera": lens | {"hfov_deg": math.degrees(camera.hfov_rad)}}}

    def simulated_site(self, vehicle: str | None) -> Mapping[str, Any]:
        return {"max_depth_m": self.mission.max_depth_m}

    def emulator_options(self, scheme: str) -> Mapping[str, object]:
        return {"camera": self.sensors.camera.enabled}
