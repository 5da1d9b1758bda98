import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import InputError
from referee.media.timing import format_time
from referee.parsing.times import parse_time


@pytest.mark.parametrize(
    ("seconds", "texts"),
    [
        (
            83,
            [
                "83",
                "83s",
                "1:23",
                "01:23",
                "0:01:23",
                "1m23s",
                "1m23",
                " 1 min 23 sec ",
                "1M23S",
                "1\u201923\u201d",
                "1'23\"",
            ],
        ),
        (83.5, ["83.5", "83,5", "1:23.5", "0:01:23.5", "1m23.5s"]),
        (0, ["0", "0:00", "0s"]),
        (0.5, [".5", "0.5"]),
        (1500, ["25:00", "25m", "25 minutes"]),
        (3900, ["1:05:00", "65:00", "1h05", "1h5m"]),
        (3605, ["1h5s", "1:00:05"]),
        (90, ["1.5m"]),
    ],
)
def test_times_as_people_type_them(seconds, texts):
    assert {text: parse_time(text) for text in texts} == dict.fromkeys(texts, seconds)


@pytest.mark.parametrize("text", ["", " ", "soon", "-5", "1:", ":30", "1:75", "1m60s", "1:2:3:4", "nan", "inf", "1e3"])
def test_anything_else_is_refused_with_an_example(text):
    with pytest.raises(InputError, match="as in"):
        parse_time(text)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.floats(0, 12 * 3600))
def test_any_time_that_is_printed_can_be_typed_back(seconds):
    assert parse_time(format_time(seconds)) == pytest.approx(seconds, abs=0.051)
