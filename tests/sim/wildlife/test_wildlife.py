import itertools

import cv2
import numpy as np
import pytest

from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.sim.camera import Renderer, Scene
from aquatwin.sim.wildlife import SPECIES, Fish, School, SchoolSettings, Stroke
from tests.sim.camera.shots import CLEAR, FOCAL_PX, PLAIN_CAMERA, facing

EASTWARD = Pose(np.array([0, 0.0, 2]), rotation_from_euler(0, 0, np.pi / 2))


@pytest.fixture(scope="module")
def fishes():
    return [Fish(species, np.random.default_rng(0)) for species in SPECIES.values()]


def side_on(fish, length_m, range_m):
    solid = fish.solid(EASTWARD, length_m, Stroke(effort=0), np.zeros(3))
    return Renderer(PLAIN_CAMERA, 0).render_labelled(Scene(CLEAR, None, [solid]), facing(range_m))


def test_a_fish_is_boxed_by_its_name_at_its_length(fishes):
    for fish, name in zip(fishes, SPECIES, strict=True):
        _, (found,) = side_on(fish, 0.5, 1.0)
        assert found.label == name
        assert found.box.width == pytest.approx(0.5 * FOCAL_PX, rel=0.03)


def test_species_of_one_length_differ_in_outline(fishes):
    def outline(fish):
        image, _ = side_on(fish, 0.5, 1.0)
        return cv2.absdiff(image[..., 0], np.repeat(image[:, 180:181, 0], 640, axis=1)) > 12

    for a, b in itertools.combinations(map(outline, fishes), 2):
        assert (a & b).sum() / (a | b).sum() < 0.87


def test_a_near_fish_overflows_the_frame(fishes):
    _, (found,) = side_on(fishes[0], 0.8, 0.15)
    assert (found.box.x0, found.box.x1) == (0, 640)


def test_the_tail_sweeps_a_fifth_of_the_length_and_the_head_far_less(fishes):
    strokes = [Stroke(phase) for phase in np.linspace(0, 2 * np.pi, 40)]
    vertices = np.array(
        [fishes[0].solid(EASTWARD, 1.0, x, np.zeros(3)).surface.vertices_m for x in strokes]
    )
    sweeps, east = np.ptp(vertices[..., 0], axis=0), vertices[0, :, 1]
    assert sweeps[east.argmin()] == pytest.approx(0.2, abs=0.01)
    assert sweeps[east.argmax()] < 0.05


def test_a_school_swims_head_first_and_stays_round_its_centre():
    school = School(SchoolSettings(species="sea_bass", centre_m=(3, 1, 2), radius_m=1), seed=4)
    for time_s in (0, 17, 600):
        positions = school.positions(time_s)
        moving = (school.positions(time_s + 0.01) - positions) / 0.01
        assert np.abs(positions - (3, 1, 2)).max() <= 1
        for solid, position, velocity in zip(school.solids(time_s), positions, moving, strict=True):
            snout = solid.surface.vertices_m[0] - position
            assert solid.velocity_m_s == pytest.approx(velocity, abs=0.05)
            assert snout @ velocity > 0.9 * np.linalg.norm(snout) * np.linalg.norm(velocity)
