import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.core.fish import HabitatCheck, SpeciesSighting
from aquatwin.core.observation import Reading, Tds
from aquatwin.missions.fish.habitat import HabitatMission, HabitatSettings
from aquatwin.missions.fish.species import BUILTIN_TABLE, Needs, read_species
from aquatwin.sim.wildlife import SPECIES
from tests.missions.fish.stand_in import fly, found, pilot

HEADER = BUILTIN_TABLE.read_text().splitlines()[0]


def visit(*labels, from_s=0.0, table=None, **water):
    """A run in which the detector gives these labels twice a second."""
    seen = tuple(Detection(label, Box(0, 0, 9, 9), 0.8) for label in labels)

    def script(time_s):
        due = (time_s * 2).is_integer()
        return {"detections": Reading(time_s, seen if time_s >= from_s else ())} if due else {}

    return fly(
        HabitatMission(HabitatSettings(), table or read_species(), pilot(), 3.5), script, **water
    )


def verdicts(steps):
    return [check.verdict for check in found(steps, HabitatCheck)]


@pytest.mark.parametrize("species", SPECIES)
def test_the_fish_measures_inside_the_band_of_each_species_that_the_twin_draws(species):
    steps = visit(species)
    top_m, bottom_m = read_species()[species].depth_m
    (depth_m,) = {step.command.depth_m for step in steps if step.status.state == "measuring"}
    assert top_m < depth_m < min(bottom_m, 3.0)
    assert steps[-1].status.outcome == "done"


def test_a_few_wrong_labels_are_outvoted():
    (sighting,) = found(visit(*["nile_tilapia"] * 4, "sea_bream"), SpeciesSighting)
    assert (sighting.species, sighting.share) == ("nile_tilapia", pytest.approx(0.8))


def test_the_fish_circles_until_a_school_comes_into_view():
    steps = visit("common_carp", from_s=30)
    assert steps[200].status.state == "searching"
    assert steps[200].command.gait.bias_rad > 0
    assert 30 < found(steps, SpeciesSighting)[0].time_s < 35


@pytest.mark.parametrize(
    ("species", "water", "expected"),
    [
        ("nile_tilapia", {"water_c": 27}, ["suitable", "suitable"]),
        ("nile_tilapia", {"water_c": 19}, ["too low", "suitable"]),
        ("atlantic_salmon", {"water_c": 24}, ["too high", "too low"]),
        ("atlantic_salmon", {"water_c": 12, "tds": Tds(1400, True)}, ["suitable", "unknown"]),
        ("silver_carp", {"water_c": 25, "tds": Tds(1100, True)}, ["suitable", "too high"]),
    ],
)
def test_the_water_is_judged_by_the_species_limits(species, water, expected):
    assert verdicts(visit(species, **water)) == expected


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ((), "no school was seen"),
        (("sea_bass", "sea_bream"), "no one species stood out"),
        (("pike",), "saw pike, which is not in the species table"),
        (("cod",), "cod keeps below 10 m"),
    ],
)
def test_with_no_species_to_follow_there_is_no_verdict(labels, reason):
    steps = visit(*labels, table=read_species() | {"cod": Needs((10, 50), (2, 12), (0, 40_000))})
    assert reason in steps[-1].status.reason
    assert verdicts(steps) == []


def test_a_table_saved_by_a_european_spreadsheet_reads_the_same(tmp_path):
    table = tmp_path / "species.csv"
    lines = [
        "My species",
        HEADER.replace(",", ";").upper(),
        "",
        "Crucian carp;0,5;3;20;28;100;1000",
    ]
    table.write_text("\r\n".join(lines), "utf-8-sig")
    assert read_species(table) == {"crucian_carp": read_species()["crucian_carp"]}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no species under the header"),
        ("pike,3,1,10,20,0,500", "line 2, column min_depth_m: 3 is above"),
        ("pike,1,3,warm,20,0,500", "line 2, column min_temperature_c"),
        ("pike,1,3,10,20,0,500\nPike,1,3,10,20,0,500", "line 3, column species"),
    ],
)
def test_a_mistake_in_the_table_is_named(tmp_path, rows, message):
    table = tmp_path / "species.csv"
    table.write_text(f"{HEADER}\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_species(table)
