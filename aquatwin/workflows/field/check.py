"""The pre-dive test. Only a robot that passes it gets a site file."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Observation
from aquatwin.core.settings import validate
from aquatwin.core.storage.files import write_text
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.link import readings_of
from aquatwin.hw_adapters.safety.limits import breach
from aquatwin.hw_adapters.safety.robot import SafeRobot, fitted
from aquatwin.hw_adapters.schemes import DEVICES, make_link
from aquatwin.hw_adapters.site import SITE_FILE, GradientSample, NetSite, Site
from aquatwin.hw_adapters.video.camera_file import load_camera
from aquatwin.missions.net.navigator import MAX_SENSOR_AGE_S, Navigator
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.reporting.blocks import Banner, Block, Picture, Pictures
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import Expectation, Summary, expectations_table
from aquatwin.scenarios.net.siting import named_for_a_site
from aquatwin.scenarios.printing import commented_toml
from aquatwin.sim.rov.vehicle import PRESETS, load_vehicle
from aquatwin.workflows.field.pulses import PULSES, PulseTest
from aquatwin.workflows.result import Result, publish

LISTEN_S = 3.0
FRAMES_MEASURED = 5
RANGE_TOLERANCE = 0.15  # a pole held by hand is no better, and a wrong mesh size is far worse
MAX_WIDTH_PX = 960  # larger frames could not be analysed ten times a second on a laptop


@dataclass(frozen=True)
class NetAnswers:
    """What the operator knows of the net."""

    mesh_mm: float
    range_m: float  # from the camera to the net, measured by other means
    blind_limit_m: float
    vehicle: str | None = None


@dataclass(frozen=True)
class LensOptions:
    """A calibration file or a field of view. With neither, the robot's own calibration is used."""

    camera_file: Path | None = None
    hfov_deg: float | None = None


class PreDive:
    """Gathers the measurements, each with its bounds, and the advice for those that miss."""

    def __init__(self, url: str) -> None:
        self.address = Address.parse(url)
        self._link = make_link(self.address)
        self.is_rov = self._link.takes is RovCommand
        self._metrics: dict[str, float] = {}
        self._expectations: list[Expectation] = []
        self._advice: list[str] = []

    def run(
        self,
        limits: Site,
        lens: LensOptions,
        net: NetAnswers | None,
        out: Path | None,
        *,
        arm: bool,
    ) -> Result[Summary]:
        started_s = time.perf_counter()
        if arm:
            self.address.require_live_video()
        net_site = self._net_site(net) if net else None
        camera = load_camera(lens.camera_file) if lens.camera_file else None
        heard = self._listen(limits)
        if (frame := heard[-1].image) is not None:
            camera = self._camera(camera, lens, frame.value)
            heard = [fitted(observation, camera) for observation in heard]
        frames = [observation.image.value for observation in heard if observation.image]
        if net and net_site:
            if camera is None or not frames:
                raise InputError(f"{self.address}: net work needs video; add ,video=URL")
            net_site = self._confirm_range(net_site, net.range_m, camera, frames)
        emulator = self.address.shown if self.address.is_loopback else None
        site = limits.model_copy(update={"camera": camera, "net": net_site, "emulator": emulator})
        folder = new_results_folder(out, "check")
        if arm and not self._advice:
            self._confirm_signs(site, heard)
        return self._report(site, frames, folder, time.perf_counter() - started_s, pulsed=arm)

    def _expect(self, metric: str, value: float, advice: str, **bounds: float) -> None:
        self._metrics[metric] = value
        self._expectations.append(Expectation.check(metric, self._metrics, **bounds))
        if self._expectations[-1].status == "missed":
            self._advice.append(advice)

    def _net_site(self, net: NetAnswers) -> NetSite:
        device = DEVICES.get(self.address.scheme)
        if (vehicle := net.vehicle or (device.vehicle if device else None)) is None:
            raise InputError(f"--vehicle: name the vehicle's file, or one of {', '.join(PRESETS)}")
        load_vehicle(vehicle)
        vehicle = named_for_a_site(vehicle)
        table = {"mesh_mm": net.mesh_mm, "blind_limit_m": net.blind_limit_m, "vehicle": vehicle}
        return validate(NetSite, table, "check")

    def _listen(self, limits: Site) -> list[Observation]:
        with SafeRobot(self._link) as robot:
            heard = [robot.observe()]
            while heard[-1].time_s < LISTEN_S:
                heard.append(robot.observe())
        for name, reading in readings_of(heard[-1]).items():
            if isinstance(reading.value, float):
                self._metrics[name] = reading.value
        for name in self._link.vital:
            age_s = max(seen.time_s - readings_of(seen)[name].time_s for seen in heard)
            advice = f"Readings of {name} were up to {age_s:.1f} s old: the link is too slow."
            self._expect(
                f"{name.removesuffix('_m')}_age_s", age_s, advice, at_most=MAX_SENSOR_AGE_S
            )
        past = breach(heard[-1], limits)
        self._expect("limits_broken", int(bool(past)), f"It is past a limit ({past}).", at_most=0)
        return heard

    def _camera(
        self, calibrated: CameraModel | None, lens: LensOptions, frame: Image
    ) -> CameraModel:
        height, width = frame.shape[:2]
        if calibrated is None and lens.hfov_deg is not None:
            calibrated = CameraModel.from_hfov(width, height, math.radians(lens.hfov_deg))
        if (camera := calibrated or self._link.state().camera) is None:
            raise InputError(
                "the camera is unknown: give --camera FILE from `aquatwin calibrate`, "
                "or its field of view under water as --hfov-deg"
            )
        scale = min(width, MAX_WIDTH_PX) / camera.width
        return camera.resized(round(camera.width * scale), round(camera.height * scale))

    def _confirm_range(
        self, net: NetSite, range_m: float, camera: CameraModel, frames: list[Image]
    ) -> NetSite:
        images = frames[-FRAMES_MEASURED:]
        estimator = MeshEstimator(camera, net.mesh_mm / 1000)
        ranges_m = [pose.range_m for image in images if (pose := estimator.estimate(image))]
        advice = "No mesh could be read: bring the camera nearer to the net."
        if seen_m := median(ranges_m) if ranges_m else None:
            advice = (
                f"The net looks {seen_m:.2f} m away, not {range_m:g} m, as if its bars were "
                f"{net.mesh_mm * range_m / seen_m:.0f} mm long. Mesh size is knot to knot, half of "
                "the stretched mesh, and the camera's field of view is that under water."
            )
        least_m, most_m = range_m * (1 - RANGE_TOLERANCE), range_m * (1 + RANGE_TOLERANCE)
        self._expect("range_m", seen_m or math.nan, advice, at_least=least_m, at_most=most_m)
        if not seen_m:
            return net
        gradient = median(special_mean_gradient(image).mean for image in images)
        sample = GradientSample(range_m=round(seen_m, 2), value=round(gradient, 1))
        return net.model_copy(update={"gradient": sample})

    def _confirm_signs(self, site: Site, heard: list[Observation]) -> None:
        link = make_link(self.address)
        navigator = _warm_navigator(site, heard)
        with SafeRobot(link, site, arm=True, camera=site.camera) as robot:
            test = PulseTest(robot, navigator)
            for pulse in PULSES[link.takes]:
                axis, sign, taken_s = test.response(pulse)
                trouble = "went the wrong way" if sign < 0 else "showed no clear movement"
                self._metrics[f"{axis}_response_s"] = taken_s
                self._expect(f"{axis}_sign", sign, f"The {axis} pulse {trouble}.", at_least=1)
                if self._advice:
                    return

    def _report(
        self, site: Site, frames: list[Image], folder: Path, wall_s: float, *, pulsed: bool
    ) -> Result[Summary]:
        summary = Summary(
            command="check",
            metrics=self._metrics,
            expectations=tuple(self._expectations),
            wall_time_s=wall_s,
        )
        banner = Banner("bad", "Not ready to dive", " ".join(self._advice))
        if summary.passed:
            write_text(folder / SITE_FILE, commented_toml(site))
            use = f"Run with --site {folder / SITE_FILE}"
            banner = Banner("good", "Ready to dive", use)
            if not pulsed:
                banner = Banner("warning", "Ready, but only --arm tests the axes' signs", use)
        blocks: list[Block] = [expectations_table(summary)]
        if frames:
            blocks.append(Pictures([Picture.of(frames[-1], "The camera's view", "")]))
        return publish(folder, summary, Page("Pre-dive check", self.address.shown, banner, blocks))


def _warm_navigator(site: Site, heard: list[Observation]) -> Navigator | None:
    """Its kernels are compiled here, on frames already seen, and not while the vehicle is armed."""
    if site.net is None or (camera := site.camera) is None:
        return None
    mesh_m = site.net.mesh_mm / 1000
    estimator = MeshEstimator(camera, mesh_m)
    rehearsal = Navigator(estimator, camera, mesh_m)
    for observation in heard[-FRAMES_MEASURED:]:
        rehearsal.update(observation)
    return Navigator(estimator, camera, mesh_m)
