import ast
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import aquatwin

# All that the README, docs, notebooks and examples of 0.3.0 import or name, under `aquatwin`.
SHOWN_BY_0_3_0 = {
    "controllers.net_following": "NetFollower NetGains",
    "core.arrays": "Floats Image",
    "core.camera": "CameraModel",
    "core.commands": "RovCommand",
    "core.frames": "BODY_FROM_CAMERA Pose",
    "core.net": "NetPose standing_defects",
    "core.observation": "Observation",
    "core.pen": "PenLayout",
    "envs": "",
    "hw_adapters.link": "DeviceState Link updated",
    "hw_adapters.video.live": "LiveCamera",
    "hw_adapters.video.stills": "read_still",
    "missions.inspector": "NetInspector inspect_still",
    "perception.detectors.detector": "OnnxDetector",
    "perception.gradient": "GradientEstimator special_mean_gradient",
    "perception.labels.reading": "read_dataset",
    "perception.mesh.motion": "MotionTracker",
    "perception.mesh.pose": "MeshEstimator",
    "perception.mesh.reading": "read_mesh",
    "perception.odometry": "NetOdometer",
    "reporting.drawing": "GREEN RED draw_box",
    "reporting.recording.reader": "Recording",
    "reporting.recording.recorded_run": "RecordedRun",
    "reporting.results": "new_results_folder",
    "scenarios.loading": "load_scenario",
    "sim.camera": "CameraSettings Renderer Scene View",
    "sim.net": "DefectSettings Net NetSettings",
    "sim.rov.dynamics": "advance build_models build_states",
    "sim.rov.vehicle": "load_vehicle",
    "sim.water": "Water",
    "sim.wildlife": "School",
    "training.architectures": "ARCHITECTURES",
    "training.recipe": "Recipe",
    "workflows.compare.job": "compare_surveys",
    "workflows.dataset.subjects": "subject_of",
    "workflows.dataset.writing": "write_dataset",
    "workflows.inspect.dive.mapping": "Dive",
    "workflows.inspect.job": "InspectOptions",
    "workflows.inspect.start": "inspect_footage",
    "workflows.models.evaluate": "evaluate",
    "workflows.models.job": "TrainingJob",
    "workflows.models.train": "train",
    "workflows.run": "run_scenario",
}


@pytest.mark.parametrize(("module", "names"), SHOWN_BY_0_3_0.items())
def test_what_0_3_0_showed_is_still_defined_there(module, names):
    imported = resolve_name(f"aquatwin.{module}:")
    for name in names.split():
        value = getattr(imported, name)
        if name[0].islower() or isinstance(value, type):
            assert value.__module__.startswith(imported.__name__)


def test_type_checkers_see_the_very_names_that_are_exported():
    tree = ast.parse(Path(aquatwin.__file__).read_text("utf-8"))
    (for_checkers,) = (node.body for node in tree.body if isinstance(node, ast.If))
    seen = {x.asname: resolve_name(f"{n.module}:{x.name}") for n in for_checkers for x in n.names}
    assert seen == {name: getattr(aquatwin, name) for name in dir(aquatwin)}
    assert not hasattr(aquatwin, "runn")


def test_the_help_loads_no_large_library():
    program = "import sys, aquatwin.cli.app as a; a.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"cv2", "matplotlib", "numba", "numpy", "pydantic", "torch"}.isdisjoint(loaded)
