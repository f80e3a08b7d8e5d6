import cv2
import numpy as np
import pytest

from aquatwin.core.errors import InputError
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.core.settings import validate
from aquatwin.sim.camera import CameraSettings, Renderer, Scene
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.solids import Skin, Solid, ball, linear_from_srgb, panel
from aquatwin.sim.water import JERLOV, Water
from tests.sim.camera.shots import CLEAR, FOCAL_PX, PLAIN_CAMERA, bare_net, facing, ripple, shoot

MIDDLE = np.s_[170:190, 310:330]


def card(north_m, side_m, reflectance=0.0, east_m=0.0, label=None):
    place = Pose(np.array([north_m, east_m, 2.0]), BODY_FROM_CAMERA)
    return Solid(panel(side_m, side_m).moved(place), Skin([reflectance] * 3), label)


def contrast_of_black(water, range_m):
    image = linear_from_srgb(shoot(None, facing(range_m), water, solids=[card(0, range_m / 9)]))
    return 1 - image[MIDDLE].mean(axis=(0, 1)) / image[170:190, 360:380].mean(axis=(0, 1))


def test_contrast_falls_exponentially_and_fastest_in_red():
    near, far = (contrast_of_black(Water(particles=0), range_m) for range_m in (0.7, 1.7))
    fading_per_m = np.log(near / far)
    absorption = np.array([0.239, 0.078, 0.154])  # Jerlov 3C, Solonenko & Mobley 2015
    assert fading_per_m - fading_per_m[1] == pytest.approx(absorption - absorption[1], abs=0.03)
    assert absorption[1] < fading_per_m[1] < absorption[1] + 0.68  # at most a + b


def test_each_coastal_type_and_added_sediment_shorten_the_view():
    waters = [Water(jerlov=name, particles=0) for name in JERLOV if name.endswith("C")]
    waters.append(Water(jerlov="9C", turbidity_ntu=1, particles=0))
    contrasts = [contrast_of_black(water, 0.7)[1] for water in waters]
    assert (np.diff(contrasts) < -0.02).all()


def test_daylight_loses_its_red_with_depth():
    def red_over_green(depth_m):
        image = shoot(None, facing(1, depth_m=depth_m), Water(particles=0))
        red, green, _ = linear_from_srgb(image[MIDDLE]).mean(axis=(0, 1))
        return red / green

    expected = np.exp(-3 * (0.380 - 0.187))  # Kd of Jerlov 3C
    assert red_over_green(5) / red_over_green(2) == pytest.approx(expected, rel=0.06)


def test_at_night_only_the_lamps_show_the_net():
    net, night = Net(NetSettings(), 0), Water(daylight=0)
    assert shoot(net, facing(1), night).max() == 0
    lit = shoot(net, facing(1, lights=1.0), night)[..., 1]
    assert ripple(lit[150:210].mean(axis=0))[1] > 5
    assert lit[MIDDLE].mean() > 1.5 * lit[:20, :20].mean()


def test_noise_grows_as_the_root_of_the_gain():
    def noise(daylight):
        water, camera = Water(daylight=daylight, particles=0), CameraSettings()
        a, b = (shoot(None, facing(1, time_s=t), water, camera).astype(float) for t in (0, 0.1))
        return (a - b)[..., 1].std()

    assert noise(1 / 16) / noise(1) == pytest.approx(4, rel=0.1)


def test_a_frame_depends_only_on_seed_scene_and_view():
    def scene(seed):
        return Scene(Water(), Net(NetSettings(random_holes=2, random_plastic=1), seed))

    used, view = Renderer(CameraSettings(), 3), facing(1.5, 4, time_s=2.0)
    used.render(Scene(CLEAR, solids=[card(-0.5, 1)]), facing(1))
    fresh = Renderer(CameraSettings(), 3).render(scene(1), view)
    assert np.array_equal(used.render(scene(1), view), fresh)
    assert not np.array_equal(used.render(scene(2), view), fresh)


def test_specks_drift_with_the_current():
    water = Water(particles=5, current_m_s=0.2, daylight=0)
    camera = PLAIN_CAMERA.model_copy(update={"exposure_s": 0.002})

    def specks(along_m, time_s):
        image = shoot(None, facing(1, along_m, lights=1.0, time_s=time_s), water, camera)
        grey = cv2.GaussianBlur(np.float32(image[..., 1]), (0, 0), 2)
        return (grey - cv2.GaussianBlur(grey, (0, 0), 8)).ravel()

    start = specks(0, 0)
    assert np.corrcoef(start, specks(0.02, 0.1))[0, 1] > 0.6
    assert np.corrcoef(start, specks(0, 0.1))[0, 1] < 0.2


def test_a_solid_hides_the_net_only_from_in_front():
    def mesh_amplitude(north_m):
        image = shoot(bare_net(), facing(1), solids=[card(north_m, 1, reflectance=0.5)])
        return ripple(image[150:210, 220:420, 1].mean(axis=0))[1]

    assert mesh_amplitude(-0.05) < 0.5
    assert mesh_amplitude(0.05) > 5


def test_boxes_bound_what_shows_of_each_solid():
    solids = [
        card(0, 0.4, label="half hidden"),
        card(-0.5, 0.2, east_m=0.1, label="near"),
        card(1, 0.2, east_m=0.3, label="hidden"),
        card(-2, 0.2, label="behind the camera"),
    ]
    _, found = Renderer(PLAIN_CAMERA, 0).render_labelled(Scene(CLEAR, None, solids), facing(1))
    half = 0.2 * FOCAL_PX
    assert {detection.label: detection.box for detection in found} == {
        "half hidden": pytest.approx((320 - half, 180 - half, 320, 180 + half), abs=1),
        "near": pytest.approx((320, 180 - half, 320 + 2 * half, 180 + half), abs=1),
    }


def test_what_the_water_hides_gets_no_box():
    scene = Scene(Water(jerlov="9C"), None, [card(0, 0.5, label="card")])
    renderer = Renderer(PLAIN_CAMERA, 0)
    assert renderer.render_labelled(scene, facing(0.5))[1]
    assert not renderer.render_labelled(scene, facing(2))[1]


def test_daylight_falls_on_the_top_of_a_ball():
    image = shoot(None, facing(1), solids=[Solid(ball(np.array([0, 0, 2]), 0.2), Skin([0.4] * 3))])
    assert image[115, 320, 1] > 1.3 * image[245, 320, 1]


def test_a_shadow_falls_on_the_line_from_the_light():
    wall = Pose(np.array([0, 0, 2.0]), BODY_FROM_CAMERA)
    shadow = card(-0.5, 0.1).shadow(np.array([-1, -0.3, 2.0]), wall, darkness=0.5, softness_m=0.005)
    image = linear_from_srgb(shoot(None, facing(1), solids=[card(0, 3, 0.5), shadow]))
    column = round(0.3 * FOCAL_PX)
    assert image[180, 320 + column, 2] / image[180, 319 - column, 2] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [({"width": 10_000}, "width"), ({"distortion": [-0.6, 0, 0, 0, 0]}, "too strong")],
)
def test_an_impossible_camera_is_refused(table, complaint):
    with pytest.raises(InputError, match=complaint):
        validate(CameraSettings, table, "camera.toml")
