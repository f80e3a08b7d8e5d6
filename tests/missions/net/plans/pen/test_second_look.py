import pytest

from aquatwin.core.net import Defect, NetPlace, Withdrawal
from aquatwin.core.pen import PenLayout
from aquatwin.missions.net.plans.pen.second_look import SecondLooks
from tests.missions.inspector.scripted import HIDDEN, WHOLE_MESH, Script
from tests.missions.pens import PEN

VEHICLE = NetPlace(80.0, 2.0)  # two turns on, and facing north


class Dive(Script):
    def __init__(self):
        super().__init__(pen=PEN)
        self.looks = SecondLooks(self, PEN)

    def see(self, sighted, close=False, **frame):
        self.show(*[319.5] * sighted, place=VEHICLE, **frame)
        self.findings += self.looks.review(close)

    def look(self, sighted, elsewhere=WHOLE_MESH):
        for _ in range(6):
            self.see(True)
        while self.looks.wanted(VEHICLE):
            self.see(sighted, close=True, elsewhere=elsewhere)
        return self


def test_one_glimpse_is_not_worth_a_look_but_two_are():
    dive = Dive()
    dive.see(True, confidence=0.4)
    assert dive.looks.wanted(VEHICLE) is None
    dive.see(True, confidence=0.4)
    assert dive.looks.wanted(VEHICLE) == pytest.approx(VEHICLE, abs=0.01)


@pytest.mark.parametrize(("depth_m", "is_visited"), [(1.5, True), (2.4, False)])
def test_no_look_leads_round_a_corner_at_its_foot(depth_m, is_visited):
    pen = PenLayout(circumference_m=20, depth_m=2.5, shape="square", bottom_slope_deg=0)
    dive = Script(pen=pen).follow([319.5] * 3, place=NetPlace(2.9, depth_m))  # a corner is at 2.5

    def wanted(along_m):
        return SecondLooks(dive, pen).wanted(NetPlace(along_m, depth_m), course=(0, 1))

    assert wanted(3.4) is not None
    assert (wanted(2.1) is not None) == is_visited


def test_a_hole_that_shows_from_close_up_is_confirmed_and_not_visited_again():
    dive = Dive().look(sighted=True)
    dive.see(True, side_px=55)
    assert [defect.second_look for defect in dive.defects] == [True]
    assert dive.looks.wanted(VEHICLE) is None


def test_a_hole_that_proves_to_be_whole_net_is_withdrawn():
    dive = Dive().look(sighted=False)
    assert [type(finding) for finding in dive.findings] == [Defect, Withdrawal]


def test_a_hole_that_the_second_look_could_not_see_stands():
    (defect,) = Dive().look(sighted=False, elsewhere=HIDDEN).defects
    assert not defect.second_look


def test_what_fools_the_inspector_again_is_looked_at_again():
    dive = Dive().look(sighted=False).look(sighted=False)
    assert [type(finding) for finding in dive.findings] == [Defect, Withdrawal] * 2
