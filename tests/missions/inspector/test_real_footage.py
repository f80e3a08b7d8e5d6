import csv

import cv2
import numpy as np
import pytest

from tests.missions.inspector.footage import examine, play
from tests.perception.mesh import scenes


def scaled(image, factor):
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, None, fx=factor, fy=factor, interpolation=method)


def turned(image, degrees):
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(image, matrix, (width, height))


def gamma(image, power):
    return cv2.LUT(image, (255 * np.linspace(0, 1, 256) ** power).astype(np.uint8))


def noisy(image):
    noise = 6 * np.random.default_rng(0).standard_normal(image.shape, np.float32)
    return np.clip(image + noise, 0, 255).astype(np.uint8)


def compressed(image):
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 30])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def lettered(image):
    height, width = image.shape[:2]
    at, white = (width // 20, height // 12), (255, 255, 255)
    return cv2.putText(image.copy(), "DEPTH 12.0 m  HDG 080", at, 0, width / 900, white, 2)


def middle(image):
    top, left = image.shape[0] // 20, image.shape[1] // 12
    return image[top:-top, left:-left]


MOVES = {
    "none": lambda image: image,
    "mirrored": lambda image: image[:, ::-1],
    "upright": np.rot90,
    "turned": lambda image: turned(image, 17),
    "cropped": middle,
    "halved": lambda image: scaled(image, 0.5),
    "4k": lambda image: scaled(image, 3840 / image.shape[1]),
    "barred": lambda image: np.pad(image, ((40, 40), (150, 150), (0, 0))),
}
LOOKS = {
    "grey": lambda image: cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB),
    "darker": lambda image: gamma(image, 1.5),
    "lighter": lambda image: gamma(image, 0.6),
    "blurred": lambda image: cv2.GaussianBlur(image, (0, 0), 1.2),
    "noisy": noisy,
    "compressed": compressed,
    "lettered": lettered,
}
ALTERATIONS = MOVES | LOOKS
each_alteration = pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n == "none" else pytest.mark.full) for n in ALTERATIONS]
)


@pytest.fixture
def nets(real_data):
    return real_data / "nets"


def pictures(real_data, *folders):
    return sorted(path for folder in folders for path in (real_data / folder).iterdir())


@each_alteration
def test_each_real_hole_is_boxed(real_data, name):
    missed = []
    for folder in (real_data / "nets", real_data / "hard_nets"):
        for row in csv.DictReader((folder / "holes.csv").read_text().splitlines()):
            image = scenes.still(folder / "holes" / row["file"])
            height, width = image.shape[:2]
            at = round(float(row["centre_x"]) * width), round(float(row["centre_y"]) * height)
            label = MOVES.get(name, MOVES["none"])(cv2.circle(0 * image, at, 4, (255,) * 3, -1))
            y, x = np.argwhere(label[..., 0] > 128).mean(axis=0)
            _, defects = examine(ALTERATIONS[name](image))
            if not any(defect.kind == "hole" and defect.box.holds(x, y) for defect in defects):
                missed.append(row["file"])
    assert len(missed) <= (name != "none"), missed


@each_alteration
def test_intact_nets_are_clear(real_data, name):
    paths = pictures(real_data, "nets/intact", "nets/standoff", "hard_nets/intact")
    results = [examine(ALTERATIONS[name](scenes.still(path))) for path in paths]
    assert sum(len(defects) for _, defects in results) <= 1
    assert np.mean([not (view.hindrance or view.candidates) for view, _ in results]) >= 2 / 3


@each_alteration
def test_reef_and_seabed_are_no_net(nets, name):
    results = [examine(ALTERATIONS[name](scenes.still(x))) for x in pictures(nets, "no_net")]
    assert all(view.hindrance and not defects for view, defects in results)
    assert sum(view.net_visible for view, _ in results) <= (name != "none")


def test_real_bags_pasted_on_real_nets_are_plastic(real_data):
    results = [examine(scenes.still(x)) for x in pictures(real_data, "hard_nets/pasted_plastic")]
    assert sum([defect.kind for defect in defects] == ["plastic"] for _, defects in results) >= 13


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("clean_faint", 0, 0.25), ("clean_with_salmon", 0, 0.25), ("clogged", 0.5, 1)],
)
def test_clean_nets_read_clean_and_a_clogged_one_clogged(real_data, name, low, high):
    view, _ = examine(scenes.still(real_data / "hard_nets" / "intact" / f"{name}.jpg"))
    assert low <= view.fouling <= high


def test_a_hole_seen_close_up_is_found_although_it_runs_into_torn_cells(nets):
    _, defects = examine(scenes.still(nets / "holes" / "fine_a.jpg")[440:900, 760:1480])
    assert [d.box.x0 < 400 < d.box.x1 and d.box.y0 < 262 < d.box.y1 for d in defects] == [True]


def test_a_chequerboard_that_fills_the_picture_is_no_net(nets):
    view, _ = examine(scaled(scenes.still(nets / "no_net" / "seabed_6.jpg")[:260, 200:600], 2.4))
    assert not view.net_visible


WASHED_OUT = pytest.mark.xfail(reason="see the segmenter's card", raises=AssertionError)


@pytest.mark.parametrize(
    "clip", ["cloud", pytest.param("flicker", marks=[pytest.mark.full, WASHED_OUT]), "fouled"]
)
def test_a_cleaning_rig_and_its_clouds_make_no_defect(nets, clip):
    assert play(scenes.clip(nets / "intact_video" / f"{clip}.mp4", every=6)) == []


@pytest.mark.parametrize(
    "blur",
    [
        lambda image: cv2.GaussianBlur(image, (0, 0), 6),
        lambda image: cv2.blur(image, (37, 1)),
        lambda image: cv2.filter2D(image, -1, np.eye(19) / 19),
    ],
    ids=["defocus", "level motion", "slanting motion"],
)
def test_a_frame_too_blurred_to_show_its_hole_is_not_judged(nets, blur):
    view, defects = examine(blur(scenes.still(nets / "holes" / "fine_b.jpg")))
    assert defects or (view.hindrance and view.fouling is None)


def test_real_nets_rank_by_their_fouling(nets):
    names = ["lamp_lit", "fouled_light", "fouled_heavy"]
    clean, light, heavy = (
        examine(scenes.still(nets / "intact" / f"{n}.jpg"))[0].fouling for n in names
    )
    assert clean + 0.1 < light < heavy - 0.1


@pytest.mark.parametrize("file", ["fine_b.jpg", "coarse_a.jpg"])
def test_one_second_of_video_reports_a_hole_once_moving_or_not(nets, file):
    image = scenes.still(nets / "holes" / file)
    width = image.shape[1]
    assert len(play([image] * 5)) == 1
    assert (
        len(play(image[:, x : x + width * 4 // 5] for x in range(0, width // 5, width // 25))) == 1
    )


def test_a_hole_that_leaves_the_picture_and_returns_is_the_same_hole(nets):
    image = scenes.still(nets / "holes" / "fine_b.jpg")
    lefts = [*range(240, 0, -30), *range(0, 270, 30)]
    assert len(play(image[:, x : x + 300] for x in lefts)) == 1


def test_holes_that_pass_one_after_another_are_each_reported(nets):
    image = scenes.still(nets / "holes" / "fine_b.jpg")[:, :520]
    wall = np.hstack([image, image[:, ::-1], image])
    assert len(play(wall[:, x : x + 450] for x in range(0, 1110, 50))) == 3


def test_a_caption_in_a_dark_box_is_no_hole(nets):
    wall = scenes.still(nets / "intact" / "lamp_lit_ropes.jpg")
    frames = [wall[200:600, x : x + 640].copy() for x in range(450, 630, 15)]
    for frame in frames:
        frame[30:80, 30:250] = frame[30:80, 30:250] * 0.15 + 30
        cv2.putText(frame, "12.3 m", (40, 65), 0, 0.8, (255, 255, 255), 2)
    assert play(frames) == []


@pytest.mark.parametrize("file", ["fouled_light.jpg", "lamp_lit.jpg", "dark_on_green.jpg"])
@pytest.mark.parametrize("colour", [(15, 20, 25), (150, 160, 165)])
def test_a_fish_in_front_of_the_mesh_is_no_hole(nets, file, colour):
    image = scenes.still(nets / "intact" / file)
    height, width = image.shape[:2]
    cv2.ellipse(image, ((width / 2, height / 2), (width / 4, width / 11), 15), colour, -1)
    assert examine(image)[1] == []
