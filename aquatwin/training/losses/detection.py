"""The detectors' loss: task-aligned assignment (Feng et al. 2021), then class, box and DFL."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from aquatwin.training.architectures import BoxLossName
from aquatwin.training.losses.boxes import BoxLoss, overlap
from aquatwin.training.networks.detector import BINS, STRIDES_PX, Predictions, decode_boxes

CELLS_PER_LABEL = 10
SCORE_POWER, IOU_POWER = 0.5, 6.0  # how a cell's alignment weighs its class score and its overlap
MIN_REACH_PX = 0.6 * STRIDES_PX[0]  # so that a label smaller than a cell still has candidates
CLASS_GAIN, BOX_GAIN, DFL_GAIN = 1.0, 5.0, 1.0


class Targets(NamedTuple):
    """The G labels of a batch."""

    images: Tensor  # G: which image each is in
    classes: Tensor  # G
    boxes_px: Tensor  # G x 4


class Assignment(NamedTuple):
    """The P cells that are to find something."""

    labels: Tensor  # P: indices into the targets
    cells: Tensor  # P
    quality: Tensor  # P: the class score to aim for


@torch.no_grad()
def assign(found: Predictions, targets: Targets) -> Assignment:
    """Give each label the cells inside it where class score and overlap are best together."""
    low, high = targets.boxes_px[:, None, :2], targets.boxes_px[:, None, 2:]
    reach_px = ((high - low) / 2).clamp(min=MIN_REACH_PX)
    inside = ((found.centres_px - (low + high) / 2).abs() < reach_px).all(2)
    labels, cells = inside.nonzero(as_tuple=True)
    images = targets.images[labels]

    sides = found.side_logits[images, cells]
    boxes_px = decode_boxes(sides, found.centres_px[cells], found.strides_px[cells])
    iou = overlap(boxes_px, targets.boxes_px[labels]).iou
    scores = found.class_logits[images, cells, targets.classes[labels]].sigmoid()
    alignment = scores.pow(SCORE_POWER) * iou.pow(IOU_POWER)

    table = torch.zeros_like(inside, dtype=alignment.dtype).index_put_((labels, cells), alignment)
    least = table.topk(min(CELLS_PER_LABEL, table.shape[1])).values[:, -1]
    chosen = alignment >= least[labels]
    # A cell that two labels choose goes to the one that its box fits better.
    chosen &= iou == _group_maximum(iou * chosen, images * table.shape[1] + cells)

    labels, cells, iou, alignment = (each[chosen] for each in (labels, cells, iou, alignment))
    share = alignment / _group_maximum(alignment, labels).clamp(min=torch.finfo().tiny)
    return Assignment(labels, cells, share * _group_maximum(iou, labels))


def distribution_focal_loss(side_logits: Tensor, reach: Tensor) -> Tensor:
    """Cross entropy to the two bins around each side's true reach in strides (Li et al. 2020)."""
    bins = torch.arange(BINS, device=reach.device)
    wanted = (1 - (reach.clamp(0, BINS - 1)[..., None] - bins).abs()).clamp(min=0)
    return -(wanted * side_logits.log_softmax(-1)).sum(-1).mean(-1)


class DetectionLoss(nn.Module):
    def __init__(self, box_loss: BoxLossName) -> None:
        super().__init__()
        self.box_loss = BoxLoss(box_loss)

    def forward(self, found: Predictions, targets: Targets) -> dict[str, Tensor]:
        labels, cells, quality = assign(found, targets)
        images, target_px = targets.images[labels], targets.boxes_px[labels]
        scores = torch.zeros_like(found.class_logits)
        scores[images, cells, targets.classes[labels]] = quality
        classes = functional.binary_cross_entropy_with_logits(
            found.class_logits, scores, reduction="sum"
        )

        sides = found.side_logits[images, cells]
        centres_px, strides_px = found.centres_px[cells], found.strides_px[cells]
        boxes = self.box_loss(decode_boxes(sides, centres_px, strides_px), target_px)
        reach_px = torch.cat([centres_px - target_px[:, :2], target_px[:, 2:] - centres_px], dim=1)
        distributions = distribution_focal_loss(sides, reach_px / strides_px)

        total = quality.sum().clamp(min=1)
        return {
            "class": CLASS_GAIN * classes / total,
            "box": BOX_GAIN * (boxes * quality).sum() / total,
            "dfl": DFL_GAIN * (distributions * quality).sum() / total,
        }


def _group_maximum(values: Tensor, groups: Tensor) -> Tensor:
    """For each value, the largest in its group."""
    names, members = torch.unique(groups, return_inverse=True)
    return values.new_zeros(len(names)).scatter_reduce(0, members, values, "amax")[members]
