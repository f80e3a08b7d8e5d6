"""Cross-stage blocks, the units inside them, and the backbone that they make."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from aquatwin.training.networks.attention import MultiScaleAttention
from aquatwin.training.networks.convolutions import Block, Conv, PConv

Unit = Callable[[int], nn.Module]  # from a width, a module that keeps it
Stage = Callable[[int, int, list[Unit]], nn.Module]  # from widths in and out, and units


class Chain(Block):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x)
        return x


class Residual(Chain):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def bottleneck(width: int) -> Block:
    return Chain(Conv(width, width), Conv(width, width, 3))


def partial_bottleneck(width: int) -> Block:
    return Chain(PConv(width), Conv(width, width))


def double_conv(width: int) -> Block:
    return Chain(Conv(width, width, 3), Conv(width, width, 3))


def faster(width: int) -> Block:
    """The branch of FasterNet's block."""
    return Chain(PConv(width), Conv(width, 2 * width), nn.Conv2d(2 * width, width, 1, bias=False))


def faster_with_attention(width: int) -> Block:
    return Chain(faster(width), MultiScaleAttention(width))


def residual(unit: Unit) -> Unit:
    return lambda width: Residual(unit(width))


class C3(Block):
    """Half of the channels pass through the units, and half go round them."""

    def __init__(self, width_in: int, width: int, units: Iterable[Unit]) -> None:
        super().__init__()
        half = width // 2
        self.through = Chain(Conv(width_in, half), *(unit(half) for unit in units))
        self.around = Conv(width_in, half)
        self.merge = Conv(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(torch.cat([self.through(x), self.around(x)], dim=1))


class C2f(Block):
    """A block like C3, whose merge sees the output of every unit."""

    def __init__(self, width_in: int, width: int, units: Iterable[Unit]) -> None:
        super().__init__()
        self.half_width = width // 2
        self.enter = Conv(width_in, width)
        self.units = nn.ModuleList(unit(self.half_width) for unit in units)
        self.merge = Conv(width + len(self.units) * self.half_width, width)

    def forward(self, x: Tensor) -> Tensor:
        maps = [self.enter(x)]
        x = maps[0][:, self.half_width :]
        for unit in self.units:
            x = unit(x)
            maps.append(x)
        return self.merge(torch.cat(maps, dim=1))


class PyramidPooling(Block):
    """Maxima over windows of 5, 9 and 13 cells, each from the one before."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.enter = Conv(width, width // 2)
        self.merge = Conv(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        maps = [self.enter(x)]
        for _ in range(3):
            maps.append(functional.max_pool2d(maps[-1], 5, stride=1, padding=2))
        return self.merge(torch.cat(maps, dim=1))


class Backbone(nn.Module):
    """Maps at strides 4, 8, 16 and 32, each twice as wide as the one before."""

    def __init__(self, stem: Conv, stage: Stage, units: list[list[Unit]]) -> None:
        super().__init__()
        self.stem = stem
        self.widths = [stem.conv.out_channels * factor for factor in (2, 4, 8, 16)]
        self.levels = nn.ModuleList(
            Chain(Conv(width // 2, width, 3, 2), stage(width, width, list(map(residual, inside))))
            for width, inside in zip(self.widths, units, strict=True)
        )
        self.pooling = PyramidPooling(self.widths[-1])

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [self.stem(images)]
        for level in self.levels:
            maps.append(level(maps[-1]))
        return [*maps[1:-1], self.pooling(maps[-1])]
