"""The one way that this package compiles a function."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
from numba.core.compiler import Compiler

from aquatwin.core.process.garbage import collector_paused
from aquatwin.core.storage.files import private_temporary_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_compile: Any = numba.njit
_config: Any = numba.config
_overload: Any = numba.extending.overload

CORES: int = _config.NUMBA_NUM_THREADS


class _Compiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        with collector_paused():
            return super().compile_extra(func)  # type: ignore[no-untyped-call]


# Reordering lets loops vectorise. NaN and infinity keep their meaning: NaN says "unknown".
_FAST_MATH = {"afn", "arcp", "contract", "nsz", "reassoc"}
# A call that stayed a call would reach one copy of its callee in the run that compiles and another
# in later runs, and the two round differently. So every callee is compiled into its caller.
_OPTIONS = {
    "error_model": "numpy",
    "fastmath": _FAST_MATH,
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": _Compiler,
}


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL while running."""
    return cast(Function, _cached(function, nogil=True))


def inlined(function: Function) -> Function:
    """A piece of a kernel. It is quicker to compile, as it gets no entry from Python until used.

    That entry keeps the GIL: handing it over would take longer than the work.
    """
    entry = _cached(function)

    @wraps(function)
    def piece(*arguments: object, **keywords: object) -> object:
        return entry(*arguments, **keywords)

    _overload(piece, jit_options=_OPTIONS, strict=False)(lambda *_, **__: function)
    return cast(Function, piece)


def cache_folder() -> Path | None:
    """Where Numba keeps this file's compiled code, if it can write anywhere."""
    path = _cached(cache_folder).stats.cache_path
    return path and Path(path)


def _cached(function: Callable[..., Any], **options: bool) -> Any:
    try:
        return _compile(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # Numba can write neither beside the source nor in the home folder
        folder = private_temporary_folder()
        _config.CACHE_DIR = str(folder or "")
        return _compile(cache=folder is not None, **_OPTIONS, **options)(function)
