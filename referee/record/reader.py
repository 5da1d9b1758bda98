"""Read a game record."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record.model import Record
from referee.record.serialisation import EXAMPLE_HEADER, decode_event, decode_header, encode_event
from referee.record.text import parse_line, read_text
from referee.rules import AddRound, Correction, Event, Flip, Settings, find_round

Lines = Sequence[tuple[int, str]]
VIEW_START = '{"type": "view", '
#: Most headers end within this many bytes.
HEAD_BYTES = 4096


def read_record(path: Path | str, views: bool = True) -> Record:
    """Read a record. Any mistake in it raises an `InputError` that names the line and the remedy.

    Views are most of a record and change no ruling. With `views=False`, the views that referee wrote are skipped.
    """
    path = Path(path)
    text = read_text(path)
    lines = [line for line in text.lines() if views or not line[1].startswith(VIEW_START)]
    header = parse_header(path, lines)
    warnings = *header.warnings, *text.warnings
    return replace(header, events=parse_events(path, lines[1:], header.settings), warnings=warnings)


def read_header(path: Path) -> Record:
    """Read only a record's header, which is quick. The result has no events."""
    lines = read_text(path, HEAD_BYTES).lines()
    return parse_header(path, lines if lines[1:] else read_text(path).lines())


def parse_header(path: Path, lines: Lines) -> Record:
    """Return a record with no events, from the numbered lines of the file at `path`."""
    if not lines:
        raise InputError(f"{path} holds no game. Start it with a line like {EXAMPLE_HEADER}")
    number, line = lines[0]
    with _at_line(path, number):
        return decode_header(parse_line(line), path.resolve().parent)


def parse_events(path: Path, lines: Lines, settings: Settings, earlier: Sequence[Event] = ()) -> tuple[Event, ...]:
    """Decode the events on these numbered lines. Corrections may also refer to the `earlier` events' rounds."""
    events = {}
    for number, line in lines:
        with _at_line(path, number):
            events[number] = decode_event(parse_line(line), settings)
    times = flip_times([*earlier, *events.values()])
    for number, event in events.items():
        with _at_line(path, number):
            _check_round_exists(event, times)
    return tuple(events.values())


def encode_checked(event: Event, settings: Settings, times: Sequence[float]) -> dict[str, Any]:
    """Encode an event. Raises `InputError` if it could not be read back from a record with those flip `times`."""
    line = encode_event(event)
    try:
        _check_round_exists(decode_event(line, settings), times)
    except InputError as error:
        raise InputError(f"The {line['type']} at {event.at} s cannot be recorded: {error}") from None
    return line


def flip_times(events: Iterable[Event]) -> list[float]:
    """Return the sorted flip times, by which corrections refer to rounds."""
    return sorted(event.at for event in events if isinstance(event, Flip | AddRound))


def _check_round_exists(event: Event, times: Sequence[float]) -> None:
    """Refuse a correction that would be lost because it matches no round."""
    if isinstance(event, Correction) and not isinstance(event, AddRound) and find_round(times, event.at) is None:
        raise InputError(f'no card was flipped at {event.at}. Set "at" to the flip time of the round to correct.')


@contextmanager
def _at_line(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from None
