from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.pen import PenLayout

PEN = PenLayout(circumference_m=40, depth_m=5)


def rectangle(middle, width_m, height_m):
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    return tuple(
        NetPlace(middle[0] + right * width_m / 2, middle[1] + down * height_m / 2)
        for right, down in corners
    )


def view_of(middle, time_s=0.0, width_m=1.4, height_m=0.8, **fields):
    footprint = rectangle(middle, width_m, height_m)
    return NetView(time_s, True, 100.0, **{"judged_share": 1.0, "footprint": footprint} | fields)
