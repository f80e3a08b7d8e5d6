from aquatwin.core.commands import RovCommand
from aquatwin.core.detection import Box
from aquatwin.core.net import Defect, Withdrawal
from aquatwin.core.observation import Observation
from aquatwin.core.step import Step, Tick
from aquatwin.reporting.live.display import Display


def test_a_withdrawn_defect_is_no_longer_counted():
    display = Display()
    holes = [Defect(number, "hole", 0.0, Box(0, 0, 9, 9), confidence=0.9) for number in (1, 2, 2)]
    for finding in (*holes, Withdrawal(1, 5.0)):
        display(Tick(Observation(5.0), Step(RovCommand(), (finding,))))
    assert display.readings()["tables"]["Mission"]["Defects reported"] == "1"
