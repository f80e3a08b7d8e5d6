"""The detectors that `--arch` names, as sets of the papers' changes to two baselines."""

from typing import Literal, Self

from pydantic import model_validator

from aquatwin.core.settings import Settings

BoxLossName = Literal["ciou", "giou", "eiou", "siou", "wiou", "shapeiou", "wise-shapeiou"]
Change = Literal["pconv", "lgfb", "faster-ema", "repbi-pan", "blend"]
BranchName = Literal["imagenet", "dino"]
Baseline = Literal["baseline-s", "baseline-n"]

CHANGES: dict[Baseline, tuple[Change, ...]] = {
    "baseline-s": ("pconv", "lgfb"),
    "baseline-n": ("faster-ema", "repbi-pan", "blend"),
}


class Architecture(Settings):
    baseline: Baseline
    """The shape of YOLOv5s or of YOLOv8n."""
    changes: tuple[Change, ...] = ()
    """The papers' changes that are switched on."""
    box_loss: BoxLossName = "ciou"
    """The loss on a box's overlap with its label."""
    imagenet: bool = False
    """Whether a frozen MobileNetV2 adds its features to the backbone's."""
    dino: bool = False
    """Whether a frozen DINOv2 does."""

    @model_validator(mode="after")
    def _changes_suit_the_baseline(self) -> Self:
        known = CHANGES[self.baseline]
        for change in self.changes:
            if change not in known:
                raise ValueError(f"{self.baseline} takes {', '.join(known)}, but not {change}")
        if "blend" in self.changes and "repbi-pan" not in self.changes:
            raise ValueError("blend is a part of repbi-pan, so it needs that too")
        return self


ARCHITECTURES = {
    "fishway": Architecture(
        baseline="baseline-n", changes=("faster-ema", "repbi-pan"), box_loss="wiou"
    ),
    "pwsl": Architecture(
        baseline="baseline-s", changes=("pconv", "lgfb"), box_loss="wise-shapeiou"
    ),
    "baseline-n": Architecture(baseline="baseline-n"),
    "baseline-s": Architecture(baseline="baseline-s"),
}

DISTANCE = "distance"  # the --arch of the far, good and close classifier
SEGMENTER = "segmenter"  # that of the net segmenter
SEGMENTER_SIZE_PX = 640
MOBILENET = "mobilenetv2_100.ra_in1k"
DINO = "facebook/dinov2-small"
MOBILENET_V4 = "mobilenetv4_conv_small.e2400_r224_in1k"
