"""The geometry that checks a segmentation, on drawn answers for a picture of 640 x 360."""

import numpy as np
import pytest

from aquatwin.core.detection import Box
from aquatwin.core.segmentation import Region
from aquatwin.perception.mesh.reading import read_mesh
from aquatwin.perception.segmentation.condition import condition
from aquatwin.perception.segmentation.proposals import proposals, unexplained_gaps
from aquatwin.perception.segmentation.segmenter import Segmentation
from tests.missions.inspector.footage import net_with, render

MIDDLE = np.s_[30:50, 60:100]


def answers(everywhere, *patches, fouling=0.1):
    regions = np.full((90, 160), everywhere)
    for window, region in patches:
        regions[window] = region
    measures = np.broadcast_to(np.float32([fouling, np.log(16), np.log(5)]), (90, 160, 3))
    probabilities = np.eye(len(Region), dtype=np.float32)[regions]
    image = np.random.default_rng(0).integers(0, 255, (360, 640, 3), np.uint8)
    planes = (x.transpose(2, 0, 1) for x in (probabilities, measures))
    return Segmentation(image, *planes, Box(0, 0, 640, 360))


def test_a_hole_that_a_rope_crosses_is_one_hole():
    (hole,) = proposals(
        answers(Region.MESH, (MIDDLE, Region.HOLE), (np.s_[:, 78:83], Region.IN_FRONT))
    )
    assert (hole.box, hole.width_meshes) == (Box(240, 120, 400, 200), pytest.approx(5, rel=0.1))


def test_a_hole_at_the_pictures_edge_is_not_whole():
    seen = answers(Region.MESH, (MIDDLE, Region.HOLE), (np.s_[:9, :9], Region.HOLE))
    assert [hole.whole for hole in proposals(seen)] == [False, True]


def test_plastic_with_no_net_round_it_is_no_defect():
    assert proposals(answers(Region.NO_NET, (MIDDLE, Region.PLASTIC))) == []


@pytest.mark.parametrize(
    ("patches", "gaps"),
    [
        ([(MIDDLE, Region.NO_NET)], 1),
        ([(np.s_[:, 60:100], Region.NO_NET)], 1),
        ([(np.s_[:, 100:], Region.NO_NET)], 0),
        ([(np.s_[25:55, 55:105], Region.UNRESOLVED), (MIDDLE, Region.NO_NET)], 0),
    ],
    ids=["enclosed", "from top to bottom", "the net's edge", "a fade"],
)
def test_missing_net_is_an_open_question_unless_something_explains_it(patches, gaps):
    assert len([*unexplained_gaps(answers(Region.MESH, *patches))]) == gaps


@pytest.mark.parametrize(("fouling", "expected"), [(0.2, None), (0.8, pytest.approx(0.8))])
def test_unresolved_net_has_a_fouling_only_where_growth_is_the_cause(fouling, expected):
    spectrum = read_mesh(render(net_with()))
    assert condition(answers(Region.UNRESOLVED, fouling=fouling), spectrum).fouling == expected
