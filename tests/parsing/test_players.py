import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import InputError
from referee.parsing.players import parse_players, parse_waits


@pytest.mark.parametrize(
    ("text", "players"),
    [
        ("Ana@6,Ben@12", {"Ana": 6, "Ben": 12}),
        (" Ana @ 6 ,  Ben  Lee@0, ", {"Ana": 6, "Ben Lee": 0}),
        ("Chloe\u0301@1:30; Zoë@7.5", {"Chloé": 1.5, "Zoë": 7.5}),
        ("Ana@6 o'clock,Ben@3h,Uwe@9 Uhr", {"Ana": 6, "Ben": 3, "Uwe": 9}),
        ("a@b@6,<b>x</b>@12:30", {"a@b": 6, "<b>x</b>": 12.5}),
        ("'Ana@6,Ben@12'", {"Ana": 6, "Ben": 12}),
        ("\u201cAna,O'Neil\u201d", {"Ana": None, "O'Neil": None}),
        ("Player 1, Player 2", {"Player 1": None, "Player 2": None}),
        ("Ana, Ben", {"Ana": None, "Ben": None}),
    ],
)
def test_players_as_people_type_them(text, players):
    assert parse_players(text) == players


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "1 to 8 players"),
        ("Ana@6,ana@12", "Two players are called"),
        ("Ana@6,Ana@12", "Two players are called"),
        ("Ana@12,Ben@0", "both sit at"),
        ("Ana@6,Ben", "Ben has no seat"),
        ("Ana@6,Ben@15", "not on a clock"),
        ("Ana@6,Ben@up", "not a clock position"),
        ("Ana@6,Ben@nan", "not a clock position"),
        ("Ana@6 Ben@12", "commas"),
        ("Ana:6,Ben:12", "Put @ between"),
        ("Ana = 6, Ben = 12", "Put @ between"),
        ("@6,Ben@12", "name"),
        (",".join("abcdefghi"), "too many"),
    ],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_players(text)


@settings(derandomize=True, deadline=None)
@given(st.text("AnB é@,;:.0123456789-h\n"))
def test_any_text_gives_players_or_a_message(text):
    try:
        players = parse_players(text)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert 1 <= len(players) <= 8


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.sampled_from(["Ana", "Zoé Marie", "O'Neil", "李", "a@b", "7"]), min_size=2, unique=True),
    st.permutations(range(1, 13)),
    st.sampled_from([",", ", ", " ; "]),
)
def test_any_seating_reads_back_in_its_order(names, hours, comma):
    seated = list(zip(names, hours, strict=False))
    assert list(parse_players(comma.join(f"{name}@{hour}" for name, hour in seated)).items()) == seated


@pytest.mark.parametrize("texts", [["Ana=1", "Ben=1.5"], ["Ana = 1, Ben=1,5 s"], ["'Ana=1;Ben=1.5s'"]])
def test_waits_as_people_type_them(texts):
    assert parse_waits(texts) == {"Ana": 1, "Ben": 1.5}


@pytest.mark.parametrize("texts", [["Ben"], ["=1"], ["Ben=-1"], ["Ben=soon"], ["Ben=1", "ben=2"]])
def test_mistaken_waits_are_named(texts):
    with pytest.raises(InputError, match=r"Ben=1\.5|two waits"):
        parse_waits(texts)
