"""The fish that visit the culvert, and the way that each one swims.

Places are in the camera's frame (right, down, ahead). All figures are assumed.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.core.passages import ANY_FISH, SMALL_FISH, Direction
from aquatwin.sim.fishway.settings import CulvertSettings, FishwayWorld
from aquatwin.sim.solids import Solid
from aquatwin.sim.wildlife import SPECIES, Fish, Species, Stroke
from aquatwin.sim.wildlife.animals import ANIMALS, Animal, AnimalName
from aquatwin.sim.wildlife.species import EEL, wild_species

GROWN = (0.75, 1.05)  # an adult's length, as a share of the species' full one
FRY_LENGTH_M = (0.06, 0.08)
SPEED_M_S = (0.35, 0.9)  # over the ground
DASH_S = (0.3, 0.7)  # across the view, in mid-channel
GIANT_VIEWS = (0.85, 1.3)  # a giant's length, in widths of the view
DARTS, DART_S = 7, (0.35, 0.8)  # of a zigzag
BURST_S = 20.0  # from one burst to the next
HOVER_S = (1.5, 4.0)
TURN_S = 0.5  # for each half of a turn
TAIL_BEAT_HZ = 2.5
WALL_CLEARANCE_M = 0.07
QUIET_S = 2.0  # no fish is in view for this long at each end of a run
ANIMAL_SHARES = (0.6, 0.2, 0.2)  # turtles, snakes and otters
_SIDE_ON_RAD = math.pi / 2


class Waypoint(NamedTuple):
    time_s: float
    progress_m: float  # upstream of the camera's axis
    turn_rad: float  # 0 faces upstream


@dataclass(frozen=True)
class Visit:
    species: Species | AnimalName
    length_m: float
    looks: int  # the seed of its markings
    path: PchipInterpolator  # from time to right, down, ahead and yaw
    direction: Direction | None  # None: it turns back

    @property
    def true_name(self) -> str:
        if isinstance(self.species, str):
            return self.species
        return SMALL_FISH if self.length_m <= FRY_LENGTH_M[1] else self.species.name

    def is_present(self, time_s: float) -> bool:
        return bool(self.path.x[0] <= time_s <= self.path.x[-1])

    def solid(self, camera: Pose, time_s: float, view_rad: float = 0.0) -> Solid:
        """The fish before a level camera that faces north, its back turned `view_rad` to it."""
        place, rate = self.path(time_s), self.path(time_s, 1)
        climb_rad = -math.atan2(rate[1], abs(rate[0]) + SPEED_M_S[0])
        attitude = rotation_from_euler(0, view_rad, 0) @ rotation_from_euler(0, climb_rad, place[3])
        pose = Pose(camera.to_world(place[:3]), attitude)
        beat_rad = math.tau * TAIL_BEAT_HZ * time_s + self.looks
        stroke = Stroke(beat_rad, effort=0.8, bend=float(np.clip(0.4 * rate[3], -1.5, 1.5)))
        return self._body.solid(pose, self.length_m, stroke, camera.rotation @ rate[:3])

    @cached_property
    def _body(self) -> Fish | Animal:
        kind, rng = self.species, np.random.default_rng(self.looks)
        return Animal(kind, rng) if isinstance(kind, str) else Fish(kind, rng)


@dataclass(frozen=True)
class Traffic:
    world: FishwayWorld
    half_view: float  # half the picture's width, for each metre of range
    current_m_s: float
    rng: np.random.Generator
    rarities: np.random.Generator  # apart, so that adding odd arrivals leaves the others' draws

    def visits(self, duration_s: float) -> list[Visit]:
        """Every fish of a run. Each comes and goes within it."""
        wanted = round(self.world.traffic.fish_per_min * duration_s / 60)
        visits: list[Visit] = []
        while len(visits) < wanted:
            turn = (len(visits) + self.rng.random()) / wanted
            turn -= self.world.traffic.bunching * (turn % (BURST_S / duration_s))
            if not (arrival := list(self._arrival(turn, duration_s))):
                break
            visits += arrival
        return visits

    def animals(self, duration_s: float) -> Iterator[Visit]:
        """Those that are no fish. They swim as fish do, and make no passage."""
        rng = self.rng
        for _ in range(round(self.world.traffic.animals_per_min * duration_s / 60)):
            name = list(ANIMALS)[rng.choice(len(ANIMALS), p=ANIMAL_SHARES)]
            length_m = rng.uniform(*ANIMALS[name].length_m)
            route = self._route(self._hidden_m(length_m), rng.choice(["ascend", "descend"]))
            path = self._path(route, rng.uniform(0, duration_s), rng.random())
            yield Visit(name, length_m, int(rng.integers(2**31)), path, None)

    def _arrival(self, turn: float, duration_s: float) -> Iterator[Visit]:
        """A lone fish or a school, that share of the way through the run, if there is time."""
        rng, traffic = self.rng, self.world.traffic
        species = self._rare_species() or SPECIES[rng.choice(traffic.species)]
        small = rng.random() < traffic.small_share
        schooling = rng.random() < traffic.school_share
        count = int(rng.integers(2, traffic.largest_school + 1)) if schooling else 1
        shortest_m, longest_m = FRY_LENGTH_M if small else np.multiply(GROWN, species.length_m)
        lengths_m = rng.uniform(shortest_m, longest_m, count)
        if self.rarities.random() < traffic.giant_share:
            count, lengths_m = 1, self._view_m * rng.uniform(*GIANT_VIEWS, 1)
        habits = traffic.habits.model_dump()
        habit = rng.choice(list(habits), p=np.divide(list(habits.values()), sum(habits.values())))
        route = self._route(self._hidden_m(lengths_m.max()), habit)
        lags_s = np.cumsum(rng.uniform(0.2, traffic.school_lag_s, count))
        spare_s = duration_s - 2 * QUIET_S - route[-1].time_s - lags_s[-1]
        if spare_s < 0:
            return
        # The members of a school keep clear of each other, each at its own level.
        levels = (rng.permutation(count) + rng.random()) / count
        for length_m, lag_s, level in zip(lengths_m, lags_s, levels, strict=True):
            path = self._path(route, QUIET_S + turn * spare_s + lag_s, level, habit == "zigzag")
            looks = int(rng.integers(2**31))
            yield Visit(species, length_m, looks, path, _direction(route))

    def _rare_species(self) -> Species | None:
        if self.rarities.random() < self.world.traffic.eel_share:
            return EEL
        if self.rarities.random() < self.world.traffic.wild_share:
            return wild_species(self.rarities, ANY_FISH)
        return None

    @property
    def _view_m(self) -> float:
        """The width of the view in mid-channel."""
        return self.half_view * (self.world.culvert.window_m + self.world.culvert.far_wall_m)

    def _hidden_m(self, length_m: float) -> float:
        """How far to one side a swimmer is out of view."""
        return self.half_view * self.world.culvert.far_wall_m + 0.7 * length_m

    def _route(self, hidden_m: float, habit: str) -> list[Waypoint]:
        """A way through the view, from and to `hidden_m` to one side."""
        rng = self.rng
        speed_m_s = rng.uniform(*SPEED_M_S)
        across_s = 2 * hidden_m / speed_m_s
        stop_m = rng.uniform(-0.8, 0.8) * self.half_view * self.world.culvert.window_m
        in_s, on_s = (hidden_m + stop_m) / speed_m_s, (hidden_m - stop_m) / speed_m_s
        start = Waypoint(0, -hidden_m, 0)
        match habit:
            case "ascend":
                return [start, Waypoint(across_s, hidden_m, 0)]
            case "descend":
                return [
                    Waypoint(0, hidden_m, math.pi),
                    Waypoint(0.7 * across_s, -hidden_m, math.pi),
                ]
            case "drift":
                drift_s = 2 * hidden_m / max(self.current_m_s * rng.uniform(0.6, 1), 0.1)
                return [Waypoint(0, hidden_m, 0), Waypoint(drift_s, -hidden_m, 0)]
            case "dash":
                dash_s = rng.uniform(*DASH_S) * 2 * hidden_m / self._view_m
                end_m, turn_rad = (hidden_m, 0.0) if rng.random() < 0.7 else (-hidden_m, math.pi)
                return [Waypoint(0, -end_m, turn_rad), Waypoint(dash_s, end_m, turn_rad)]
            case "zigzag":
                times_s = np.cumsum(rng.uniform(*DART_S, DARTS))
                places_m = np.linspace(-hidden_m, hidden_m, DARTS + 1)[1:]
                places_m[:-1] += self._view_m * rng.uniform(-0.15, 0.15, DARTS - 1)
                return [start, *map(Waypoint, times_s, places_m, rng.normal(0, 0.4, DARTS))]
            case "hover":
                leaves_s = in_s + rng.uniform(*HOVER_S)
                held = [Waypoint(in_s, stop_m, 0), Waypoint(leaves_s, stop_m - 0.04, 0)]
                return [start, *held, Waypoint(leaves_s + on_s, hidden_m, 0)]
        about_rad = rng.choice([-1, 1]) * math.pi
        return [
            start,
            Waypoint(in_s, stop_m - 0.08, 0),
            Waypoint(in_s + TURN_S, stop_m, about_rad / 2),
            Waypoint(in_s + 2 * TURN_S, stop_m - 0.12, about_rad),
            Waypoint(2 * (in_s + TURN_S), -hidden_m, about_rad),
        ]

    def _path(
        self, route: list[Waypoint], start_s: float, level: float, darting: bool = False
    ) -> PchipInterpolator:
        """The route, in a lane of this fish's own that it wanders about in."""
        culvert = self.world.culvert
        times_s, progress_m, turn_rad = np.array(route).T
        knots_s = np.linspace(0, times_s[-1], DARTS + 1 if darting else 3 + int(times_s[-1] / 1.5))
        low, high = swimming_room_m(culvert)
        lane_m = low + (high - low) * (level, self.rng.random())
        steps_m = self.rng.normal(0, (0.14 if darting else 0.04, 0.03), (len(knots_s), 2))
        lanes_m = (lane_m + np.cumsum(steps_m, axis=0)).clip(low, high)
        fine_s = np.linspace(0, times_s[-1], 8 * len(knots_s))
        along = PchipInterpolator(times_s, np.column_stack([progress_m, turn_rad]))(fine_s)
        sign = upstream_sign(culvert)
        lane = PchipInterpolator(knots_s, lanes_m)(fine_s)
        columns = [sign * along[:, 0], lane, sign * _SIDE_ON_RAD + along[:, 1]]
        return PchipInterpolator(start_s + fine_s, np.column_stack(columns))


def upstream_sign(culvert: CulvertSettings) -> int:
    return 1 if culvert.upstream == "right" else -1


def swimming_room_m(culvert: CulvertSettings) -> tuple[Floats, Floats]:
    """The least and greatest (down, ahead) of a fish's backbone."""
    reach_m = culvert.height_m / 2 - 1.5 * WALL_CLEARANCE_M
    near_m, far_m = culvert.window_m + WALL_CLEARANCE_M, culvert.far_wall_m - WALL_CLEARANCE_M
    return np.array([-reach_m, near_m]), np.array([reach_m, far_m])


def _direction(route: list[Waypoint]) -> Direction | None:
    if route[0].progress_m == route[-1].progress_m:
        return None
    return "upstream" if route[-1].progress_m > 0 else "downstream"
