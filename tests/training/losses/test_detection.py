import math

import pytest
import torch

from aquatwin.training.losses.detection import (
    CELLS_PER_LABEL,
    DetectionLoss,
    Targets,
    assign,
    distribution_focal_loss,
)
from aquatwin.training.networks.detector import BINS, Predictions


def predictions(images=1):
    """An 8 x 8 grid of stride 8, where each cell offers a 32 px square around itself."""
    centres = torch.cartesian_prod(*[torch.arange(4.0, 64, 8)] * 2)
    sides = torch.full((images, 64, 4, BINS), -30.0).index_fill(3, torch.tensor(2), 30.0)
    return Predictions(sides, torch.zeros(images, 64, 2), centres, torch.full((64, 1), 8.0))


def targets(*boxes, images=None):
    zeros = torch.zeros(len(boxes), dtype=torch.long)
    return Targets(images if images is not None else zeros, zeros, torch.tensor(boxes).view(-1, 4))


def test_the_cell_whose_box_is_the_label_aims_for_a_full_score():
    found = predictions()
    _, cells, quality = assign(found, targets([12.0, 12, 44, 44]))
    assert found.centres_px[cells[quality.argmax()]].tolist() == [28, 28]
    assert quality.max().item() == pytest.approx(1)
    assert 1 < len(cells) <= CELLS_PER_LABEL


def test_a_label_smaller_than_a_cell_still_gets_one():
    assert len(assign(predictions(), targets([15.0, 15, 17, 17])).cells) > 0


def test_a_contested_cell_serves_one_label_in_an_image_but_is_free_in_another():
    boxes = [12.0, 12, 44, 44], [13.0, 14, 47, 45]
    together = assign(predictions(), targets(*boxes)).cells
    apart = assign(predictions(2), targets(*boxes, images=torch.tensor([0, 1]))).cells
    assert len(together) == len(together.unique())
    assert len(apart) > len(apart.unique())


def test_dfl_is_least_at_the_entropy_of_the_two_neighbouring_bins():
    wanted = torch.zeros(1, 4, BINS).index_fill(2, torch.tensor(3), 0.75)
    wanted[..., 4] = 0.25
    loss = distribution_focal_loss((wanted + 1e-9).log(), torch.full((1, 4), 3.25))
    assert loss.item() == pytest.approx(-0.75 * math.log(0.75) - 0.25 * math.log(0.25), abs=1e-5)


def test_a_batch_with_no_labels_is_all_background():
    losses = DetectionLoss("wiou")(predictions(), targets())
    assert losses["class"].item() == pytest.approx(64 * 2 * math.log(2))
    assert losses["box"] == losses["dfl"] == 0
