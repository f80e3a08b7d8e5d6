import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aquatwin.core.errors import InputError
from aquatwin.scenarios.loading import builtin_names, load_scenario, parse_overrides
from aquatwin.scenarios.printing import commented_toml

MINE = 'extends = "net-approach"\ndescription = "Merd 7, Ålesund"\n[water]\ncurrent_m_s = 0.2\n'


def saved(folder, text, name="mine.toml", **how):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, **({"encoding": "utf-8"} | how))
    return path


@pytest.mark.parametrize("name", builtin_names())
def test_what_show_prints_loads_as_the_same_scenario(cli, tmp_path, name):
    shown = cli("show", name)
    assert load_scenario(saved(tmp_path, shown.out, f"{name}.toml")) == load_scenario(name)


def test_list_names_every_builtin_scenario(cli):
    assert [line.split()[0] for line in cli("list").out.splitlines()] == builtin_names()


def test_a_scenario_keeps_what_it_does_not_change_of_the_one_it_extends(tmp_path):
    scenario = load_scenario(saved(tmp_path, MINE))
    assert (scenario.name, scenario.water.current_m_s) == ("mine", 0.2)
    assert scenario.world.start.range_m == 3.0


@pytest.mark.parametrize("how", [{"encoding": "utf-8-sig"}, {"newline": "\r\n"}])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, how):
    windows = saved(tmp_path / "blåskjell", MINE, "mine.TOML", **how)
    assert load_scenario(windows) == load_scenario(saved(tmp_path, MINE))


@pytest.mark.parametrize("key", ["estimator", "name"])
def test_files_are_found_beside_the_scenario_that_names_them(tmp_path, key):
    saved(tmp_path / "base", f'[mission]\n{key} = "code.py:Mine"', "base.toml")
    scenario = load_scenario(saved(tmp_path, 'extends = "base/base.toml"'))
    assert getattr(scenario.mission, key) == f"{tmp_path / 'base' / 'code.py'}:Mine"


def test_a_mission_that_an_older_run_names_is_found_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run").mkdir()
    stored = saved(tmp_path / "run", '[mission]\nname = "code.py:Mine"')
    for folder in (tmp_path, tmp_path / "run"):  # one beside the scenario comes first
        saved(folder, "", "code.py")
        assert load_scenario(stored).mission.name == f"{folder / 'code.py'}:Mine"


def test_a_change_to_a_named_vehicle_keeps_the_rest_of_it():
    blueye = load_scenario("net-approach", overrides={"vehicle": "blueye"}).vehicle
    changes = parse_overrides(["vehicle=blueye", "vehicle.hull.mass_kg=9.5"])
    heavier = load_scenario("net-approach", overrides=changes).vehicle
    assert (heavier.hull.mass_kg, heavier.thrusters) == (9.5, blueye.thrusters)


def test_a_shown_vehicle_can_be_changed_and_a_slip_in_it_is_blamed_on_it(cli, tmp_path):
    shown, mine = cli("show", "blueye").out, saved(tmp_path, 'vehicle = "rov.toml"')
    saved(tmp_path, shown.replace("mass_kg = 9.0", "mass_kg = 9.5"), "rov.toml")
    assert load_scenario(mine).vehicle.hull.mass_kg == 9.5
    rov = saved(tmp_path, shown.replace("mass_kg = 9.0", ""), "rov.toml")
    assert cli("run", mine).err == f"error: {rov}: hull.mass_kg: is missing\n"


def test_an_inherited_table_can_be_taken_away():
    changes = parse_overrides(["mission.sweep=none", "expect.coverage=none"])
    scenario = load_scenario("net-inspection", overrides=changes)
    assert scenario.mission.sweep is None
    assert ("coverage" in scenario.expect, "contacts" in scenario.expect) == (False, True)


def test_an_event_can_be_added_to_the_end_of_what_show_prints(cli, tmp_path):
    gust = '[[events]]\nkind = "gust"\nat_s = 1\nduration_s = 2\ncurrent_m_s = 0.1'
    scenario = load_scenario(saved(tmp_path, cli("show", "net-approach").out + gust))
    assert (scenario.name, len(scenario.events)) == ("mine", 1)


def test_a_gains_file_replaces_only_the_gains_that_it_gives(tmp_path):
    gains = saved(tmp_path, "format = 1\n[surge]\nkp = 0.123", "gains.toml")
    before = load_scenario("net-approach").mission.gains
    after = load_scenario("net-approach", gains=gains).mission.gains
    assert after.surge == before.surge.model_copy(update={"kp": 0.123})
    assert after.yaw == before.yaw
    assert load_scenario("net-approach", gains=tmp_path).mission.gains == after


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[water]\ncurent_m_s = 1", "water.curent_m_s: unknown key; did you mean 'current_m_s'?"),
        ("[world.net]\nmesh_mm = -3", "world.net.mesh_mm: should be greater than or equal to 5"),
        ("[world.net]\ncircumference_m = 90", "did you mean 'pen.circumference_m'?"),
        ("[camera]\nhfov_deg = 90", "did you mean 'sensors.camera' or 'mission.camera'?"),
        ("[world.net]\nmesh_mm = nan", "world.net.mesh_mm"),
        ("[sensors.camera]\nwidth = 100000", "sensors.camera.width"),
        ("duration_s = 1e9", "duration_s: should be less than or equal to 86400"),
        ("[expect]\ncoverge = { min = 1 }", "did you mean 'coverage'?"),
        ('[mission]\nestimator = "mash"', "did you mean 'mesh'?"),
        ('vehicle = "blueeye"', "did you mean 'blueye'?"),
        ('kind = "nett"', "did you mean 'net'?"),
        ('extends = "mine.toml"', "in a circle"),
        ("format = 2", "format"),
        ("seed = 1,5", "not valid TOML"),
        ("", "the file is empty"),
        pytest.param("#" * 2_000_000, "larger than the limit of 1 MB", id="huge"),
    ],
)
def test_a_bad_scenario_exits_2_names_the_cause_and_writes_nothing(cli, tmp_path, text, message):
    result = cli("run", saved(tmp_path, text))
    assert result.status == 2
    assert message in result.err
    assert "mine.toml" in result.err
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone.toml", "No such file"), ("net-aproach", "'net-approach'?"), ("mine", "'mine.toml'?")],
)
def test_a_missing_scenario_exits_2(cli, tmp_path, name, message):
    saved(tmp_path, MINE)
    result = cli("run", name)
    assert (result.status, message in result.err) == (2, True)


KEYS = ["seed", "water", "water.jerlov", "vehicle", "vehicle.hull", "mission.sweep", "events"]
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text('ab.é"', max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("kind"), inner),
    max_leaves=3,
)


@given(st.sampled_from([*KEYS, "description", "kind", "mission.params"]), VALUES)
def test_any_value_is_either_refused_or_survives_being_stored(key, value):
    try:
        scenario = load_scenario("net-approach", overrides={key: value})
    except InputError:
        return
    stored = type(scenario).model_validate(tomllib.loads(commented_toml(scenario)))
    assert stored.model_dump(mode="json") == scenario.model_dump(mode="json")


@settings(max_examples=30)
@given(st.floats(0, 1), st.integers(0, 2**63 - 1))
def test_a_setting_means_the_same_in_a_file_and_on_the_command_line(
    tmp_path_factory, current_m_s, seed
):
    text = f'extends = "net-approach"\nseed = {seed}\nwater.current_m_s = {current_m_s!r}'
    from_file = load_scenario(saved(tmp_path_factory.getbasetemp(), text, "net-approach.toml"))
    changes = parse_overrides([f"water.current_m_s={current_m_s!r}"])
    changes["description"] = from_file.description
    assert from_file == load_scenario("net-approach", seed=seed, overrides=changes)
    assert (from_file.water.current_m_s, from_file.seed) == (current_m_s, seed)


@given(st.integers(0, len(MINE)), st.integers(0, 8), st.text('[]."=-1e\n\0é', max_size=3))
def test_a_mistyped_file_loads_or_is_refused_by_name(tmp_path_factory, at, deleted, typed):
    path = saved(tmp_path_factory.getbasetemp(), MINE[:at] + typed + MINE[at + deleted :])
    try:
        outcome = load_scenario(path).name
    except InputError as refusal:
        outcome = str(refusal)
    assert "mine" in outcome


def test_a_description_is_not_inherited_and_lists_what_was_changed(tmp_path):
    (tmp_path / "near.toml").write_text('extends = "net-approach"\nworld.start.range_m = 1')
    assert load_scenario(tmp_path / "near.toml").description == "Based on net-approach."
    changed = load_scenario("net-approach", overrides={"world.start.range_m": 1})
    assert changed.description.endswith("1 m. Changed for this run: world.start.range_m = 1.")
    again = load_scenario(changed, overrides={"duration_s": 5})
    assert again.description == f"{changed.description} Then: duration_s = 5."
