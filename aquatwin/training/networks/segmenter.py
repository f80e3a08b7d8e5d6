"""The net segmenter: MobileNetV4-Conv-S (Qin et al. 2024) under a feature pyramid."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from aquatwin.core.segmentation import Measure, Region
from aquatwin.training.networks.classifier import standardised
from aquatwin.training.networks.convolutions import Block

# The two deep stages: each block's first depthwise kernel, inner width and second depthwise kernel.
DEEP_STAGES = (
    (96, ((5, 192, 5), *[(0, 192, 3)] * 4, (3, 384, 0))),
    (128, ((3, 576, 3), (5, 512, 5), (0, 512, 5), (0, 384, 5), (0, 512, 3), (0, 512, 3))),
)
STAGE_WIDTHS = (32, 64, 96, 128)  # at strides 4, 8, 16 and 32
DECODER_WIDTHS = (32, 64, 96, 128)
CONTRAST_WINDOW_PX = 16
CONTRAST_FLOOR = 2 / 255  # keeps a codec's noise from being raised to full contrast
TYPICAL_MEASURES = (0.2, 2.8, 1.2)


def _conv(
    width_in: int, width: int, kernel: int, stride: int = 1, groups: int = 1, norm: str = "bn"
) -> nn.Sequential:
    conv = nn.Conv2d(width_in, width, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(OrderedDict({"conv": conv, norm: nn.BatchNorm2d(width), "act": nn.ReLU()}))


class InvertedBottleneck(nn.Sequential):
    """The paper's universal one, in which either depthwise layer may be left out."""

    def __init__(self, width_in: int, width: int, shape: tuple[int, int, int], stride: int) -> None:
        first, wide, second = shape
        layers: OrderedDict[str, nn.Module] = OrderedDict()
        if first:
            layers["dw_start"] = _conv(width_in, width_in, first, groups=width_in)[:-1]
        layers["pw_exp"] = _conv(width_in, wide, 1)
        if second:
            layers["dw_mid"] = _conv(wide, wide, second, stride, groups=wide)
        super().__init__(layers | {"pw_proj": _conv(wide, width, 1)[:-1]})
        self.has_shortcut = stride == 1

    def forward(self, x: Tensor) -> Tensor:
        changed: Tensor = super().forward(x)  # type: ignore[no-untyped-call]
        return x + changed if self.has_shortcut else changed


class SegmenterBackbone(nn.Module):
    """The segmenter's encoder. Its layers have timm's names, so timm's weights load as they are."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem, self.bn1, _ = _conv(3, 32, 3, 2)
        # Added to ImageNet's stem: the local contrast, in which a faint net is as plain as any.
        self.contrast_stem = nn.Conv2d(3, 32, 3, 2, 1, bias=False)
        nn.init.zeros_(self.contrast_stem.weight)
        self.blocks = nn.ModuleList(
            nn.Sequential(_conv(32, wide, 3, 2, norm="bn1"), _conv(wide, width, 1, norm="bn1"))
            for wide, width in ((32, 32), (96, 64))
        )
        for width_in, (width, (first, *rest)) in zip(STAGE_WIDTHS[1:], DEEP_STAGES, strict=False):
            others = (InvertedBottleneck(width, width, shape, 1) for shape in rest)
            self.blocks.append(
                nn.Sequential(InvertedBottleneck(width_in, width, first, 2), *others)
            )

    def forward(self, images: Tensor) -> list[Tensor]:
        x = self.conv_stem(standardised(images)) + self.contrast_stem(_local_contrast(images))
        maps = [self.bn1(x).relu()]
        for stage in self.blocks:
            maps.append(stage(maps[-1]))
        return maps[1:]


class SegmenterNetwork(Block):
    """Takes RGB from 0 to 1. Gives the probability of each `Region`, and then each `Measure`."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = SegmenterBackbone()
        self.context = nn.Conv2d(STAGE_WIDTHS[-1], STAGE_WIDTHS[-1], 1)
        self.laterals = nn.ModuleList(map(_conv, STAGE_WIDTHS, DECODER_WIDTHS, (1, 1, 1, 1)))
        self.narrowers = nn.ModuleList(map(_conv, DECODER_WIDTHS[1:], DECODER_WIDTHS, (1, 1, 1)))
        self.mixers = nn.ModuleList(
            nn.Sequential(*(_conv(width, width, 3) for _ in range(depth)))
            for width, depth in zip(DECODER_WIDTHS, (1, 2, 2), strict=False)
        )
        self.head = nn.Conv2d(DECODER_WIDTHS[0], len(Region) + len(Measure), 1)
        with torch.no_grad():
            self.get_parameter("head.bias")[len(Region) :] = torch.tensor(TYPICAL_MEASURES)

    def logits_and_measures(self, images: Tensor) -> tuple[Tensor, Tensor]:
        *finer, coarsest = self.backbone(images)
        x = self.laterals[-1](coarsest + self.context(coarsest.mean((2, 3), keepdim=True)))
        for level, skip in reversed(list(enumerate(finer))):
            x = _enlarged(self.narrowers[level](x), 2, skip)
            x = self.mixers[level](x + self.laterals[level](skip))
        answers: Tensor = self.head(x).float()
        return answers[:, : len(Region)], answers[:, len(Region) :]

    def forward(self, images: Tensor) -> Tensor:
        logits, measures = self.logits_and_measures(images)
        return torch.cat([logits.softmax(1), measures], 1)


def _local_contrast(images: Tensor) -> Tensor:
    def local_mean(x: Tensor) -> Tensor:
        coarse = functional.avg_pool2d(x, CONTRAST_WINDOW_PX, ceil_mode=True)
        return _enlarged(coarse, CONTRAST_WINDOW_PX, x, "bilinear")

    detail = images - local_mean(images)
    return detail / (local_mean(detail.abs().mean(1, keepdim=True)) + CONTRAST_FLOOR)


def _enlarged(x: Tensor, factor: int, like: Tensor, mode: str = "nearest") -> Tensor:
    """Cropped, so that a picture may have any size."""
    larger: Tensor = functional.interpolate(x, scale_factor=float(factor), mode=mode)
    return larger[..., : like.shape[2], : like.shape[3]]
