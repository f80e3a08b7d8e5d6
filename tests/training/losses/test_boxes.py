import math
from typing import get_args

import pytest
import torch

from aquatwin.training.architectures import BoxLossName
from aquatwin.training.losses import boxes as box_losses
from aquatwin.training.losses.boxes import BoxLoss, overlap

# They share 6 of a union of 14, in a 4 x 4 frame, and their centres are 0.5 and 1 apart.
BOX, TARGET = torch.tensor([[0.0, 0, 4, 2]]), torch.tensor([[1.0, 0, 4, 4]])
IOU, OFFSET = 6 / 14, 1.25 / 32
ASPECT = 4 / math.pi**2 * (math.atan(4 / 2) - math.atan(3 / 4)) ** 2
SIOU_GAMMA = 2 - (1 - 2 * math.sin(math.asin(0.5 / math.sqrt(1.25)) - math.pi / 4) ** 2)
SIOU_DISTANCE = sum(1 - math.exp(-SIOU_GAMMA * (offset / 4) ** 2) for offset in (0.5, 1))
SIOU_SHAPE = sum((1 - math.exp(-error)) ** 4 for error in (1 / 4, 2 / 4))
WISE_FOCUS = 0.745560 / 0.594192


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("giou", 1 - IOU + (16 - 14) / 16),
        ("ciou", 1 - IOU + OFFSET + ASPECT**2 / (1 - IOU + ASPECT)),
        ("eiou", 1 - IOU + OFFSET + (1 / 4) ** 2 + (2 / 4) ** 2),
        ("siou", 1 - IOU + (SIOU_DISTANCE + SIOU_SHAPE) / 2),
        ("wiou", 0.745560),
        ("shapeiou", 0.616431),
        ("wise-shapeiou", WISE_FOCUS * 0.616431),
    ],
)
def test_each_loss_has_its_papers_value(name, expected):
    loss = BoxLoss(name).eval()
    loss.mean_iou_loss.fill_(0.5)
    assert loss(BOX, TARGET).item() == pytest.approx(expected, abs=3e-6)


def test_the_unfocused_and_unweighted_forms_have_their_papers_values():
    pair = overlap(BOX, TARGET)
    assert box_losses.wise_iou_v1_loss(pair).item() == pytest.approx(0.594192, abs=1e-6)
    assert box_losses.shape_iou_loss(pair, scale=0).item() == pytest.approx(0.623672, abs=1e-6)


def test_the_wise_mean_follows_the_iou_loss_in_training():
    loss = BoxLoss("wiou")
    loss(BOX, TARGET)
    assert loss.mean_iou_loss.item() == pytest.approx(0.99 + 0.01 * (1 - IOU))


@pytest.mark.parametrize("name", get_args(BoxLossName))
def test_a_perfect_box_costs_nothing_and_has_a_finite_gradient(name):
    box = TARGET.clone().requires_grad_()
    loss = BoxLoss(name)(box, TARGET)
    loss.backward()
    assert loss.item() == pytest.approx(0, abs=1e-5)
    assert box.grad.isfinite().all()
