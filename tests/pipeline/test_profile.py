import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import InputError
from referee.media import Block
from referee.pipeline.profile import Profile, read_profile, write_profile
from referee.rules import Figure, Settings
from referee.vision.detect.figure_colours import ColourModel
from referee.voice import Listener
from tests.voice.speech import RATE, recital, room, saved, shout, voice

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "profile-format-1.json"
WITH_VOICES = FORMAT_1.with_name("profile-format-1-voices.json")
SAVED = Profile(
    {"Ana": 6, "Chloé": 1.5},
    {
        Figure.GHOST: ColourModel((88.1, 0.5, 4.0), 27.5),
        Figure.MOUSE: ColourModel((40.0, 55.2, -41.3), 20.0, pointed=True),
    },
)


def test_format_1_always_opens():
    assert read_profile(FORMAT_1) == SAVED


@pytest.mark.parametrize("profile", [SAVED, Profile(), Profile({"Ana": None, "Ben": None})])
def test_a_profile_survives_saving(tmp_path, profile):
    write_profile(tmp_path / "table.json", profile)
    assert read_profile(tmp_path / "table.json") == profile


def test_format_1_with_voices_always_opens_and_hears():
    listener = Listener(read_profile(WITH_VOICES).players_voices | {"Ben": voice("Ben")}, Settings(("Ana", "Ben"), "2"))
    (event,) = listener.feed(Block(0, room(3, (1, shout("Ana", Figure.BOOK))), RATE))
    assert (event.player, event.figure, event.doubt) == ("Ana", Figure.BOOK, None)


def test_voices_are_written_only_when_asked(tmp_path):
    profile = Profile({"Ana": 6, "Ben": 12}, voices={"Ana": voice("Ana")})
    write_profile(tmp_path / "own.json", profile, voices=True)
    write_profile(tmp_path / "passed-on.json", profile)
    assert read_profile(tmp_path / "own.json") == profile
    assert read_profile(tmp_path / "passed-on.json").voices == {}


def test_learnt_shouts_replace_only_earlier_ones_of_the_same_name(tmp_path):
    before, (old, new) = read_profile(WITH_VOICES), (voice(name)[Figure.BOOK] for name in ("Ana", "Ben"))
    profile = before.with_learnt({"ANA": {Figure.BOOK: old, Figure.GHOST: old}, "Guest": {Figure.BOOK: old}})
    profile = profile.with_learnt({"Ana": {Figure.BOOK: new}})
    assert profile.learnt == {"Guest": {Figure.BOOK: old}, "Ana": {Figure.BOOK: new, Figure.GHOST: old}}
    assert (profile.voices, repr(profile)) == (before.voices, repr(before))
    write_profile(tmp_path / "own.json", profile, voices=True)
    write_profile(tmp_path / "passed-on.json", profile)
    assert (read_profile(tmp_path / "own.json"), read_profile(tmp_path / "passed-on.json").voiced) == (profile, [])
    assert "Ana" not in profile.without_voice("ana").voiced


def test_voices_are_replaced_and_deleted_by_name(tmp_path):
    profile = Profile({"Ana": 6, "Ben": 12}, voices={"ANA": voice("Ben"), "Guest": voice("Ben")})
    assert profile.players_voices == {"Ana": voice("Ben")}
    profile = profile.with_voices({"ana": saved(tmp_path / "a.wav", recital("Ana"))})
    assert (list(profile.voices), profile.voices["Ana"] == voice("Ben")) == (["Guest", "Ana"], False)
    assert list(profile.without_voice("guest").voices) == ["Ana"]
    with pytest.raises(InputError, match="no voice of 'Ben'"):
        profile.without_voice("Ben")


@pytest.mark.parametrize("damage", ["AAAA", "not base64!", "é", 7, None])
def test_a_damaged_voice_is_named(tmp_path, damage):
    content = json.loads(WITH_VOICES.read_text(encoding="utf-8"))
    content["voices"]["Ana"]["book"] = damage
    (tmp_path / "table.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=r"book.*damaged"):
        read_profile(tmp_path / "table.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_editor_may_save_it_its_own_way(tmp_path, encoding):
    text = (
        FORMAT_1.read_text(encoding="utf-8").replace("ghost", "Ghost").replace("table", "Table ").replace("\n", "\r\n")
    )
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
