"""The ROV paper's classifier of the distance to a net."""

from pathlib import Path

from aquatwin.core.arrays import Image
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.images import resized
from aquatwin.perception.detectors.model import OnnxModel

DISTANCE_CLASSES = ("far", "good", "close")
VIEW_ASPECT = 16 / 9


def classifier_view(image: Image, width_px: int) -> Image:
    """The image's central band at full width, so that the mesh keeps its scale in any format."""
    height, width = image.shape[:2]
    spare = max(0, height - round(width / VIEW_ASPECT)) // 2
    return resized(image[spare : height - spare], width_px, round(width_px / VIEW_ASPECT))


class OnnxClassifier:
    """`model` is the name of a shipped model, or the path of an ONNX file."""

    def __init__(self, model: str | Path = "net-distance", threads: int = 1) -> None:
        self.model = OnnxModel(model, threads)
        info = self.model.info
        if info is None or info.task != "classify":
            raise InputError(f"{self.model.path}: not made by `aquatwin train --arch distance`")
        self.classes, self.size_px = info.classes, info.size_px

    def classify(self, image: Image) -> dict[str, float]:
        """The probability of each class."""
        probabilities = self.model.run(classifier_view(image, self.size_px))
        return dict(zip(self.classes, probabilities.tolist(), strict=True))
