"""The one way that this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering lets loops vectorise. NaN and infinity keep their meaning: NaN says "unknown".
_FAST_MATH = {"afn", "arcp", "contract", "nsz", "reassoc"}
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH}
_compile: Any = numba.njit


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL while running."""
    return cast(Function, _compile(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small piece of a kernel into its caller, so that the caller's loop vectorises."""
    return cast(Function, _compile(forceinline=True, **_OPTIONS)(function))
