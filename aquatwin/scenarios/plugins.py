"""A user's own class, named in a scenario as `file.py:Class`."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from pydantic import AfterValidator

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.errors import InputError, RobotFault, suggestion
from aquatwin.core.net import NetPose
from aquatwin.core.protocols import Controller, Estimator

_REFERENCE = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)")


def is_plugin(name: str) -> bool:
    return _REFERENCE.fullmatch(name) is not None


def builtin_or_plugin(*builtins: str, also: Callable[[str], bool] | None = None) -> AfterValidator:
    """Checks the name of a part without importing anything. `also` accepts further names."""

    def check(name: str) -> str:
        if name in builtins or is_plugin(name) or (also and also(name)):
            return name
        raise ValueError(f"{suggestion(name, builtins)} (or your own, as file.py:Class)")

    return AfterValidator(check)


def refuse_tuning_own(scenario: str, controller: str) -> None:
    if controller not in ("pid", "cascade", "onboard"):
        raise InputError(
            f"{scenario}: mission.controller: only the built-in controllers can be tuned; "
            "`aquatwin sweep` can vary the parameters of your own"
        )


def build_plugin(reference: str, protocol: type, params: Mapping[str, Any], **offered: Any) -> Any:
    """Run the file and build its class from `params`, plus the `offered` values that it names."""
    file, _, name = reference.rpartition(":")
    classes = dict(inspect.getmembers(_import(Path(file)), inspect.isclass))
    if name not in classes:
        raise InputError(f"{file}: no class {name}; {suggestion(name, classes)}")
    if not issubclass(classes[name], protocol):
        methods = ", ".join(method for method in vars(protocol) if not method.startswith("_"))
        raise InputError(f"{reference}: a {protocol.__name__} needs the method {methods}")
    signature = inspect.signature(classes[name])
    arguments = {key: value for key, value in offered.items() if key in signature.parameters}
    arguments |= params
    try:
        signature.bind(**arguments)
    except TypeError as error:
        given = ", ".join(offered | dict(params)) or "nothing"
        raise InputError(
            f"{reference}: its parameters do not fit: {error}; the scenario can give it {given}"
        ) from error
    return classes[name](**arguments)


@dataclass(frozen=True)
class CheckedController:
    """A wrong answer ends the run by name, where it would fail deep inside the mission."""

    reference: str
    own: Controller
    axes: tuple[str, ...]

    def update(self, errors: Floats, dt_s: float) -> Floats:
        answer = self.own.update(errors, dt_s)
        with suppress(TypeError, ValueError):
            return np.atleast_1d(answer).astype(float, casting="same_kind").reshape(len(self.axes))
        wanted = ", ".join(self.axes)
        raise RobotFault(f"{self.reference}: update must return [{wanted}], not {answer!r}")


@dataclass(frozen=True)
class CheckedEstimator:
    """The same, for an estimator."""

    reference: str
    own: Estimator

    def estimate(self, image: Image) -> NetPose | None:
        pose = self.own.estimate(image)
        if not isinstance(pose, NetPose | None):
            raise RobotFault(
                f"{self.reference}: estimate must return an aquatwin.NetPose or None, not {pose!r}"
            )
        return pose


def _import(file: Path) -> ModuleType:
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # last, so that its neighbours hide no installed module
    module = ModuleType(f"aquatwin_plugin_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    SourceFileLoader(module.__name__, str(file)).exec_module(module)
    return module
