"""A dive as a person pilots it: out along the wall, a look away, and back over the same net.

In a pen with a bottom, the way back is over that.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import PchipInterpolator

from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.pen import PenLayout
from aquatwin.core.storage.tables import write_table
from aquatwin.missions.inspector.survey.coverage import CoverageGrid
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.sim.pen.moving import MovingPen
from aquatwin.sim.sea import Sea
from aquatwin.sim.water import Water
from aquatwin.workflows.inspect.job import InspectOptions
from aquatwin.workflows.inspect.journal import Journal
from tests.hw_adapters.video.films import film

CAMERA = CameraSettings()
OPTIONS = InspectOptions(mesh_mm=27.5, hfov_deg=CAMERA.hfov_deg)
SPEED_M_S = 0.22
CURRENT_M_S = np.array([0.14, 0.14, 0.0])
LOG_LEAD_S = 41.3  # for which the log has run when the video begins


@dataclass(frozen=True)
class PilotedDive:
    pen: PenLayout
    duration_s: float
    seed: int = 0
    holes: int = 2
    away_s: float = 4.0  # of looking away from the net, at the far end
    compass_bias_deg: float = 2.0
    middle_m: float = 0.0  # of its way along the wall: by default, where the heading passes north
    sea: Sea | None = None  # with none, the pen is a rigid cylinder

    @cached_property
    def net(self):
        """As the current holds it. Its holes lie where the camera passes on the way out."""
        out_s = (self.duration_s - self.away_s) / 2
        holed_s = self.duration_s if self.pen.bottom_m else out_s
        defects = []
        for time_s in holed_s * (np.arange(self.holes) + 0.5) / self.holes:
            along_m, depth_m = self._path["along"](time_s), self._path["depth"](time_s)
            if not NetSettings().clear_of_ropes(np.array([[along_m, depth_m]]), 0.15)[0]:
                along_m += 0.3
            defects.append(DefectSettings(along_m=along_m, depth_m=depth_m, broken_bars=8))
        shape = {"shape": "cylinder", "diameter_m": 2 * self.pen.radius_m}
        if self.sea is not None:
            outline = {"outline": self.pen.shape, "circumference_m": self.pen.circumference_m}
            if self.pen.bottom_m:
                outline["cone_slope_deg"] = self.pen.bottom_slope_deg
            shape = {"shape": "pen", "pen": outline}
        settings = NetSettings(
            **shape, side=self.pen.side, depth_m=self.pen.depth_m, defects=defects
        )
        net = Net(settings, self.seed)
        return net.moved(self._in_the_sea(settings).shape, ()) if self.sea else net

    def _in_the_sea(self, settings):
        return MovingPen(settings, 1025.0, lambda time_s: self.sea.flow(time_s, CURRENT_M_S))

    def _nets(self, times_s):
        """As the waves move it."""
        pen = self.sea and self._in_the_sea(self.net.settings)
        for time_s in times_s:
            if pen:
                pen.advance(time_s)
            yield self.net.moved(pen.shape, ()) if pen else self.net

    @cached_property
    def _path(self):
        rng = np.random.default_rng(self.seed)

        def wander(low, high, every_s):
            """To a new value every few seconds, from long before the video to long after it."""
            steps_s = every_s * rng.uniform(0.6, 1.4, round((self.duration_s + 200) / every_s))
            knots_s = np.cumsum(steps_s) - 2 * LOG_LEAD_S
            return PchipInterpolator(knots_s, rng.uniform(low, high, len(knots_s)))

        out_s = (self.duration_s - self.away_s) / 2
        half_m, dither = SPEED_M_S * out_s / 2, wander(-0.15, 0.15, 4)
        way = [0, out_s, out_s + self.away_s, self.duration_s], [-half_m, half_m, half_m, -half_m]
        yaw = wander(-math.radians(30), math.radians(30), 2.5)
        away = [out_s, out_s + self.away_s / 2, out_s + self.away_s], [0, math.radians(110), 0]
        depth, sunk_m = wander(1.7, 2.3, 3), self.pen.depth_m if self.pen.bottom_m else 0
        descent = self.duration_s * np.array([0.5, 0.75]), [0, sunk_m]
        return {
            "along": lambda time_s: float(self.middle_m + np.interp(time_s, *way) + dither(time_s)),
            "depth": lambda time_s: float(depth(time_s) + np.interp(time_s, *descent)),
            "range": wander(0.6, 1.5, 5),
            "yaw": lambda time_s: yaw(time_s) + np.interp(time_s, *away),
            "roll": wander(-0.1, 0.1, 3),
            "pitch": wander(-0.07, 0.07, 3),
            "tilt": wander(-0.2, 0.2, 8),
        }

    def angles_rad(self, time_s):
        """The vehicle's roll, pitch and heading, and the camera's tilt."""
        now = {name: float(path(time_s)) for name, path in self._path.items()}
        north, east, _ = self.net.normal(now["along"], min(now["depth"], self.pen.depth_m))
        normal = self._rounded(self.net.normal, time_s)
        if self.pen.bottom_m:
            now["tilt"] -= math.atan2(normal[2], normal[:2] @ (north, east))
        return now["roll"], now["pitch"], math.atan2(east, north) + now["yaw"], now["tilt"]

    def _rounded(self, field, time_s):
        """A pilot rounds the wall's foot in a curve."""
        spread_m = np.linspace(-0.7, 0.7, 99) if self.pen.bottom_m else np.zeros(1)
        along_m, depth_m = self._path["along"](time_s), self._path["depth"](time_s)
        return field(along_m, depth_m + spread_m).mean(axis=0)

    def camera(self, time_s):
        point_m, normal = (self._rounded(x, time_s) for x in (self.net.point, self.net.normal))
        position_m = point_m - self._path["range"](time_s) * normal
        *angles_rad, tilt_rad = self.angles_rad(time_s)
        return Pose(position_m, rotation_from_euler(*angles_rad)).camera(np.zeros(3), tilt_rad)

    def frames(self, fps):
        renderer, times_s = Renderer(CAMERA, self.seed), np.arange(0, self.duration_s, 1 / fps)
        for time_s, net in zip(times_s, self._nets(times_s), strict=True):
            scene = Scene(Water(turbidity_ntu=1.0), net)
            pose, later = self.camera(time_s), self.camera(time_s + 0.01)
            turn = later.rotation @ pose.rotation.T
            velocity_m_s = (later.position_m - pose.position_m) / 0.01
            turn_rad_s = np.array([turn[2, 1], turn[0, 2], turn[1, 0]]) / 0.01
            yield renderer.render(scene, View(pose, velocity_m_s, turn_rad_s, time_s=time_s))

    def write_videos(self, folder, fps=5, parts=2):
        """Split as a camera splits a long recording."""
        frames = list(self.frames(fps))
        each = math.ceil(len(frames) / parts)
        return [
            film(folder / f"part{part + 1}.mp4", frames[part * each : (part + 1) * each], fps)
            for part in range(parts)
        ]

    def log_rows(self, rate_hz=4.0):
        """Log time, depth, heading, roll, pitch and tilt, from a biased and noisy compass."""
        rng = np.random.default_rng(self.seed)
        for log_s in np.arange(0, self.duration_s + 2 * LOG_LEAD_S, 1 / rate_hz):
            time_s = log_s - LOG_LEAD_S
            roll, pitch, heading, tilt = np.degrees(self.angles_rad(time_s))
            deviation = math.sin(math.radians(heading) + self.seed)
            heading += self.compass_bias_deg + deviation + rng.normal(0, 0.5)
            depth_m = self.camera(time_s).position_m[2] + rng.normal(0, 0.01)
            yield log_s, depth_m, heading % 360, roll, pitch, tilt

    def write_log(self, path, rows=None, columns=6):
        names = "time_s", "depth_m", "heading_deg", "roll_deg", "pitch_deg", "camera_tilt_deg"
        write_table(path, names[:columns], (row[:columns] for row in rows or self.log_rows()))
        return path

    def true_coverage(self, results):
        """Where the pixels that an inspection judged really lay."""
        with Journal(results) as journal:
            views, videos = [frame.findings[0] for frame in journal.frames()], journal.videos()
        geometries = [geometry for video in videos for geometry in video.geometries]
        times_s = [
            n * videos[0].duration_s + t.time_s for n, f in enumerate(videos) for t in f.geometries
        ]
        grid = CoverageGrid.of_pen(self.pen)
        for view, geometry, time_s, net in zip(
            views, geometries, times_s, self._nets(times_s), strict=True
        ):
            if view.hindrance is None:
                footprint, *spots = (self._places(net, time_s, o) for o in geometry.outlines)
                grid.add(
                    NetView(
                        0.0, True, 0.0, footprint=footprint, blind_spots=tuple(filter(None, spots))
                    )
                )
        return grid

    def _places(self, net, time_s, pixels):
        if not len(pixels):
            return ()
        camera = self.camera(time_s)
        rays = CAMERA.model.rays(np.array(pixels)) @ camera.rotation.T
        along_m, depth_m, reach = net.shape.intersect(camera.position_m, rays)
        along_m = self.middle_m + self.pen.offset_m(along_m, self.middle_m)
        met = np.isfinite(reach)
        return tuple(map(NetPlace, along_m[met], depth_m[met]))
