import numpy as np
import pytest

from aquatwin.core.numerics.statistics import rms
from aquatwin.sim.camera import CameraSettings, Renderer, Scene
from aquatwin.sim.camera.contrast import MeshContrast
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.water import Water
from tests.sim.camera.shots import facing


@pytest.mark.parametrize("lights", [0, 0.5])
@pytest.mark.parametrize("hfov_deg", [60, 110])
@pytest.mark.parametrize(("ntu", "range_m"), [(0, 0.6), (0, 1.3), (1, 1), (2, 1), (3, 1), (1, 1.5)])
def test_the_contrast_worked_out_is_that_of_a_rendered_frame(ntu, range_m, hfov_deg, lights):
    camera, settings = CameraSettings(hfov_deg=hfov_deg), NetSettings(rope_mm=0)
    water, view = Water(turbidity_ntu=ntu, particles=0), facing(range_m, lights=lights)
    image, truth = Renderer(camera, 0).render_masked(Scene(water, Net(settings, 0)), view)
    middle = np.s_[120:240, 260:380]
    levels, off_bar = image[middle], truth.lattice[2:].min(axis=0)[middle]
    drawn = rms(levels[off_bar < 0.03].mean(axis=0) - levels[off_bar > 0.35].mean(axis=0))

    across = np.linspace(0, 1, 5)
    rays = camera.model.rays(np.dstack(np.meshgrid(640 * across, 360 * across)))
    ahead_m, px_per_m = np.array([[0.0, 0.0, range_m]]), np.array([camera.model.fx / range_m])
    worked_out = MeshContrast(camera, settings).at(water, view, ahead_m, px_per_m, range_m * rays)
    assert worked_out.bars[0] == pytest.approx(drawn, rel=0.25, abs=1.5)
