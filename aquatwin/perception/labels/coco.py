"""COCO labels: one JSON file for many images."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, PositiveInt
from pydantic_core import from_json

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.core.settings import validate
from aquatwin.core.storage.files import read_text
from aquatwin.perception.labels.dataset import Dataset, ImageIndex, LabelledImage, class_name
from aquatwin.perception.labels.orientation import upright_shares
from aquatwin.perception.labels.splits import named_split

MAX_COCO_BYTES = 600_000_000  # COCO's own training file has 470 MB


class _Category(BaseModel):
    id: int | str
    name: Annotated[str, Field(min_length=1), AfterValidator(class_name)]


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: PositiveInt
    height: PositiveInt


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool = False


class _Coco(BaseModel):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[_Annotation] = []


def read_coco(folder: Path, paths: Sequence[Path]) -> Dataset | None:
    """The COCO files among `paths`, with their images below `folder`. None if there is none."""
    files = {path: coco for path in paths if (coco := _parse(path))}
    if not files:
        return None
    index = ImageIndex(folder)
    repairs: Counter[str] = Counter()
    images = [
        (named_split(path.relative_to(folder)), image)
        for path, coco in files.items()
        for image in _images(path, coco, index, repairs)
    ]
    named = dict.fromkeys(each.name for coco in files.values() for each in coco.categories)
    used = {label.label for _, image in images for label in image.labels}
    repairs["classes with no boxes left out"] += len(named.keys() - used)
    return Dataset.of((name for name in named if name in used), images, repairs)


def _parse(path: Path) -> _Coco | None:
    try:
        content = from_json(read_text(path, MAX_COCO_BYTES))
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    is_coco = isinstance(content, dict) and "images" in content
    return validate(_Coco, content, path) if is_coco else None


def _images(
    path: Path, coco: _Coco, index: ImageIndex, repairs: Counter[str]
) -> Iterator[LabelledImage]:
    names = {category.id: category.name for category in coco.categories}
    labels = defaultdict(list)
    for number, annotation in enumerate(coco.annotations):
        if annotation.category_id not in names:
            raise InputError(
                f"{path}: annotations.{number}.category_id: {annotation.category_id} is not among "
                "the categories; add it there"
            )
        if annotation.iscrowd:
            repairs["crowd regions dropped"] += 1
            continue
        x, y, width, height = annotation.bbox
        box = Box(x, y, x + width, y + height)
        labels[annotation.image_id].append(Detection(names[annotation.category_id], box))
    for image in coco.images:
        drawn, size_px = labels.pop(image.id, []), (image.width, image.height)
        if found := index.find(image.file_name, path):
            yield LabelledImage(found, upright_shares(drawn, size_px, found, repairs))
        else:
            repairs["listed images that are missing skipped"] += 1
    repairs["boxes of unlisted images dropped"] += sum(map(len, labels.values()))
