"""From a name or a file, plus changes, to a checked scenario."""

import os
import re
import tomllib
from collections.abc import Container, Iterable, Mapping
from functools import reduce
from importlib import import_module
from pathlib import Path
from textwrap import shorten
from typing import Any

from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.settings import merged, read_toml, validate
from aquatwin.scenarios.schema import MAX_DESCRIPTION, Scenario

BUILTIN = Path(__file__).parent / "builtin"
# Each is in scenarios/<kind>/schema.py.
KINDS = {"net": "NetScenario", "fish": "FishScenario", "fishway": "FishwayScenario"}
GAINS_FILE = "gains.toml"

_NAMES_A_FILE = re.compile(r".+\.(toml|onnx|csv|py:\w+)", re.IGNORECASE)
_NAMES_A_SHAPE = re.compile(r".+\.(urdf|stl|obj|gltf|glb|png|jpe?g)", re.IGNORECASE)
_CHANGED = "Changed for this run"
_VALUE_LETTERS = 80
_FREE_TEXT = ("name", "description")  # of a scenario; a mission's name may be a file

Table = dict[str, Any]


def builtin_names() -> list[str]:
    return sorted(path.stem for path in BUILTIN.glob("*.toml"))


def load_scenario(
    source: str | Path | Scenario,
    *,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    gains: str | os.PathLike[str] | None = None,
) -> Scenario:
    """A built-in scenario, a file or a loaded one, with changes.

    `overrides` has dotted keys, as in {"water.current_m_s": 0.2}.
    """
    _refuse_wrong_types(source, overrides, gains)
    changes = [_anchored(_nested(key, x), Path.cwd()) for key, x in (overrides or {}).items()]
    if not isinstance(source, Scenario):
        table, blame = read_table(source), str(source)
        kind = scenario_class(table.get("kind", "net"), blame)
        table = dict(kind.migrated(table, reduce(merged, changes, Table())))
    elif seed is None and not overrides and gains is None:
        return source
    else:  # a default must not come back as given, since a field run tells the two apart
        table, blame = source.model_dump(exclude_unset=True) | {"kind": source.kind}, source.name
    if gains is not None:
        table = merged(table, {"mission": {"gains": _read_gains(Path(gains))}})
        blame += f" with {gains}"
    table = reduce(_laid_over, changes, table)
    if seed is not None:
        table["seed"] = seed
    scenario = validate(scenario_class(table.get("kind", "net"), blame), table, blame)
    return _described_with(scenario, {**({"gains": gains} if gains else {}), **(overrides or {})})


def _refuse_wrong_types(source: object, overrides: object, gains: object) -> None:
    if not isinstance(source, str | os.PathLike | Scenario):
        raise InputError(f"scenario: should be a name, a file or a Scenario (found {source!r})")
    if overrides and not (
        isinstance(overrides, Mapping) and all(isinstance(key, str) for key in overrides)
    ):
        raise InputError('overrides: should map keys to values, as {"water.current_m_s": 0.2}')
    if not isinstance(gains, str | os.PathLike | None):
        raise InputError("gains: should be a file, or the folder from `tune`")


def _described_with(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """Its description was written before these changes, so it goes on to list them."""
    if not changes or "description" in changes:
        return scenario
    listed = ", ".join(f"{key} = {shorten(str(x), _VALUE_LETTERS)}" for key, x in changes.items())
    lead = "Then" if _CHANGED in scenario.description else _CHANGED
    description = f"{scenario.description} {lead}: {listed}."
    return scenario.model_copy(update={"description": shorten(description, MAX_DESCRIPTION)})


def scenario_class(kind: object, source: object) -> type[Scenario]:
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"{source}: kind: {suggestion(str(kind), KINDS)}")
    found: type[Scenario] = getattr(import_module(f"{__package__}.{kind}.schema"), KINDS[kind])
    return found


def read_table(source: str | Path, extended_by: tuple[Path, ...] = ()) -> Table:
    """A scenario as it was typed, laid over the one that it extends."""
    path = _locate(source)
    if path.resolve() in extended_by:
        raise InputError(f"{path}: extends: these scenarios extend each other in a circle")
    table = {"name": path.stem} | _anchored(read_toml(path), path.parent)
    if (parent := table.pop("extends", None)) is None:
        return table
    try:
        inherited = read_table(str(parent), (*extended_by, path.resolve()))
    except InputError as error:
        raise InputError(f"{path} extends {error}") from error
    return _laid_over(inherited | {"description": f"Based on {inherited['name']}."}, table)


def parse_overrides(assignments: Iterable[str]) -> Table:
    """`key=value` pairs from the command line."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{assignment}: expected key=value, such as water.current_m_s=0.2")
        overrides[key.strip()] = parse_value(text)
    return overrides


def parse_value(text: str) -> Any:
    """A TOML value. A bare word is a string, since shells eat the quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def _laid_over(table: Table, changes: Table) -> Table:
    """As `merged`, but changes to a vehicle that was only named apply to that vehicle."""
    if isinstance(table.get("vehicle"), str) and isinstance(changes.get("vehicle"), dict):
        table = table | {"vehicle": {"preset": table["vehicle"]}}
    return _without_dropped(merged(table, changes), table)


def _without_dropped(table: Table, inherited: Table) -> Table:
    """The word "none" in place of an inherited table takes that table away."""
    result = dict(table)
    for key, before in inherited.items():
        if isinstance(before, dict) and table[key] == "none":
            del result[key]
        elif isinstance(before, dict) and isinstance(table[key], dict):
            result[key] = _without_dropped(table[key], before)
    return result


def _locate(source: str | Path) -> Path:
    if isinstance(source, str) and source in builtin_names():
        return BUILTIN / f"{source}.toml"
    path = Path(source)
    if not path.suffix and not path.exists():
        file = Path(f"{source}.toml")
        fix = f"did you mean '{file}'?" if file.exists() else suggestion(path.name, builtin_names())
        raise InputError(f"{source}: no such scenario; {fix}")
    return path


def _read_gains(path: Path) -> Table:
    """From a file, or from the folder that `tune` wrote."""
    table = read_toml(path / GAINS_FILE if path.is_dir() else path)
    if (version := table.pop("format", 1)) != 1:
        raise InputError(f"{path}: format: gains of format {version!r} need a newer AquaTwin")
    return table


def _nested(dotted_key: str, value: Any) -> Table:
    first, _, rest = dotted_key.partition(".")
    return {first: _nested(rest, value) if rest else value}


def _anchored(
    table: Mapping[str, Any], folder: Path, skip: Container[str] = _FREE_TEXT, is_own: bool = False
) -> Table:
    """The table with each file that it names made absolute, so that it works from anywhere.

    In the arguments for a user's own code, a picture or a mesh may be an output, and is left alone.
    """
    result = dict(table)
    for key, value in table.items():
        if isinstance(value, Mapping):
            result[key] = _anchored(value, folder, (), is_own or key.endswith("params"))
        elif isinstance(value, list) and not is_own:
            result[key] = [_anchored(x, folder, ()) if isinstance(x, Mapping) else x for x in value]
        elif key not in skip and _names_a_file(str(value), is_own):
            result[key] = str((folder / Path(value).expanduser()).absolute())
            if key == "name" and _file_of(value).is_file() and not _file_of(result[key]).is_file():
                result[key] = str(Path(value).absolute())  # as files stored before 0.3.0 mean it
    return result


def _names_a_file(text: str, is_own: bool) -> bool:
    return bool(_NAMES_A_FILE.fullmatch(text) or (not is_own and _NAMES_A_SHAPE.fullmatch(text)))


def _file_of(reference: str) -> Path:
    return Path(reference.rpartition(":")[0])
