"""The kinds of scene. Each pushes one hardship to its limit, and has some of the others too."""

from typing import NamedTuple

Range = tuple[float, float]


class Kind(NamedTuple):
    weight: float = 1.0  # how often it is drawn
    pitch_px: Range = (6.5, 60)  # a mesh's side, in the middle of a picture 640 px wide
    tilt_deg: Range = (0, 40)
    folds: Range = (-2, 0.6)  # of this and the next two, a draw below 0 is none
    fouling: Range = (-0.3, 0.5)
    props: Range = (-3, 4)
    doubled: float = 0.03  # this and the rest are chances
    backlit: float = 0.15
    lamp_lit: float = 0.25
    wide_tear: float = 0.04
    has_net: bool = True
    is_parted: bool = False  # along a straight line, from one side of the picture to the other


KINDS = {
    "plain": Kind(),
    "close": Kind(1.6, pitch_px=(40, 150), tilt_deg=(0, 60), lamp_lit=0.6, wide_tear=0),
    "steep": Kind(pitch_px=(12, 90), tilt_deg=(40, 65)),
    "fine": Kind(1.3, pitch_px=(4.2, 9), tilt_deg=(0, 30), fouling=(-0.3, 0.3)),
    "folded": Kind(pitch_px=(6, 40), folds=(0.5, 1)),
    "doubled": Kind(0.4, pitch_px=(10, 70), doubled=1),
    "fouled": Kind(pitch_px=(7, 70), fouling=(0.35, 0.9)),
    "backlit": Kind(pitch_px=(5.5, 60), backlit=1, lamp_lit=0),
    "lamplit": Kind(backlit=0, lamp_lit=1),
    "cluttered": Kind(1.6, pitch_px=(5.5, 40), props=(3, 9)),
    "torn": Kind(pitch_px=(5, 35), folds=(-1, 1), backlit=0.4, wide_tear=1),
    "parted": Kind(0.7, pitch_px=(14, 50), tilt_deg=(-10, 30), wide_tear=1, is_parted=True),
    "nonet": Kind(0.8, has_net=False),
}
