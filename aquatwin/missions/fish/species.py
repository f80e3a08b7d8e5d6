"""What each species needs, from a table that the user can edit."""

import re
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.errors import InputError
from aquatwin.core.storage.tables import Row, read_table

BUILTIN_TABLE = Path(__file__).with_name("species.csv")
QUANTITIES = ("depth_m", "temperature_c", "tds_ppm")


class Needs(NamedTuple):
    """The lowest and highest of each."""

    depth_m: tuple[float, float]
    temperature_c: tuple[float, float]
    tds_ppm: tuple[float, float]


def species_key(name: str) -> str:
    """'Nile tilapia' and 'nile_tilapia' are the same species."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def read_species(path: Path = BUILTIN_TABLE) -> dict[str, Needs]:
    bounds = [f"{end}_{quantity}" for quantity in QUANTITIES for end in ("min", "max")]
    table = {}
    for row in read_table(path, ("species", *bounds)):
        name = species_key(row.text("species"))
        if not name or name in table:
            raise row.error("species", "each row needs a name, and one that no other row has")
        table[name] = Needs(*(_range(row, quantity) for quantity in QUANTITIES))
    if not table:
        raise InputError(f"{path}: no species under the header; add a row for each")
    return table


def _range(row: Row, quantity: str) -> tuple[float, float]:
    low, high = row.number(f"min_{quantity}"), row.number(f"max_{quantity}")
    if low > high:
        raise row.error(f"min_{quantity}", f"{low:g} is above max_{quantity}; swap them")
    return low, high
