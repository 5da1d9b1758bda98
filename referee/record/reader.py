"""Read a game record, within size limits and without a last line that a crash truncated."""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from referee.errors import InputError, remedy
from referee.record.fields import quote
from referee.record.model import Record, TransientWarning
from referee.record.serialisation import EXAMPLE_HEADER, decode_event, decode_header, encode_event
from referee.rules import AddRound, Correction, Event, Flip, Settings, find_round

Lines = Sequence[tuple[int, str]]
VIEW_START = '{"type": "view", '
#: Most headers end within this many bytes.
HEAD_BYTES = 4096
#: Enough for hundreds of games with all their evidence. Anything larger is some other file.
MAX_BYTES = 128 * 1024 * 1024
#: Twelve hours of play have half as many lines, and as many values. Parsed, a value takes up to 70 bytes.
MAX_LINES, MAX_VALUES = 500_000, 10_000_000
#: Fifty times the longest real line, which is the header of a video in 100 chapters.
MAX_LINE_CHARACTERS = 1_000_000
#: Far more than evidence needs, and far less than Python's recursion limit.
MAX_DEPTH = 32
#: What older editors on Windows save. It is tried if a file is not valid Unicode.
FALLBACK_ENCODING = "cp1252"
BOM = "\ufeff"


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


@dataclass(frozen=True)
class Text:
    """A file's text without any truncated last line. Encoding `content` again gives exactly the file's first bytes."""

    content: str
    encoding: str
    warnings: tuple[str, ...]
    size: int
    """The size of the whole file in bytes."""

    def lines(self) -> list[tuple[int, str]]:
        """Return the lines that are not blank, numbered from 1."""
        lines = (line.lstrip(BOM).strip() for line in _split(self.content))
        return [(number, line) for number, line in enumerate(lines, 1) if line]


def read_text(path: Path, max_bytes: int = MAX_BYTES + 1) -> Text:
    """Read a file, or its first bytes, as any common editor may have saved it."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes)
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give the path of a game record.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). {remedy(error)}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a game record. Give the .jsonl file.")
    content, encoding = _decode(data, path)
    warnings = []
    if encoding == FALLBACK_ENCODING:
        warnings.append(f"{path} is not UTF-8 and was read as Windows-1252. Save it as UTF-8 if a name looks wrong.")
    *complete, last = _split_within_limits(content, path)
    if _is_truncated(last.lstrip(BOM).strip()):
        warnings.append(f"{path}, line {len(complete) + 1}: the last line is cut short and was left out.")
        content = content.removesuffix(last)
    return Text(content, encoding, tuple(map(TransientWarning, warnings)), len(data))


def parse_line(line: str) -> Any:
    """Parse the JSON value on one line. Raises `InputError`."""
    too_deep = InputError(f"brackets are nested more than {MAX_DEPTH} deep. Write one plain event a line.")
    try:
        value = json.loads(line, object_pairs_hook=_reject_duplicate_keys)
    except json.JSONDecodeError as error:
        place = f"at {quote(line[error.pos :])}" if line[error.pos :] else "at its end"
        raise InputError(
            f"the line is not valid JSON {place} (column {error.colno}). "
            'Write one whole event a line, with straight double quotes, such as {"type": "removal", "at": 4.2}.'
        ) from None
    except ValueError:
        raise InputError("a number has too many digits. Shorten it.") from None
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH):
        containers = (item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list))
        level = [inner for container in containers for inner in container]
        if not level:
            return value
    raise too_deep


def _decode(data: bytes, path: Path) -> tuple[str, str]:
    """Return the text and its encoding."""
    # Looking past any byte-order mark gives a codec with a fixed byte order, which is safe to append with.
    if (detected := json.detect_encoding(data[4:8])) == "utf-8":
        data = data.rstrip(b"\0")  # A power cut leaves zeros in place of the last write.
    for encoding in (detected, FALLBACK_ENCODING):
        with suppress(UnicodeDecodeError):
            # Unlike `bytes.decode`, this accepts a last character that is cut in half.
            if "\0" not in (content := codecs.getincrementaldecoder(encoding)().decode(data)):
                return content, encoding
    raise InputError(f"{path} is not a text file. Give a game record, which is JSON Lines in UTF-8.")


def _split(content: str) -> list[str]:
    # `splitlines` would also break at U+2028 inside a string.
    return content.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _split_within_limits(content: str, path: Path) -> list[str]:
    advice = "too many for a game record. Give the .jsonl file of one game"
    if content.count("\n") + content.count("\r") - content.count("\r\n") > MAX_LINES:
        raise InputError(f"{path} has over {MAX_LINES:,} lines, {advice}.")
    if sum(map(content.count, ",[{")) > MAX_VALUES:
        raise InputError(f"{path} has over {MAX_VALUES:,} values, {advice}.")
    lines = _split(content)
    if max(map(len, lines)) > MAX_LINE_CHARACTERS:
        raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters, {advice}.")
    return lines


def _is_truncated(line: str) -> bool:
    """Whether a last line with no line break is the start of an event, rather than a whole or a mistyped one."""
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        unfinished = error.pos >= len(line) or "}" not in line[error.pos :]
        return line.startswith("{") and unfinished and error.msg != "Extra data"
    except (ValueError, RecursionError):
        pass  # `parse_line` reports these.
    return False


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{quote(repeated)} is given twice. Keep one of the two.")
    return value
