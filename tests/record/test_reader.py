import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import InputError
from referee.record import find_video, read_record, report
from referee.record.reader import MAX_BYTES
from referee.record.serialisation import EVENT_TYPES
from referee.rules import play

FIXTURE = Path(__file__).parents[1] / "fixtures" / "record-format-1.jsonl"
SAMPLE = FIXTURE.read_text(encoding="utf-8")
HEADER = '{"type": "game", "format": 1, "players": ["Ana", "Ben"]}'
GRAB = '{"type": "grab", "at": 4, "player": "Ana", "figure": "book"}'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "game.jsonl"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_record(path)

    return read


def test_format_1_always_opens(tmp_path):
    record = read_record(FIXTURE)
    game = play(record.settings, record.events)
    later = read_record(Path(__file__).parents[1] / "fixtures" / "record-format-1-shouter.jsonl")
    assert {type(event) for event in (*record.events, *later.events)} == set(EVENT_TYPES.values())
    assert [played.winner for played in play(later.settings, later.events).rounds] == ["Ben"]
    assert (later.league, later.warnings[0].cause) == (False, "video_damaged")
    assert [(r.winner, r.faults) for r in game.rounds] == [("Ana", ("Chloé",)), ("Chloé", ()), ("Ana", ())]
    assert (game.scores, record.seats, record.warnings) == ({"Ana": 3, "Chloé": 2}, {"Ana": 6, "Chloé": 12}, ())
    (tmp_path / "renamed.mp4").write_bytes(b"video")
    assert find_video(tmp_path / "game.jsonl", record).name == "renamed.mp4"


FORMS = {
    "byte-order mark": SAMPLE.encode("utf-8-sig"),
    "UTF-16": SAMPLE.encode("utf-16"),
    "UTF-16 big-endian": f"\ufeff{SAMPLE}".encode("utf-16-be"),
    "UTF-16 unmarked": SAMPLE.encode("utf-16-le"),
    "Windows-1252": SAMPLE.encode("cp1252"),
    "CRLF": SAMPLE.replace("\n", "\r\n"),
    "CR": SAMPLE.replace("\n", "\r"),
    "blank lines": "\n" + SAMPLE.replace("\n", "\n \t\n  "),
    "no last line break": SAMPLE.rstrip(),
    "zeros after a power cut": SAMPLE + "\0" * 50,
    "American": SAMPLE.replace("grey", "Gray").replace("colour", "color"),
    "capitals": SAMPLE.replace("bottle", "BOTTLE").replace('"grab"', '"Grab"').replace('"at"', '"At"'),
    "variant as a number": SAMPLE.replace('"2"', "2"),
    "names": SAMPLE.replace('"player": "Chloé"', unicodedata.normalize("NFD", '"player": " CHLOÉ"')),
    "extra fields": SAMPLE.replace('{"type"', '{"note": "a\u2028b", "date": 1, "confidence": 1, "type"'),
    "empty doubt": SAMPLE.replace('"uncertainty"', '"doubt": "", "uncertainty"'),
    "null for absent": SAMPLE.replace('"uncertainty"', '"until": null, "uncertainty"'),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_the_ways_people_save_and_type(read, content):
    record, original = read(content), read_record(FIXTURE)
    assert (record.settings, record.events) == (original.settings, original.events)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_only_a_guessed_encoding_gives_a_warning(read, encoding):
    warnings = read(SAMPLE.encode(encoding)).warnings
    assert ["Windows-1252" in warning for warning in warnings] == [True] * (encoding == "cp1252")


BAD_EVENTS = [
    *((GRAB.replace("4", at), "is not a time") for at in ["NaN", "Infinity", "1e999", "-1", "true", '"4"', "null"]),
    (GRAB.replace("4", "9" * 400), "is not a time"),
    (GRAB.replace("4", "9" * 5000), "too many digits"),
    (GRAB.replace("4", "4,2"), "not valid JSON"),
    (GRAB.replace('"', "“"), "straight double quotes"),
    (GRAB[:-1], "not valid JSON at its end"),
    (GRAB.replace("Ana", "Anna"), "'Anna' is not a player in this game. Use one of Ana, Ben"),
    (GRAB.replace("Ana", r"\ud800"), "broken character"),
    (GRAB.replace("book", "livre"), '"livre" is not a figure. Use one of ghost'),
    (GRAB.replace("grab", "take"), '"take" is not a type of event'),
    (GRAB.replace("}", ', "untill": 5}'), 'Did you mean "until"'),
    (GRAB.replace("}", ', "until": 3}'), 'is before "at"'),
    (GRAB.replace("}", ', "at": 5}'), '"at" is given twice'),
    (GRAB.replace("}", ', "AT": 5}'), "names a field twice"),
    (GRAB.replace('"at": 4, ', ""), '"at" is missing'),
    ('{"type": "card", "at": 1}', '"card" is missing'),
    ('{"type": "card", "at": 1, "card": "blue ghost"}', "is not a card"),
    (SAMPLE.splitlines()[1].replace("blue", "red"), 'No card shows "red ghost, red mouse"'),
    ('{"type": "void", "at": 7}', "no card was flipped at 7"),
    ("[1]", "not a JSON object"),
    ("[" * 100 + "]" * 100, "nested"),
    ("[" * 100_000, "nested"),
    (HEADER, "second header"),
]


@pytest.mark.parametrize(("line", "message"), BAD_EVENTS, ids=[message for _, message in BAD_EVENTS])
def test_a_mistake_is_named_with_its_line(read, line, message):
    with pytest.raises(InputError, match=r"game\.jsonl, line 3: ") as error:
        read(f"{HEADER}\n\n{line}\n")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no game"),
        (GRAB, "starts with its header"),
        ('{"type": "game", "format": 2}', "not format 2. Upgrade referee"),
        (HEADER.replace('"Ana", "Ben"', ""), "too few players"),
        (HEADER.replace("Ben", "ana"), "Two players"),
        (HEADER.replace('["Ana", "Ben"]', '"Ana, Ben"'), "not a list"),
        (HEADER.replace("}", ', "variant": 3}'), "Use one of 1, 2, book"),
        (HEADER.replace("}", ', "varient": 2}'), 'Did you mean "variant"'),
        (HEADER.replace("}", ', "one_try": "no"}'), "neither true nor false"),
        (HEADER.replace("}", ', "deck_size": 1.5}'), "not a whole number"),
        (HEADER.replace("}", ', "seats": {"Ana": 40}}'), "not a clock position"),
        (f"{HEADER}\n{GRAB},", "line 2: the line is not valid JSON"),
        (f"{HEADER}\n{GRAB.replace(',', '')}", "line 2: the line is not valid JSON"),
        (b"\0\0\0\x20ftypisom\0\0\2\0", "not a text file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
    ],
)
def test_a_file_that_is_no_record(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_path_that_is_no_record(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, message in [("huge", "too large"), ("absent", "No such file"), (".", "is a folder")]:
        with pytest.raises(InputError, match=message):
            read_record(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
@pytest.mark.parametrize("line", SAMPLE.splitlines()[1:3] + SAMPLE.splitlines()[5:6])
def test_a_last_line_truncated_at_any_byte_is_left_out_with_a_warning(read, line, encoding):
    header, truncated = SAMPLE.splitlines(keepends=True)[0].encode(encoding), line.encode(encoding)
    for size in range(2, len(truncated)):
        record = read(header + truncated[:size])
        assert record.events == ()
        assert ["line 2: the last line is cut short" in warning for warning in record.warnings] == [True]


junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.sampled_from(list(EVENT_TYPES)),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["Ana", "path", "shape"]), inner),
    max_leaves=3,
)


@st.composite
def with_a_junk_field(draw):
    lines = [json.loads(line) for line in SAMPLE.splitlines()]
    index, key = draw(st.sampled_from([(index, key) for index, line in enumerate(lines) for key in line]))
    lines[index][key] = draw(junk)
    return "\n".join(map(json.dumps, lines))


with_junk_bytes = st.builds(
    lambda start, size, data: SAMPLE.encode()[:start] + data + SAMPLE.encode()[start + size :],
    st.integers(0, len(SAMPLE)),
    st.integers(0, 5),
    st.binary(max_size=4),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(with_a_junk_field() | with_junk_bytes | st.binary())
def test_garbage_is_scored_or_refused(read, content):
    try:
        record = read(content)
    except InputError as error:
        assert b"game.jsonl" in str(error).encode()
    else:
        assert json.dumps(report(play(record.settings, record.events)), allow_nan=False, ensure_ascii=False).encode()
