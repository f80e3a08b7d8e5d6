"""A piece of a kernel gives each lane what it gives a plain number."""

import math

import numpy as np
import pytest

from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.core.numerics.lanes import LANES, Blocks, as_lanes, highest

ITEM = np.dtype([("inputs", float, 2), ("result", float), ("most", float)])


@inlined
def work(item):
    a, b = item.inputs[0], item.inputs[1]
    total = 1.0
    for _ in range(2):
        total += min(a, b) / max(2, math.sqrt(abs(-b)))
    item.result = total * (a <= 0.0) - a * (a >= b)
    item.most = highest(a)


@kernel
def work_on_lanes(blocks):
    for block in range(len(blocks)):
        work(as_lanes(blocks[block], ITEM))


def test_each_lane_gets_its_own_result_and_a_block_its_highest():
    count = LANES + 3
    floats = np.random.default_rng(0).uniform(-9, 9, (count, 4))
    blocks = Blocks(np.zeros(1, ITEM), count)
    blocks.put(np.arange(count), floats)
    work_on_lanes(blocks.numbers)
    a, b = floats[:, :2].T
    total = 1 + 2 * np.minimum(a, b) / np.maximum(2, np.sqrt(abs(b)))
    items = blocks.records(np.arange(count))
    assert items["result"] == pytest.approx(total * (a <= 0) - a * (a >= b))
    assert items["most"][1] == a[:LANES].max()
