"""The state of one video's analysis, and how it is saved for resuming."""

import hashlib
import io
import pickle
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from aquatwin.missions.inspector import NetInspector
from aquatwin.perception.frozen import FreezeDetector
from aquatwin.workflows.inspect.dive.tracing import Tracer

# The packages and modules whose classes make up a watcher.
_OWN_CODE = (
    "aquatwin.core.",
    "aquatwin.missions.inspector.",
    "aquatwin.perception.frozen.",
    "aquatwin.perception.segmentation.",
    "aquatwin.perception.mesh.",
    "aquatwin.perception.odometry.",
    "aquatwin.workflows.inspect.dive.tracing.",
)
_CONTAINERS = frozenset(
    {
        "collections.deque",
        "numpy._core.multiarray._reconstruct",
        "numpy._core.multiarray.scalar",
        "numpy._core.numeric._frombuffer",
        "numpy.dtype",
        "numpy.ndarray",
    }
)


class Watcher(NamedTuple):
    inspector: NetInspector
    freezes: FreezeDetector
    tracer: Tracer | None  # for a dive with a log


def pickled(watcher: Watcher | None) -> bytes:
    return pickle.dumps(watcher and tuple(watcher))


def unpickled(saved: bytes) -> Watcher:
    """Raises UnpicklingError for anything else."""
    try:
        watcher = Watcher(*_Unpickler(io.BytesIO(saved)).load())
    except (AttributeError, EOFError, ImportError, TypeError) as error:
        raise pickle.UnpicklingError("not a watcher") from error
    if not isinstance(watcher.inspector, NetInspector):
        raise pickle.UnpicklingError("not a watcher")
    return watcher


@cache
def code_version() -> str:
    """Changes with any edit to a watcher's classes, which an older pickle may then not fit."""
    root, digest = Path(__file__).parents[3], hashlib.sha256()
    for path in sorted(root.glob("aquatwin/**/*.py")):
        if ".".join(path.relative_to(root).parts).startswith(_OWN_CODE):
            digest.update(path.read_bytes())
    return digest.hexdigest()


class _Unpickler(pickle.Unpickler):
    """Builds a watcher's own classes and arrays, so a folder from elsewhere can run no code."""

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" in _CONTAINERS:
            return super().find_class(module, name)
        if f"{module}.".startswith(_OWN_CODE):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of an inspector")
