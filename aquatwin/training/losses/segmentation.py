"""The net segmenter's loss. A user counts defects, not pixels, so two of its terms do too."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aquatwin.core.segmentation import UNLABELLED, Measure, Region

DEFECTS = [Region.HOLE, Region.PLASTIC]
NEIGHBOURHOOD = 15  # places; about a small hole with its rim
MARGIN = 5  # places round a defect in which an alarm is not false
ALARM_PLACES = 6
MEASURE_WEIGHTS = (1.5, 0.5, 0.5)
MISS_WEIGHT, ALARM_WEIGHT = 0.35, 0.2


class SegmentationLoss(nn.Module):
    def forward(
        self, logits: Tensor, measures: Tensor, regions: Tensor, true_measures: Tensor
    ) -> dict[str, Tensor]:
        errors = functional.cross_entropy(
            logits, regions, ignore_index=UNLABELLED, reduction="none"
        )
        probabilities = logits.softmax(1)[:, DEFECTS]
        is_defect = torch.stack([regions == region for region in DEFECTS], 1).float()

        # A small defect counts as much as a large one, and so does the mesh that bounds it.
        defect = is_defect.sum(1, keepdim=True)
        density = functional.avg_pool2d(defect, NEIGHBOURHOOD, 1, NEIGHBOURHOOD // 2)
        weights = _grown(defect, 3) * (1 / (density + 0.02) - 0.9)
        missed = (errors * weights[:, 0]).sum() / (weights.sum() + 1)

        excused = _grown(is_defect + (regions == UNLABELLED)[:, None], MARGIN) > 0
        alarms = probabilities.masked_fill(excused, 0).flatten(2).topk(ALARM_PLACES).values
        alarmed = -torch.log1p(-0.999 * alarms).mean(2).sum(1).mean()

        known = true_measures.isfinite().float()
        known[:, Measure.LOG_HOLE_WIDTH] *= weights[:, 0]
        residual_losses = functional.smooth_l1_loss(
            measures, true_measures.nan_to_num(), reduction="none", beta=0.1
        )
        means = (residual_losses * known).sum((0, 2, 3)) / (known.sum((0, 2, 3)) + 1)
        return {
            "class": errors.mean(),
            "defect": MISS_WEIGHT * missed + ALARM_WEIGHT * alarmed,
            "measure": means @ means.new_tensor(MEASURE_WEIGHTS),
        }


def _grown(mask: Tensor, side: int) -> Tensor:
    return functional.max_pool2d(mask, side, 1, side // 2)
