"""The three readers, on drawn boxes and on damaged files."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aquatwin.core.errors import InputError
from aquatwin.perception.labels.reading import read_dataset

WIDTH, HEIGHT = 64, 32  # powers of two, so that every share of them is exact
CLASSES = ("hole", "røye")


def yolo_files(boxes):
    rows = (
        f"{kind} {(x + w / 2) / WIDTH} {(y + h / 2) / HEIGHT} {w / WIDTH} {h / HEIGHT}\n"
        for kind, x, y, w, h in boxes
    )
    return {"a.txt": "".join(rows), "classes.txt": "\n".join(CLASSES)}


def voc_files(boxes):
    objects = "".join(
        f"<object><name>{CLASSES[kind]}</name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
        f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
        for kind, x, y, w, h in boxes
    )
    size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
    return {"a.xml": f"<annotation>{size}{objects}</annotation>"}


def coco_files(boxes):
    coco = {
        "categories": [{"id": kind, "name": name} for kind, name in enumerate(CLASSES)],
        "images": [{"id": 1, "file_name": "a.png", "width": WIDTH, "height": HEIGHT}],
        "annotations": [{"image_id": 1, "category_id": kind, "bbox": box} for kind, *box in boxes],
    }
    return {"a.json": json.dumps(coco)}


every_format = pytest.mark.parametrize("files_of", [yolo_files, voc_files, coco_files])
# A class, then left, top, width and height. Some are empty, turned over or outside the picture.
BOXES = st.tuples(st.integers(0, 1), st.integers(-20, 70), *[st.integers(-10, 35)] * 3)


def read_labels(files):
    with TemporaryDirectory() as folder:
        PIL.Image.new("RGB", (WIDTH, HEIGHT)).save(Path(folder, "a.png"))
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        ((image,),) = read_dataset(Path(folder)).splits.values()
    return image.labels_px(WIDTH, HEIGHT)


def visible_parts(boxes):
    for kind, x, y, w, h in boxes:
        left, right = max(min(x, x + w), 0), min(max(x, x + w), WIDTH)
        top, bottom = max(min(y, y + h), 0), min(max(y, y + h), HEIGHT)
        if left < right and top < bottom:
            yield CLASSES[kind], (left, top, right, bottom)


@every_format
@settings(max_examples=25)
@given(boxes=st.lists(BOXES, max_size=6))
def test_each_box_is_read_once_as_the_part_of_it_that_is_in_the_picture(files_of, boxes):
    labels = read_labels(files_of(boxes + boxes[:1]))
    assert sorted((x.label, x.box) for x in labels) == sorted(set(visible_parts(boxes)))


@every_format
@settings(max_examples=40)
@given(share=st.floats(0, 1), deleted=st.integers(0, 4), typed=st.text('09-.e<>"{ \n', max_size=3))
def test_a_damaged_file_gives_sound_boxes_or_is_refused(files_of, share, deleted, typed):
    files = files_of([(0, 8, 4, 16, 8), (1, 40, 20, 10, 10)])
    name, text = next(iter(files.items()))
    at = round(share * len(text))
    try:
        labels = read_labels(files | {name: text[:at] + typed + text[at + deleted :]})
    except InputError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal:
        assert name in refusal or "no labels found" in refusal or "none of the labelled" in refusal
        return
    for x0, y0, x1, y1 in (label.box for label in labels):
        assert 0 <= x0 < x1 <= WIDTH
        assert 0 <= y0 < y1 <= HEIGHT
