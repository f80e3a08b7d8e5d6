import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from aquatwin.core.errors import InputError
from aquatwin.perception.detectors.detector import OnnxDetector

WIDE_IMAGE = np.zeros((320, 1280, 3), np.uint8)


def foreign_model(path, rows, names="{0: 'salmon', 1: \"pike's\"}", precision=np.float32):
    """A 640 px model in the usual export layout, whose answer is always `rows`."""
    output = np.zeros((1, len(rows[0]), 8400), precision)
    output[0, :, : len(rows)] = np.transpose(rows)
    kind = helper.np_dtype_to_tensor_dtype(output.dtype)
    graph = helper.make_graph(
        [helper.make_node("Constant", [], ["output0"], value=numpy_helper.from_array(output))],
        "foreign",
        [helper.make_tensor_value_info("images", kind, (1, 3, 640, 640))],
        [helper.make_tensor_value_info("output0", kind, output.shape)],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"names": names} if names else {})
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("precision", [np.float32, np.float16])
def test_a_foreign_models_boxes_come_back_in_source_pixels(tmp_path, precision):
    # The wide image is halved, and lies 240 px down the square input.
    path = foreign_model(tmp_path / "m.onnx", [[100, 300, 40, 20, 0.1, 0.75]], precision=precision)
    (found,) = OnnxDetector(path).detect(WIDE_IMAGE)
    assert (found.label, found.confidence) == ("pike's", 0.75)
    assert found.box == pytest.approx((160, 100, 240, 140))


def test_one_thing_gets_one_box_and_faint_or_outlying_ones_get_none(tmp_path):
    rows = [
        [100, 300, 40, 20, 0.6, 0],
        [102, 300, 40, 20, 0, 0.9],
        [300, 300, 40, 20, 0.5, 0],
        [500, 300, 40, 20, 0.2, 0],
        [300, 100, 40, 20, 0.9, 0],
    ]
    found = OnnxDetector(foreign_model(tmp_path / "m.onnx", rows)).detect(WIDE_IMAGE)
    assert [(x.label, round(x.box.centre[0])) for x in found] == [("pike's", 204), ("salmon", 600)]


def test_a_model_with_no_names_numbers_its_classes(tmp_path):
    path = foreign_model(tmp_path / "m.onnx", [[0] * 7], names=None)
    assert OnnxDetector(path).classes == ("0", "1", "2")


def test_another_output_layout_is_refused(tmp_path):
    with pytest.raises(InputError, match="1 x 38 x 8400, not"):
        OnnxDetector(foreign_model(tmp_path / "segments.onnx", [[0] * 38]))


@pytest.mark.parametrize(
    ("name", "message"), [("best.pt", "export it as ONNX"), ("best.onnx", "not an ONNX model")]
)
def test_a_pickle_is_never_loaded(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\x80\x04N.")
    with pytest.raises(InputError, match=message):
        OnnxDetector(tmp_path / name)


def test_detection_needs_none_of_the_training_libraries():
    program = (
        "import sys; sys.modules.update(torch=None, onnx=None, faster_coco_eval=None)\n"
        "import aquatwin.workflows.models.detect, aquatwin.perception.detectors.classifier"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
