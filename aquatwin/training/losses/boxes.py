"""Losses on the overlap of predicted and labelled boxes, each ... x 4 as corners."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from aquatwin.training.architectures import BoxLossName
from aquatwin.training.networks.convolutions import Block

EPSILON = 1e-7
SHAPE_SCALE = 1.0  # Shape-IoU's exponent. At 0 it would take no account of a label's shape
WISE_ALPHA, WISE_DELTA = 1.9, 3.0  # Tong et al. 2023
WISE_MOMENTUM = 0.01  # the author's later default; the paper's suits only far longer runs


class Overlap(NamedTuple):
    """The geometry of pairs of boxes. Sizes and offsets hold x and y along their last axis."""

    iou: Tensor
    union: Tensor
    size: Tensor
    target_size: Tensor
    enclosing_size: Tensor
    offset: Tensor  # between the centres

    @property
    def diagonal_squared(self) -> Tensor:
        return self.enclosing_size.square().sum(-1) + EPSILON

    @property
    def offset_squared(self) -> Tensor:
        return self.offset.square().sum(-1)

    @property
    def size_error(self) -> Tensor:
        larger = torch.maximum(self.size, self.target_size)
        return (self.size - self.target_size).abs() / (larger + EPSILON)


def overlap(boxes: Tensor, targets: Tensor) -> Overlap:
    low, high = boxes[..., :2], boxes[..., 2:]
    target_low, target_high = targets[..., :2], targets[..., 2:]
    size, target_size = high - low, target_high - target_low
    shared = (torch.minimum(high, target_high) - torch.maximum(low, target_low)).clamp(min=0)
    union = _area(size) + _area(target_size) - _area(shared) + EPSILON
    return Overlap(
        iou=_area(shared) / union,
        union=union,
        size=size,
        target_size=target_size,
        enclosing_size=torch.maximum(high, target_high) - torch.minimum(low, target_low),
        offset=(low + high - target_low - target_high) / 2,
    )


def giou_loss(pair: Overlap) -> Tensor:
    """Rezatofighi et al. 2019."""
    return 2 - pair.iou - pair.union / (_area(pair.enclosing_size) + EPSILON)


def ciou_loss(pair: Overlap) -> Tensor:
    """Zheng et al. 2020."""
    slope, target_slope = (torch.atan2(*size.unbind(-1)) for size in (pair.size, pair.target_size))
    aspect = 4 / math.pi**2 * (slope - target_slope).square()
    weight = (aspect / (1 - pair.iou + aspect + EPSILON)).detach()
    return 1 - pair.iou + pair.offset_squared / pair.diagonal_squared + weight * aspect


def eiou_loss(pair: Overlap) -> Tensor:
    """Zhang et al. 2022."""
    sides = ((pair.size - pair.target_size) / (pair.enclosing_size + EPSILON)).square().sum(-1)
    return 1 - pair.iou + pair.offset_squared / pair.diagonal_squared + sides


def siou_loss(pair: Overlap) -> Tensor:
    """Gevorgyan 2022, whose angle cost is the sine of twice the offset's angle to an axis."""
    angle = 2 * _area(pair.offset.abs()) / (pair.offset_squared + EPSILON)
    spread = (pair.offset / (pair.enclosing_size + EPSILON)).square()
    distance = (1 - torch.exp((angle[..., None] - 2) * spread)).sum(-1)
    return 1 - pair.iou + (distance + _shape_cost(pair.size_error)) / 2


def shape_iou_loss(pair: Overlap, scale: float = SHAPE_SCALE) -> Tensor:
    """Zhang and Zhang 2023. A label's height weighs the errors across, its width those down."""
    powers = pair.target_size.pow(scale)
    weights = (2 * powers / powers.sum(-1, keepdim=True)).flip(-1)
    distance = (weights * pair.offset.square()).sum(-1) / pair.diagonal_squared
    return 1 - pair.iou + distance + _shape_cost(weights * pair.size_error) / 2


def wise_iou_v1_loss(pair: Overlap) -> Tensor:
    """Tong et al. 2023."""
    return torch.exp(pair.offset_squared / pair.diagonal_squared.detach()) * (1 - pair.iou)


_LOSSES: dict[BoxLossName, Callable[[Overlap], Tensor]] = {
    "ciou": ciou_loss,
    "giou": giou_loss,
    "eiou": eiou_loss,
    "siou": siou_loss,
    "shapeiou": shape_iou_loss,
    "wiou": wise_iou_v1_loss,
    "wise-shapeiou": shape_iou_loss,
}


class BoxLoss(Block):
    """The named loss of each pair. The wise ones have Wise-IoU v3's focus on middling boxes."""

    mean_iou_loss: Tensor

    def __init__(self, name: BoxLossName) -> None:
        super().__init__()
        self.loss = _LOSSES[name]
        self.focused = name in ("wiou", "wise-shapeiou")
        self.register_buffer("mean_iou_loss", torch.tensor(1.0))

    def forward(self, boxes: Tensor, targets: Tensor) -> Tensor:
        pair = overlap(boxes, targets)
        return self.loss(pair) * self._focus(pair) if self.focused else self.loss(pair)

    def _focus(self, pair: Overlap) -> Tensor:
        iou_loss = 1 - pair.iou.detach()
        if self.training and iou_loss.numel():
            self.mean_iou_loss.lerp_(iou_loss.mean(), WISE_MOMENTUM)
        beta = iou_loss / self.mean_iou_loss
        return beta / (WISE_DELTA * torch.pow(WISE_ALPHA, beta - WISE_DELTA))


def _area(size: Tensor) -> Tensor:
    return size[..., 0] * size[..., 1]


def _shape_cost(size_error: Tensor) -> Tensor:
    return (1 - torch.exp(-size_error)).pow(4).sum(-1)
