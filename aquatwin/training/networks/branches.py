"""Pretrained encoders, whose features are added to those of a detector's own backbone."""

from typing import ClassVar, Self

from torch import Tensor, nn
from torch.nn import functional

from aquatwin.training.architectures import DINO, MOBILENET, BranchName
from aquatwin.training.networks import dino
from aquatwin.training.networks.classifier import MOBILENET_STAGES, mobilenet_v2, standardised

LAST_STAGES = (2, 4, 6)  # of MobileNetV2, at strides 8, 16 and 32


class Branch(nn.Module):
    """Adds an encoder's features to a backbone's three coarsest maps, through 1 x 1 adapters.

    The encoder stays frozen: trained on, it would trade what it knows of real pictures for the
    look of rendered ones (Hinterstoisser et al. 2018).
    """

    repository: ClassVar[str]  # of the encoder's weights, on Hugging Face
    encoder_name: ClassVar[str]  # in a model file

    def __init__(self, encoder: nn.Module, widths_in: list[int], widths: list[int]) -> None:
        super().__init__()
        self.add_module(self.encoder_name, encoder.requires_grad_(False).eval())
        self.adapters = nn.ModuleList(
            nn.Conv2d(width_in, width, 1, bias=False)
            for width_in, width in zip(widths_in, widths[1:], strict=True)
        )
        for weight in self.adapters.parameters():
            nn.init.zeros_(weight)  # so a trained detector can gain the branch and lose nothing

    @property
    def encoder(self) -> nn.Module:
        return self.get_submodule(self.encoder_name)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.eval()
        return self

    def forward(self, images: Tensor, maps: list[Tensor]) -> list[Tensor]:
        added = self.adapted(standardised(images))
        return [maps[0], *(own + other for own, other in zip(maps[1:], added, strict=True))]

    def adapted(self, images: Tensor) -> list[Tensor]:
        """The adapters' maps at strides 8, 16 and 32."""
        raise NotImplementedError


class ImagenetBranch(Branch):
    repository, encoder_name = f"timm/{MOBILENET}", "mobilenet"

    def __init__(self, widths: list[int]) -> None:
        widths_in = [MOBILENET_STAGES[stage - 1][0] for stage in LAST_STAGES]
        super().__init__(mobilenet_v2(class_count=1)[:4], widths_in, widths)

    def adapted(self, images: Tensor) -> list[Tensor]:
        *stem, stages = self.encoder.children()
        x, features = images, []
        for layer in stem:
            x = layer(x)
        for number, stage in enumerate(stages.children()):
            x = stage(x)
            if number in LAST_STAGES:
                features.append(x)
        return [adapter(x) for adapter, x in zip(self.adapters, features, strict=True)]


class DinoBranch(Branch):
    """A transformer has one stride, so the pyramid is resampled from it (Li et al. 2022)."""

    repository, encoder_name = DINO, "transformer"

    def __init__(self, widths: list[int]) -> None:
        super().__init__(dino.VisionTransformer(), [dino.FEATURE_WIDTH] * 3, widths)

    def adapted(self, images: Tensor) -> list[Tensor]:
        features = self.encoder(images)
        fine, middle, coarse = self.adapters
        return [
            functional.interpolate(fine(features), scale_factor=2.0, mode="bilinear"),
            middle(features),
            coarse(functional.avg_pool2d(features, 2)),
        ]


BRANCHES: dict[BranchName, type[ImagenetBranch | DinoBranch]] = {
    "imagenet": ImagenetBranch,
    "dino": DinoBranch,
}


def weights_prefix(branch: BranchName) -> str:
    """Of its weights' names in a detector's file."""
    return f"trunk.{branch}."
