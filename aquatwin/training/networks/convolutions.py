"""Convolutions whose batch norms fold into one kernel outside training.

The folding is part of the forward pass. An exported model therefore holds the unfolded weights,
from which training can go on, and ONNX Runtime folds them once, as it loads the file.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

Activation = Callable[[Tensor], Tensor]


class Block(nn.Module):
    """A module that returns one tensor."""

    __call__: Callable[..., Tensor]


class Kernel(NamedTuple):
    weight: Tensor
    bias: Tensor


def batch_norm(width: int) -> nn.BatchNorm2d:
    return nn.BatchNorm2d(width, eps=1e-3)  # as in YOLOv6


def fold(weight: Tensor, norm: nn.BatchNorm2d) -> Kernel:
    """The kernel that does what `weight` followed by `norm` does."""
    assert norm.running_mean is not None
    assert norm.running_var is not None
    gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
    return Kernel(weight * gain.reshape(-1, 1, 1, 1), norm.bias - gain * norm.running_mean)


def linear(x: Tensor) -> Tensor:
    return x


class Conv(Block):
    """Convolution, batch norm and activation."""

    def __init__(
        self,
        width_in: int,
        width: int,
        size: int = 1,
        stride: int = 1,
        activation: Activation = functional.silu,
    ) -> None:
        super().__init__()
        padding = (size - 1) // 2
        self.conv = nn.Conv2d(width_in, width, size, stride, padding, bias=False)
        self.norm = batch_norm(width)
        self.activation = activation

    def folded(self) -> Kernel:
        return fold(self.conv.weight, self.norm)

    def forward(self, x: Tensor) -> Tensor:
        conv = self.conv
        if self.training:
            return self.activation(self.norm(conv(x)))
        return self.activation(functional.conv2d(x, *self.folded(), conv.stride, conv.padding))


class RepConv(Block):
    """RepVGG's unit (Ding et al. 2021): 3 x 3, 1 x 1 and identity branches that fold into one."""

    def __init__(self, width_in: int, width: int) -> None:
        super().__init__()
        self.wide = Conv(width_in, width, 3, activation=linear)
        self.point = Conv(width_in, width, 1, activation=linear)
        self.identity = batch_norm(width) if width_in == width else None

    def folded(self) -> Kernel:
        wide, point = self.wide.folded(), self.point.folded()
        if self.identity is not None:
            unit = torch.eye(self.identity.num_features, device=point.weight.device)
            same = fold(unit[:, :, None, None], self.identity)
            point = Kernel(point.weight + same.weight, point.bias + same.bias)
        centre = torch.tensor([[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.0]])
        return Kernel(wide.weight + point.weight * centre.to(wide.weight), wide.bias + point.bias)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return functional.relu(functional.conv2d(x, *self.folded(), padding=1))
        total = self.wide(x) + self.point(x)
        return functional.relu(total if self.identity is None else total + self.identity(x))


class PConv(Block):
    """FasterNet's partial convolution (Chen et al. 2023): 3 x 3 on a quarter of the channels."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shares = [width // 4, width - width // 4]
        self.conv = nn.Conv2d(width // 4, width // 4, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        convolved, untouched = torch.split(x, self.shares, dim=1)
        return torch.cat([self.conv(convolved), untouched], dim=1)
