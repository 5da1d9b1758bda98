"""Read a record file as lines of JSON, within size limits and without a last line that a crash truncated."""

import codecs
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from referee.errors import InputError, remedy
from referee.record.fields import quote
from referee.record.model import TransientWarning

#: Enough for hundreds of games with all their evidence. Anything larger is some other file.
MAX_BYTES = 128 * 1024 * 1024
#: Twelve hours of play have half as many lines, and as many values. Parsed, a value takes up to 70 bytes.
MAX_LINES, MAX_VALUES = 500_000, 10_000_000
#: Fifty times the longest real line, which is the header of a video in 100 chapters.
MAX_LINE_CHARACTERS = 1_000_000
#: Far more than evidence needs, and far less than Python's recursion limit.
MAX_DEPTH = 32
BOM = "\ufeff"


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
    """Read a file, or its first bytes, in any encoding that JSON allows and with any line ending."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes)
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give the path of a game record.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). {remedy(error)}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a game record. Give the .jsonl file.")
    # Looking past any byte-order mark gives a codec with a fixed byte order, which is safe to append with.
    encoding = json.detect_encoding(data[4:8])
    content = _decode(data, encoding, path)
    *complete, last = _split_within_limits(content, path)
    if _is_truncated(last.lstrip(BOM).strip()):
        warning = TransientWarning(f"{path}, line {len(complete) + 1}: the last line is cut short and was left out.")
        return Text(content.removesuffix(last), encoding, (warning,), len(data))
    return Text(content, encoding, (), len(data))


def parse_line(line: str) -> Any:
    """Parse the JSON value on one line. Raises `InputError`."""
    too_deep = InputError(f"brackets are nested more than {MAX_DEPTH} deep. Write one plain event a line.")
    try:
        value = json.loads(line, object_pairs_hook=_reject_duplicate_keys)
    except json.JSONDecodeError as error:
        if line.startswith(("\xa0", "\u202f"), error.pos):  # It looks like a space in the editor and in the message.
            raise InputError(f"column {error.colno} has a no-break space. Type an ordinary space there.") from None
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


def format_line(value: Any) -> str:
    """Format a JSON value as one line. Only lone surrogates, which no file can hold, are escaped."""
    line = json.dumps(value, ensure_ascii=False)
    return line.encode(errors="backslashreplace").decode()


def _decode(data: bytes, encoding: str, path: Path) -> str:
    not_text = InputError(f"{path} is not a text file. Give a game record, which is JSON Lines in UTF-8.")
    if encoding == "utf-8":
        data = data.rstrip(b"\0")  # A power cut leaves zeros in place of the last write.
    try:
        # Unlike `bytes.decode`, this accepts a last character that is cut in half.
        content = codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeDecodeError as error:
        if b"\0" in data:
            raise not_text from None
        line = len(data[: error.end].splitlines())
        raise InputError(f"{path}, line {line}: the text is not UTF-8. Save the file again, as UTF-8.") from None
    if "\0" in content:
        raise not_text
    if content.startswith("{\\rtf"):  # The default of TextEdit and WordPad.
        raise InputError(f"{path} was saved as rich text (RTF). Save it as plain text.")
    return content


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
