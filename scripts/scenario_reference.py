"""Writes docs/scenario-reference.md from the scenario schema."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from aquatwin.scenarios.loading import KINDS, scenario_class

PAGE = Path(__file__).resolve().parents[1] / "docs" / "scenario-reference.md"
INTRODUCTION = """\
# Scenario reference

Every key of a [scenario](scenarios.md), for each `kind`: {kinds}.

The defaults are those of a file that extends nothing. `aquatwin show NAME` gives a scenario's own
values. A file may also have `extends`, the name or path of the scenario that it starts from. A
table marked *optional* is absent until you give it, and one marked *list* is written
`[[like.this]]`, once for each entry.

`python scripts/scenario_reference.py` writes this page from the schema.
"""
# The pages that say what each kind's metrics mean.
METRIC_PAGES = {
    "net": ("net-mission.md", "pens.md", "pen-reports.md", "review.md"),
    "fish": ("fish.md",),
    "fishway": ("counting.md",),
}
LIMIT_SIGNS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
TYPE_WORDS = {
    "boolean": "true or false",
    "integer": "whole number",
    "number": "number",
    "object": "table",
    "string": "text",
}

Schema = Mapping[str, Any]  # in JSON Schema


class Table(NamedTuple):
    kind: str
    path: str
    model: type[BaseModel]
    defaults: Mapping[str, Any]
    meaning: str = ""
    mark: str = ""

    @property
    def heading(self) -> str:
        return f"{self.kind}: `{self.path}`{self.mark}" if self.path else self.kind

    @property
    def link(self) -> str:
        return f"[{self.heading}](#{anchor(self.heading)})"

    @property
    def plain_keys(self) -> dict[str, FieldInfo]:
        """Those that are not tables themselves."""
        fields = self.model.model_fields
        return {key: field for key, field in fields.items() if not _models(field.annotation)}


def reference() -> str:
    kinds = ", ".join(f"[`{kind}`](#{kind})" for kind in KINDS)
    sections, first_of_model = [INTRODUCTION.format(kinds=kinds)], {}
    for kind in KINDS:
        model = scenario_class(kind, PAGE)
        for table in _with_subtables(Table(kind, "", model, _defaults(model))):
            first = first_of_model.setdefault(table.model, table)
            body = _key_rows(table) if first is table else _likeness(table, first)
            if not table.path:
                sections += [f"## {table.heading}\n", body, _metrics(table)]
            elif table.meaning or body:
                sections += [f"### {table.heading}\n", table.meaning, body]
    return "\n".join(filter(None, sections))


def anchor(heading: str) -> str:
    """What GitHub calls a heading in a link."""
    return re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower()


def _with_subtables(table: Table) -> Iterator[Table]:
    yield table
    for key, field in table.model.model_fields.items():
        for model in _models(field.annotation):
            yield from _with_subtables(_subtable(table, key, model))


def _subtable(parent: Table, key: str, model: type[BaseModel]) -> Table:
    field, default = parent.model.model_fields[key], parent.defaults[key]
    path = f"{parent.path}.{key}".lstrip(".") + (".METRIC" if key == "expect" else "")
    defaults = dict(default) if isinstance(default, BaseModel) else _defaults(model)
    summary = (model.__doc__ or "").partition("\n")[0]
    meaning, mark = field.description or summary, ""
    if len(_models(field.annotation)) > 1:  # as events, which their `kind` tells apart
        meaning, mark = summary, f" (list, {defaults['kind']})"
        defaults["kind"] = PydanticUndefined
    elif isinstance(default, tuple):
        mark = " (list)"
    elif default is None:
        mark = " (optional)"
    return Table(parent.kind, path, model, defaults, meaning and f"{meaning}\n", mark)


def _models(annotation: Any) -> list[type[BaseModel]]:
    """The tables that a key may hold, alone or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for part in get_args(annotation) for model in _models(part)]


def _defaults(model: type[BaseModel]) -> dict[str, Any]:
    fields = model.model_fields
    return {key: field.get_default(call_default_factory=True) for key, field in fields.items()}


def _key_rows(table: Table) -> str:
    schemas = table.model.model_json_schema()["properties"]
    rows = [
        (f"`{key}`", _shown(table.defaults[key]), _allowed(schemas[key]), field.description or "")
        for key, field in table.plain_keys.items()
    ]
    lines = [("Key", "Default", "Allowed", "Meaning"), ("---",) * 4, *rows] if rows else []
    return "".join(f"| {' | '.join(' '.join(x.split()) for x in line)} |\n" for line in lines)


def _likeness(table: Table, first: Table) -> str:
    """A table that has been described already, by the defaults in which it differs."""
    differing = [key for key in table.plain_keys if table.defaults[key] != first.defaults[key]]
    changes = ", ".join(f"`{key}` = {_shown(table.defaults[key])}" for key in differing)
    return f"As {first.link}{f', but with the defaults {changes}' if changes else ''}.\n"


def _metrics(table: Table) -> str:
    names = ", ".join(f"`{name}`" for name in table.model.METRICS)
    pages = ", ".join(f"[{page}]({page})" for page in METRIC_PAGES[table.kind])
    return f"The metrics that `[expect]` can bound are {names}. They are defined in {pages}.\n"


def _shown(default: Any) -> str:
    if default is PydanticUndefined:
        return "required"
    return "unset" if default is None else f"`{json.dumps(default)}`"


def _allowed(schema: Schema) -> str:
    if "anyOf" in schema:
        return " or ".join(_allowed(x) for x in schema["anyOf"] if x.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(map(_shown, schema.get("enum") or [schema["const"]]))
    if "prefixItems" in schema:
        items = list(map(_allowed, schema["prefixItems"]))
        return f"[{len(items)} of {items[0]}]" if len(set(items)) == 1 else f"[{'; '.join(items)}]"
    if "items" in schema:
        return f"list of {_allowed(schema['items'])}"
    limits = [f"{sign} {schema[word]:g}" for word, sign in LIMIT_SIGNS.items() if word in schema]
    if "maxLength" in schema:
        limits.append(f"up to {schema['maxLength']} letters")
    return f"{TYPE_WORDS[schema['type']]} {', '.join(limits)}".rstrip()


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
