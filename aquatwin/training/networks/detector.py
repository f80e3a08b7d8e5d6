"""The anchor-free detector: a backbone and neck by architecture, and the head that all share."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from aquatwin.training.architectures import Architecture
from aquatwin.training.networks import stages
from aquatwin.training.networks.branches import BRANCHES, Branch
from aquatwin.training.networks.convolutions import Conv
from aquatwin.training.networks.necks import C2fPan, C3Pan, RepBiPan
from aquatwin.training.networks.stages import C3, Backbone, C2f, Chain, Unit

STRIDES_PX = (8, 16, 32)
BINS = 16  # a box's side lies 0 to 15 strides from its cell, as a distribution (Li et al. 2020)
BOX_TOWER_WIDTH = 4 * BINS
MAX_CLASS_TOWER_WIDTH = 100
PRIOR_SCORE = 0.002  # of a cell before training; background would otherwise swamp the first steps


class Predictions(NamedTuple):
    """What the head says at each of N cells, for B images."""

    side_logits: Tensor  # B x N x 4 x BINS: left, top, right, bottom
    class_logits: Tensor  # B x N x classes
    centres_px: Tensor  # N x 2
    strides_px: Tensor  # N x 1


def decode_boxes(side_logits: Tensor, centres_px: Tensor, strides_px: Tensor) -> Tensor:
    """Corners, from the mean of each side's distribution."""
    bins = torch.arange(BINS, dtype=side_logits.dtype, device=side_logits.device)
    # ONNX Runtime multiplies by a column in one go, but by a vector cell by cell.
    reach_px = (side_logits.softmax(-1) @ bins[:, None]).squeeze(-1) * strides_px
    return torch.cat([centres_px - reach_px[..., :2], centres_px + reach_px[..., 2:]], dim=-1)


class Trunk(nn.Module):
    """The network from an image to the box features and class features at each stride."""

    def __init__(self, architecture: Architecture, class_count: int) -> None:
        super().__init__()
        build = _small_body if architecture.baseline == "baseline-s" else _nano_body
        self.neck: C3Pan | C2fPan | RepBiPan
        self.backbone, self.neck = build(architecture)
        for name, branch in BRANCHES.items():
            if getattr(architecture, name):
                self.add_module(name, branch(self.backbone.widths))
        widths = self.neck.widths
        self.class_width = max(widths[0], min(class_count, MAX_CLASS_TOWER_WIDTH))
        self.box_towers = nn.ModuleList(_tower(width, BOX_TOWER_WIDTH) for width in widths)
        self.class_towers = nn.ModuleList(_tower(width, self.class_width) for width in widths)

    def branches(self) -> dict[str, Branch]:
        return {name: x for name, x in self.named_children() if isinstance(x, Branch)}

    def forward(self, images: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        maps = self.backbone(images)
        for branch in self.branches().values():
            maps = branch(images, maps)
        maps = self.neck(maps)
        return _each(self.box_towers, maps), _each(self.class_towers, maps)


class DetectorNetwork(nn.Module):
    """Takes RGB from 0 to 1, with sides that are multiples of 32."""

    def __init__(self, architecture: Architecture, class_count: int) -> None:
        super().__init__()
        self.trunk = Trunk(architecture, class_count)
        # Sides start near their cell, as most things are a few strides across.
        near_first = -0.5 * torch.arange(BINS).repeat(4)
        rare = torch.full((class_count,), math.log(PRIOR_SCORE))
        self.sides = nn.ModuleList(_output(BOX_TOWER_WIDTH, near_first) for _ in STRIDES_PX)
        self.classes = nn.ModuleList(_output(self.trunk.class_width, rare) for _ in STRIDES_PX)

    def predict(self, images: Tensor) -> Predictions:
        box_maps, class_maps = self.trunk(images)
        sides = _as_rows(_each(self.sides, box_maps))
        cells = torch.cat([_cells(*pair) for pair in zip(box_maps, STRIDES_PX, strict=True)])
        return Predictions(
            side_logits=sides.reshape(sides.shape[0], -1, 4, BINS),
            class_logits=_as_rows(_each(self.classes, class_maps)),
            centres_px=cells[:, :2],
            strides_px=cells[:, 2:],
        )

    def forward(self, images: Tensor) -> Tensor:
        """The usual YOLOv8 export layout, B x (4 + classes) x N: centre, size and scores."""
        found = self.predict(images)
        boxes = decode_boxes(found.side_logits, found.centres_px, found.strides_px)
        low, high = boxes[..., :2], boxes[..., 2:]
        rows = torch.cat([(low + high) / 2, high - low, found.class_logits.sigmoid()], dim=2)
        return rows.transpose(1, 2)


def _small_body(architecture: Architecture) -> tuple[Backbone, C3Pan]:
    unit: Unit = stages.partial_bottleneck if "pconv" in architecture.changes else stages.bottleneck
    backbone = Backbone(Conv(3, 32, 6, 2), C3, [[unit] * depth for depth in (1, 2, 3, 1)])
    return backbone, C3Pan(backbone.widths, unit, lgfb="lgfb" in architecture.changes)


def _nano_body(architecture: Architecture) -> tuple[Backbone, C2fPan | RepBiPan]:
    unit: Unit = stages.double_conv
    deepest = unit
    if "faster-ema" in architecture.changes:
        # The paper places its attention "at the deepest part of the model".
        unit, deepest = stages.faster, stages.faster_with_attention
    backbone = Backbone(Conv(3, 16, 3, 2), C2f, [[unit], [unit] * 2, [unit] * 2, [deepest]])
    if "repbi-pan" in architecture.changes:
        return backbone, RepBiPan(backbone.widths, blend="blend" in architecture.changes)
    return backbone, C2fPan(backbone.widths)


def _tower(width_in: int, width: int) -> Chain:
    return Chain(Conv(width_in, width, 3), Conv(width, width, 3))


def _output(width_in: int, bias: Tensor) -> nn.Conv2d:
    layer = nn.Conv2d(width_in, len(bias), 1)
    layer.bias = nn.Parameter(bias.clone())
    return layer


def _each(layers: nn.ModuleList, maps: list[Tensor]) -> list[Tensor]:
    return [layer(level) for layer, level in zip(layers, maps, strict=True)]


def _as_rows(maps: list[Tensor]) -> Tensor:
    return torch.cat([level.flatten(2).transpose(1, 2) for level in maps], dim=1).float()


def _cells(level: Tensor, stride_px: int) -> Tensor:
    """For each cell of a map, row by row: its centre's x and y, and its stride."""
    rows, columns = (torch.arange(side, device=level.device) + 0.5 for side in level.shape[2:])
    y, x = torch.meshgrid(rows, columns, indexing="ij")
    return torch.stack([x, y, torch.ones_like(x)], dim=2).reshape(-1, 3) * stride_px
