import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import InputError
from referee.profile import Profile, read_profile, write_profile
from referee.rules import Figure
from referee.vision.paint import Paint

FORMAT_1 = Path(__file__).parent / "fixtures" / "profile-format-1.json"
SAVED = Profile(
    {"Ana": 6, "Chloé": 1.5},
    {Figure.GHOST: Paint((88.1, 0.5, 4.0), 27.5), Figure.MOUSE: Paint((40.0, 55.2, -41.3), 20.0, pointed=True)},
)


def test_format_1_always_opens():
    assert read_profile(FORMAT_1) == SAVED


@pytest.mark.parametrize("profile", [SAVED, Profile(), Profile({"Ana": None, "Ben": None})])
def test_a_profile_survives_saving(tmp_path, profile):
    write_profile(tmp_path / "table.json", profile)
    assert read_profile(tmp_path / "table.json") == profile


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_editor_may_save_it_its_own_way(tmp_path, encoding):
    text = FORMAT_1.read_text(encoding="utf-8").replace("ghost", "Ghost").replace("\n", "\r\n")
    (tmp_path / "table.json").write_bytes(text.encode(encoding))
    assert read_profile(tmp_path / "table.json") == SAVED


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "Upgrade referee"),
        ('"table"', '"game"', "not a table profile"),
        ('"seat": 6.0}', '"seat": 6.0', "not valid JSON at line"),
        ('"seat": 6.0', '"seat": "six"', "not a number"),
        ('"seat": 6.0', '"seat": 1.5', "both sit"),
        ('"seat": 6.0', '"saet": 6.0', "seat"),
        ("Chloé", "Ana", "same name"),
        ("mouse", "frog", "frog"),
        ("88.1, ", "", "three Lab values"),
        ("27.5", "NaN", "not a number"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, cause):
    (tmp_path / "table.json").write_text(FORMAT_1.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_profile(tmp_path / "table.json")


KEYS = st.sampled_from(["name", "seat", "ghost", "lab", "size_mm", "pointed"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(derandomize=True, deadline=None)
@given(VALUES, VALUES)
def test_any_json_gives_a_profile_or_a_message(tmp_path_factory, players, figures):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps({"type": "table", "format": 1, "players": players, "figures": figures}))
    try:
        assert isinstance(read_profile(path), Profile)
    except InputError as error:
        assert str(path) in str(error)
