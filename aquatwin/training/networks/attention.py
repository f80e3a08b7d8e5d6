"""The attention blocks of the fishway and robotic-fish papers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aquatwin.training.networks.convolutions import Block, Conv, RepConv


class MultiScaleAttention(Block):
    """EMA (Ouyang et al. 2023): each group of channels is gated by a map of its own."""

    def __init__(self, width: int, groups: int = 8) -> None:
        super().__init__()
        self.group_width = width // groups
        self.strips = nn.Conv2d(self.group_width, self.group_width, 1)
        self.norm = nn.InstanceNorm2d(self.group_width, affine=True)
        self.local = nn.Conv2d(self.group_width, self.group_width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        group = x.reshape(-1, self.group_width, x.shape[2], x.shape[3])
        rows = self.strips(group.mean(3, keepdim=True)).sigmoid()
        columns = self.strips(group.mean(2, keepdim=True)).sigmoid()
        x1, x2 = self.norm(group * rows * columns), self.local(group)
        p1, p2 = (branch.mean((2, 3), keepdim=True).softmax(1) for branch in (x1, x2))
        gate: Tensor = (p1 * x2 + p2 * x1).sum(1, keepdim=True).sigmoid()
        return (group * gate).reshape(x.shape)


class LocalGlobalAttention(Block):
    """HCF-Net's patch attention (Xu et al. 2024).

    A patch is described by the means of `patch`² groups of its channels, which is what the
    authors' released model computes.
    """

    def __init__(self, width: int, patch: int) -> None:
        super().__init__()
        self.patch = patch
        self.embed = nn.Sequential(
            nn.Linear(patch**2, width // 2), nn.LayerNorm(width // 2), nn.Linear(width // 2, width)
        )
        # The authors draw it at random. Half of the gates then start shut, and get no gradient.
        self.query = nn.Parameter(torch.ones(width))
        self.transform = nn.Parameter(torch.eye(width))
        self.mix = nn.Conv2d(width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        means = functional.avg_pool2d(x, self.patch, ceil_mode=True).permute(0, 2, 3, 1)
        tokens = self.embed(means.reshape(*means.shape[:3], self.patch**2, -1).mean(4))
        tokens = tokens * tokens.softmax(3)
        cosine = functional.normalize(tokens, dim=3) @ functional.normalize(self.query, dim=0)
        selected = (cosine.clamp(0, 1)[..., None] * tokens) @ self.transform
        # Mixing commutes with resizing, and costs less before it.
        mixed: Tensor = self.mix(selected.permute(0, 3, 1, 2))
        return functional.interpolate(mixed, size=x.shape[2:], mode="bilinear")


class LocalGlobalFusion(Block):
    """The robotic-fish paper's LGFB, which joins two maps of one size and one width."""

    def __init__(self, width_in: int, width: int) -> None:
        super().__init__()
        self.reduce = nn.ModuleList(Conv(width_in, width) for _ in range(2))
        self.local = nn.ModuleList(LocalGlobalAttention(width, patch=2) for _ in range(2))
        self.wide = nn.ModuleList(LocalGlobalAttention(width, patch=4) for _ in range(2))
        self.joint = Conv(width, width, 3)
        self.merge = nn.Sequential(Conv(5 * width, width), RepConv(width, width))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        maps = [self.reduce[0](first), self.reduce[1](second)]
        attended = [branch[i](maps[i]) for i in range(2) for branch in (self.local, self.wide)]
        merged: Tensor = self.merge(torch.cat([*attended, self.joint(maps[0] + maps[1])], dim=1))
        return merged
