"""Read a game record."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from referee.errors import InputError
from referee.record.lines import EXAMPLE_HEADER, decode_event, decode_header
from referee.record.model import Record
from referee.record.text import Text, parse_line, read_text
from referee.rules import AddRound, Correction, Event, Flip, find_round


def read_record(path: Path | str) -> Record:
    """Read a record. Any mistake in it raises an `InputError` that names the line and the remedy."""
    return parse_record(Path(path), read_text(Path(path)))


def parse_record(path: Path, text: Text) -> Record:
    """The record in the text of the file at `path`."""
    lines = text.lines()
    if not lines:
        raise InputError(f"{path} holds no game. Start it with a line like {EXAMPLE_HEADER}")
    (number, header), *rest = lines
    with _naming(path, number):
        record = decode_header(parse_line(header), path.resolve().parent)
    events = {}
    for number, line in rest:
        with _naming(path, number):
            events[number] = decode_event(parse_line(line), record.settings)
    times = flip_times(events.values())
    for number, event in events.items():
        with _naming(path, number):
            check_address(event, times)
    return replace(record, events=tuple(events.values()), warnings=text.warnings)


def flip_times(events: Iterable[Event]) -> list[float]:
    """The times that a correction can be addressed to, in order."""
    return sorted(event.at for event in events if isinstance(event, Flip | AddRound))


def check_address(event: Event, times: Sequence[float]) -> None:
    """Refuse a correction that would be lost because it matches no round."""
    if isinstance(event, Correction) and not isinstance(event, AddRound) and find_round(times, event.at) is None:
        raise InputError(f'no card was flipped at {event.at}. Set "at" to the flip time of the round to correct.')


@contextmanager
def _naming(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from None
