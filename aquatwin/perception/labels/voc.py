"""Pascal VOC labels, as LabelImg writes them: an XML file for each image."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.core.storage.files import read_text
from aquatwin.perception.labels.dataset import (
    MAX_LABEL_FILE_BYTES,
    Dataset,
    ImageIndex,
    LabelledImage,
    Split,
    class_name,
    finite_number,
)
from aquatwin.perception.labels.orientation import Size, upright_shares
from aquatwin.perception.labels.splits import SPLIT_WORDS, named_split


def read_voc(folder: Path, files: Sequence[Path]) -> Dataset:
    index, listed = ImageIndex(folder), _listed_splits(folder)
    repairs: Counter[str] = Counter()
    images = []
    for path in files:
        annotation = _parse(path)
        # Files get renamed in pairs, which leaves the name inside them out of date.
        image = index.find(path.name, path) or index.find(annotation.findtext("filename", ""), path)
        if image is None:
            repairs["label files with no image skipped"] += 1
            continue
        labels = (_label(each, path) for each in annotation.iterfind("object"))
        shares = upright_shares(labels, _size_px(annotation, path), image, repairs)
        split = listed.get(path.stem, named_split(image.parent.relative_to(folder)))
        images.append((split, LabelledImage(image, shares)))
    repairs["images with no label file skipped"] += len(index) - len(images)
    classes = sorted({label.label for _, image in images for label in image.labels})
    return Dataset.of(classes, images, repairs)


def _listed_splits(folder: Path) -> dict[str, Split]:
    lists = folder / "ImageSets" / "Main"
    return {
        name.strip(): split
        for word, split in SPLIT_WORDS.items()
        if (path := lists / f"{word}.txt").exists()
        for name in read_text(path, MAX_LABEL_FILE_BYTES, may_be_empty=True).splitlines()
    }


def _parse(path: Path) -> ElementTree.Element:
    try:
        annotation = ElementTree.fromstring(read_text(path, MAX_LABEL_FILE_BYTES).strip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
    if annotation.tag != "annotation":
        raise InputError(f"{path}: not Pascal VOC labels; export them as VOC, YOLO or COCO")
    return annotation


def _size_px(annotation: ElementTree.Element, path: Path) -> Size | None:
    """The size that the boxes were drawn at. LabelImg sometimes leaves it at zero."""
    if annotation.find("size") is not None:
        width, height = (_number(annotation, f"size/{side}", path) for side in ("width", "height"))
        if width > 0 and height > 0:
            return width, height
    return None


def _label(thing: ElementTree.Element, path: Path) -> Detection:
    if not (name := class_name(thing.findtext("name", ""))):
        raise InputError(f"{path}: an object has no name; give it its class")
    edges = (_number(thing, f"bndbox/{edge}", path) for edge in ("xmin", "ymin", "xmax", "ymax"))
    return Detection(name, Box(*edges))


def _number(parent: ElementTree.Element, key: str, path: Path) -> float:
    text = parent.findtext(key, "")
    try:
        return finite_number(text)
    except ValueError as error:
        raise InputError(f"{path}: {key}: {error}") from error
