"""Necks, which mix the backbone's levels into maps at strides 8, 16 and 32."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from aquatwin.training.networks.attention import LocalGlobalFusion
from aquatwin.training.networks.convolutions import Block, Conv, RepConv
from aquatwin.training.networks.stages import C3, C2f, Chain, Unit, double_conv

ReluConv = partial(Conv, activation=functional.relu)


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


def joined(*maps: Tensor) -> Tensor:
    return torch.cat(maps, dim=1)


class C2fPan(nn.Module):
    """YOLOv8's path-aggregation neck."""

    def __init__(self, backbone_widths: list[int]) -> None:
        super().__init__()
        self.widths = w3, w4, w5 = backbone_widths[1:]
        self.t4 = C2f(w5 + w4, w4, [double_conv])
        self.p3 = C2f(w4 + w3, w3, [double_conv])
        self.down3, self.p4 = Conv(w3, w3, 3, 2), C2f(w3 + w4, w4, [double_conv])
        self.down4, self.p5 = Conv(w4, w4, 3, 2), C2f(w4 + w5, w5, [double_conv])

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        _, c3, c4, c5 = maps
        t4 = self.t4(joined(doubled(c5), c4))
        p3 = self.p3(joined(doubled(t4), c3))
        p4 = self.p4(joined(self.down3(p3), t4))
        return [p3, p4, self.p5(joined(self.down4(p4), c5))]


class C3Join(Block):
    """Two maps of one width enter a C3 block: side by side, or through LGFB."""

    def __init__(self, width_in: int, width: int, unit: Unit, lgfb: bool) -> None:
        super().__init__()
        # The paper gives no widths. This one keeps the network within its parameter count.
        fused_width = width_in // 4
        self.fusion = LocalGlobalFusion(width_in, fused_width) if lgfb else joined
        self.stage = C3(fused_width if lgfb else 2 * width_in, width, [unit])

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        return self.stage(self.fusion(first, second))


class C3Pan(nn.Module):
    """YOLOv5's path-aggregation neck, with LGFB at three of its four joins if asked."""

    def __init__(self, backbone_widths: list[int], unit: Unit, lgfb: bool) -> None:
        super().__init__()
        self.widths = w3, w4, w5 = backbone_widths[1:]
        self.r5, self.t4 = Conv(w5, w4), C3Join(w4, w4, unit, lgfb)
        self.r4, self.p3 = Conv(w4, w3), C3Join(w3, w3, unit, lgfb)
        self.down3, self.p4 = Conv(w3, w3, 3, 2), C3Join(w3, w4, unit, lgfb=False)
        self.down4, self.p5 = Conv(w4, w4, 3, 2), C3Join(w4, w5, unit, lgfb)

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        _, c3, c4, c5 = maps
        r5 = self.r5(c5)
        r4 = self.r4(self.t4(doubled(r5), c4))
        p3 = self.p3(doubled(r4), c3)
        p4 = self.p4(self.down3(p3), r4)
        return [p3, p4, self.p5(self.down4(p4), r5)]


class BiFusion(Block):
    """Joins a map to its coarser and finer neighbours."""

    def __init__(self, width_same: int, width_finer: int, width: int) -> None:
        super().__init__()
        self.up = nn.ConvTranspose2d(width, width, 2, stride=2)
        self.across = ReluConv(width_same, width)
        self.down = Chain(ReluConv(width_finer, width), ReluConv(width, width, 3, 2))
        self.merge = ReluConv(3 * width, width)

    def forward(self, coarser: Tensor, same: Tensor, finer: Tensor) -> Tensor:
        return self.merge(joined(self.up(coarser), self.across(same), self.down(finer)))


def rep_block(width: int) -> Block:
    """Three units: with YOLOv6-N's four, the network would pass the paper's parameter count."""
    return Chain(*(RepConv(width, width) for _ in range(3)))


class RepBiPan(nn.Module):
    """YOLOv6 v3.0's neck (Li et al. 2023).

    With `blend`, a learned share of the top-down map enters each level that has a bottom-up one
    too (the fishway paper's equation 7).
    """

    def __init__(self, backbone_widths: list[int], blend: bool) -> None:
        super().__init__()
        c2, c3, c4, c5 = backbone_widths
        self.widths = w3, w4, w5 = [c3 // 2, c4 // 2, c5 // 2]
        self.r5, self.fuse4, self.t4 = ReluConv(c5, w4), BiFusion(c4, c3, w4), rep_block(w4)
        self.r4, self.fuse3, self.p3 = ReluConv(w4, w3), BiFusion(c3, c2, w3), rep_block(w3)
        self.down3, self.p4 = ReluConv(w3, w3, 3, 2), rep_block(w4)
        self.down4, self.p5 = ReluConv(w4, w4, 3, 2), rep_block(w5)
        self.blend_logits = nn.Parameter(torch.zeros(2)) if blend else None

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        c2, c3, c4, c5 = maps
        r5 = self.r5(c5)
        t4 = self.t4(self.fuse4(r5, c4, c3))
        r4 = self.r4(t4)
        p3 = self.p3(self.fuse3(r4, c3, c2))
        p4 = self.p4(joined(self.down3(p3), r4))
        p5 = self.p5(joined(self.down4(p4), r5))
        if self.blend_logits is None:
            return [p3, p4, p5]
        alpha = self.blend_logits.sigmoid()
        t5 = joined(r5, r5)  # the top-down path is half as wide at this level
        return [p3, alpha[0] * t4 + (1 - alpha[0]) * p4, alpha[1] * t5 + (1 - alpha[1]) * p5]
