"""The scenes that a net segmenter learns from."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.core.segmentation import STRIDE_PX
from aquatwin.sim.camera import CameraSettings, Renderer, Scene
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.water import Water
from aquatwin.workflows.dataset.conditions import (
    LabelledFrame,
    half_view_of,
    log_uniform,
    new_seed,
    one_of,
    random_camera,
    random_view,
    random_water,
)
from aquatwin.workflows.dataset.harsh import surroundings
from aquatwin.workflows.dataset.harsh.kinds import KINDS, Kind
from aquatwin.workflows.dataset.harsh.labelling import labelled
from aquatwin.workflows.dataset.harsh.nets import random_damage, random_netting
from aquatwin.workflows.dataset.harsh.recording import recorded

FRAMES_PER_SCENE = 3
MIN_CLARITY = 0.22  # in the middle of the picture
AT_THE_EDGE = 0.12  # the share of flat nets whose own edge is in view
AT_THE_RIM = 0.65  # the share of views of a wide tear that look at its rim
ADRIFT = 0.4  # the share of plastic that is in front of everything else
REFERENCE_WIDTH_PX = 640


@dataclass(frozen=True)
class HarshNets:
    water: Water
    camera: CameraSettings
    backgrounds: tuple[Path, ...] = ()  # photographs without a net, to show behind it or alone
    classes = ("hole", "plastic")

    def scene(self, rng: np.random.Generator) -> list[LabelledFrame]:
        weights = np.array([kind.weight for kind in KINDS.values()])
        name = str(rng.choice(list(KINDS), p=weights / weights.sum()))
        kind, camera = KINDS[name], self._camera(rng)
        pitch_px = log_uniform(rng, *kind.pitch_px) * camera.width / REFERENCE_WIDTH_PX
        range_m = log_uniform(rng, 0.4, 2)
        half_view_m = range_m * half_view_of(camera)
        middle_m = np.array([rng.uniform(3, 6) * range_m, rng.uniform(1, 5) + 3 * half_view_m[0]])
        netting = random_netting(kind, range_m * pitch_px / camera.model.fx, range_m, rng)
        damage = random_damage(kind, netting, middle_m, half_view_m, rng)
        if netting.shape == "flat" and kind.wide_tear < 1 and rng.random() < AT_THE_EDGE:
            netting = _ending_near(netting, middle_m + half_view_m * rng.uniform(0.2, 1), rng)
        on_net = (
            x for x in damage if x.along_m < netting.width_m / 2 and x.depth_m < netting.depth_m
        )
        net = Net(netting.model_copy(update={"defects": tuple(on_net)}), new_seed(rng))
        renderer, frames = Renderer(camera, new_seed(rng)), []
        for _ in range(FRAMES_PER_SCENE):
            target_m = middle_m
            if kind.wide_tear == 1 and net.defects and rng.random() < AT_THE_RIM:
                target_m = rng.choice(net.defects[0].outline_m)
            target_m = target_m + rng.normal(0, 0.3, 2) * half_view_m
            reach_m = range_m * log_uniform(rng, 0.85, 1.15)
            pose = _looking_at(net, target_m, reach_m, rng.uniform(*kind.tilt_deg), rng)
            water = self._water(kind, reach_m, rng)
            view = random_view(pose, water, reach_m * log_uniform(rng, 0.02, 0.3), rng)
            stage = surroundings.Stage(view, half_view_of(camera), reach_m, water, net)
            frames.append(self._frame(name, stage, renderer, rng))
        return frames

    def _frame(
        self, name: str, stage: surroundings.Stage, renderer: Renderer, rng: np.random.Generator
    ) -> LabelledFrame:
        kind, size_px = KINDS[name], (renderer.settings.width, renderer.settings.height)
        net = stage.net if kind.has_net else None
        if net and rng.random() < ADRIFT:
            net = net.moved(net.shape, [surroundings.nearer(x, stage, rng) for x in net.plastic])
        stage = stage._replace(net=net)
        photograph = surroundings.photograph(self.backgrounds, size_px, rng)
        alone = photograph is not None and not net and rng.random() < 0.65
        solids = []
        if not alone:
            solids += surroundings.props(stage, round(rng.uniform(*kind.props)), rng)
            solids += [
                replace(solid, label=None)
                for solid in surroundings.beyond(stage, kind.wide_tear == 1, rng)
            ]
            solids += surroundings.rubble(stage, rng) if not net and rng.random() < 0.6 else []
        scenery = photograph if rng.random() < 0.3 else None
        backdrop = surroundings.backdrop(size_px, rng.random() < kind.backlit, scenery, rng)
        image, truth = renderer.render_masked(Scene(stage.water, net, solids, backdrop), stage.view)
        if not net:
            truth.regions[:] = 0
        if alone and photograph is not None:
            image = photograph
        image = recorded(image, truth.regions, photograph, rng)
        masks, labels = labelled(image, truth, float(net.weave.half_twine) if net else 0.0)
        return LabelledFrame(image, labels, name, masks)

    def _camera(self, rng: np.random.Generator) -> CameraSettings:
        width, height = (
            side - side % STRIDE_PX for side in (self.camera.width, self.camera.height)
        )
        changes = {"width": width, "height": height, "hfov_deg": rng.uniform(50, 95)}
        return random_camera(self.camera.model_copy(update=changes), rng)

    def _water(self, kind: Kind, range_m: float, rng: np.random.Generator) -> Water:
        daylight = log_uniform(rng, 0.001, 0.1) if rng.random() < kind.lamp_lit else 1.0
        water = random_water(self.water, range_m, one_of(rng, (MIN_CLARITY, 0.5)), rng)
        return water.model_copy(update={"daylight": daylight})


def _ending_near(netting: NetSettings, corner_m: Floats, rng: np.random.Generator) -> NetSettings:
    """With its roped side or foot at this place."""
    edge = one_of(rng, ({"width_m": 2 * corner_m[0]}, {"depth_m": corner_m[1]}))
    return netting.model_copy(update=edge | {"rope_mm": netting.mesh_mm * rng.uniform(0.5, 2)})


def _looking_at(
    net: Net, target_m: Floats, reach_m: float, tilt_deg: float, rng: np.random.Generator
) -> Pose:
    """A camera this far from a place, whose axis is tilted from the net's normal there."""
    normal = net.normal(*target_m)
    toward = rng.normal(one_of(rng, (0, math.pi)), one_of(rng, (0.3, 2)))
    yaw, pitch = math.radians(tilt_deg) * np.array([math.cos(toward), math.sin(toward)])
    roll = rng.normal(0, one_of(rng, (0.01, 0.03, 0.15, 0.15, 2)))
    attitude = rotation_from_euler(roll, pitch, yaw + math.atan2(normal[1], normal[0]))
    return Pose(net.point(*target_m) - reach_m * attitude[:, 0], attitude).camera(np.zeros(3))
