"""SIMD for kernels: a number type that holds one float for each of several vehicles.

A piece of a kernel that does not branch on its numbers runs on lanes as it is written. LLVM cuts
each operation to the vector width of the processor that compiles it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typeconv.castgraph import Conversion
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import inlined

LANES = 8

_numba: Any = extending
_types: Any = types
_Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]
_intrinsic: _Decorator = _numba.intrinsic
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_UNALIGNED = ir.LiteralStructType([_VECTOR], packed=True)


class Blocks:
    """Records that hold only floats, stored `LANES` to a block with each float's lanes adjacent.

    `numbers` is block x float x lane. At first every lane, spare ones too, holds the one `record`.
    """

    def __init__(self, record: NDArray[np.void], count: int) -> None:
        self._dtype = record.dtype
        self.numbers = np.tile(record.view(float)[:, None], (math.ceil(count / LANES), 1, LANES))

    def records(self, rows: NDArray[np.intp]) -> NDArray[np.void]:
        """Copies."""
        blocks, lanes = np.divmod(rows, LANES)
        return np.frombuffer(self.numbers[blocks, :, lanes].ravel(), self._dtype)

    def put(self, rows: NDArray[np.intp], floats: Floats) -> None:
        """Each row of `floats` is one record's."""
        blocks, lanes = np.divmod(rows, LANES)
        self.numbers[blocks, :, lanes] = floats


class _LanesType(_types.Type):  # type: ignore[misc]
    bitwidth = 64 * LANES

    def can_convert_from(self, _: object, other: object) -> Conversion | None:
        return Conversion.safe if isinstance(other, _types.Number) else None

    def unify(self, _: object, other: object) -> "_LanesType | None":
        return self if isinstance(other, _types.Number) else None


_lanes = _LanesType("lanes")


@_numba.register_model(_LanesType)
class _LanesModel(_numba.models.PrimitiveModel):  # type: ignore[misc]
    """A vector in registers. In memory it has no alignment, as NumPy promises none this large."""

    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _VECTOR)

    def get_data_type(self) -> Any:
        return _UNALIGNED

    def as_data(self, builder: Any, value: Any) -> Any:
        return builder.insert_value(_UNALIGNED(ir.Undefined), value, 0)

    def from_data(self, builder: Any, value: Any) -> Any:
        return builder.extract_value(value, 0)


class _BlockType(_types.Record):  # type: ignore[misc]
    """A record of lanes. NumPy has no such type, and is told only its size."""

    @property
    def dtype(self) -> np.dtype[np.void]:
        return np.dtype((np.void, self.size))


_numba.register_model(_BlockType)(_numba.models.RecordModel)


@_intrinsic
def as_lanes(_: Any, block: Any, dtype: Any) -> Any:
    """One block of `Blocks.numbers`, as a record of `dtype` that has lanes for its floats."""
    record = _with_lanes(dtype.dtype)

    def point(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        data = context.make_array(block)(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(record))

    return record(block, dtype), point


@_intrinsic
def lane(_: Any, value: Any, number: Any) -> Any:
    """The float in one lane. A plain float is the same in all of them."""

    def extract(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments) if value == _lanes else arguments[0]

    return _types.float64(value, _types.intp), extract


@inlined
def highest(value: float) -> float:
    """Of all lanes."""
    most: float = lane(value, 0)
    for number in range(1, LANES):
        most = max(most, lane(value, number))
    return most


@inlined
def store_rows(block: Floats, rows: Floats) -> None:
    """Put up to `LANES` rows into the first floats of a block's records."""
    for number in range(len(rows)):
        for column in range(rows.shape[1]):
            block[column, number] = rows[number, column]


def _with_lanes(kind: Any) -> Any:
    if isinstance(kind, _types.NestedArray):
        return _types.NestedArray(_with_lanes(kind.dtype), kind.shape)
    if isinstance(kind, _types.Record):
        fields = [
            (name, {"type": _with_lanes(field.type), "offset": field.offset * LANES})
            for name, field in kind.fields.items()
        ]
        return _BlockType(fields, kind.size * LANES, aligned=False)
    return {_types.float64: _lanes}[kind]


def _broadcast(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    number, vector = context.cast(builder, value, kind, _types.float64), _VECTOR(ir.Undefined)
    for place in range(LANES):
        vector = builder.insert_element(vector, number, ir.IntType(32)(place))
    return vector


def _define(function: Callable[..., Any], emit: Callable[..., Any], arity: int = 2) -> None:
    """Let a function take lanes, alone or beside plain numbers. `emit` writes its instructions."""

    def signature(*kinds: Any) -> Any:
        numeric = all(isinstance(kind, _LanesType | _types.Number) for kind in kinds)
        return _lanes(*[_lanes] * arity) if numeric and _lanes in kinds else None

    typer = (lambda a: signature(a)) if arity == 1 else (lambda a, b: signature(a, b))
    _numba.type_callable(function)(lambda _: typer)
    lower = _numba.lower_builtin(function, *[_LanesType] * arity)
    lower(lambda _, builder, __, arguments: emit(builder, *arguments))


def _llvm(name: str) -> Callable[..., Any]:
    def call(builder: Any, value: Any) -> Any:
        kind, symbol = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{name}.v{LANES}f64"
        function = cgutils.get_or_insert_function(builder.module, kind, symbol)  # type: ignore[no-untyped-call]
        return builder.call(function, [value])

    return call


def _comparison(sign: str) -> Callable[..., Any]:
    """It gives 1 or 0 in each lane, which multiply and add as a plain comparison's result does."""
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(sign, a, b), _VECTOR)


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, b, a), b, a)


_numba.lower_cast(_types.Number, _LanesType)(_broadcast)
for _name, _emit in {
    "add": ir.IRBuilder.fadd,
    "sub": ir.IRBuilder.fsub,
    "mul": ir.IRBuilder.fmul,
    "truediv": ir.IRBuilder.fdiv,
}.items():
    _define(getattr(operator, _name), _emit)
    _define(getattr(operator, f"i{_name}"), _emit)
_define(operator.le, _comparison("<="))
_define(operator.ge, _comparison(">="))
_define(min, _choice("<"))
_define(max, _choice(">"))
_define(operator.neg, ir.IRBuilder.fneg, arity=1)
_define(abs, _llvm("fabs"), arity=1)
_define(math.sqrt, _llvm("sqrt"), arity=1)
