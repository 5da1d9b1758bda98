"""A record file as text: its encoding, its lines, and a last line that a crash cut short."""

import codecs
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from referee.errors import InputError, remedy
from referee.record.fields import shown
from referee.record.model import Transient

# Hundreds of games with all their evidence. Anything larger is some other file.
MAX_BYTES = 128 * 1024 * 1024
# Twelve hours of play have half as many lines, and as many values. Parsed, a value takes up to 70 bytes.
MAX_LINES, MAX_VALUES = 500_000, 10_000_000
# The longest real line is the header of a video in 100 chapters, with a fiftieth of this.
MAX_LINE_CHARACTERS = 1_000_000
# Far more than evidence needs, and far less than Python's recursion limit.
MAX_DEPTH = 32
LEGACY_ENCODING = "cp1252"
BOM = "\ufeff"


@dataclass(frozen=True)
class Text:
    """The intact part of a file. Encoding `intact` again gives exactly the file's first bytes."""

    intact: str
    encoding: str
    warnings: tuple[str, ...]
    size: int
    """The bytes of the whole file."""

    def lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, numbered from 1."""
        lines = (line.lstrip(BOM).strip() for line in _split(self.intact))
        return [(number, line) for number, line in enumerate(lines, 1) if line]


def read_text(path: Path, most_bytes: int = MAX_BYTES + 1) -> Text:
    """Read a file, or its first bytes, as any common editor may have saved it."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes)
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give the path of a game record.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). {remedy(error)}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a game record. Give the .jsonl file.")
    content, encoding = _decode(data, path)
    warnings = []
    if encoding == LEGACY_ENCODING:
        warnings.append(f"{path} is not UTF-8 and was read as Windows-1252. Save it as UTF-8 if a name looks wrong.")
    *complete, last = _split_within_limits(content, path)
    if _torn(last.lstrip(BOM).strip()):
        warnings.append(f"{path}, line {len(complete) + 1}: the last line is cut short and was left out.")
        content = content.removesuffix(last)
    return Text(content, encoding, tuple(map(Transient, warnings)), len(data))


def parse_line(line: str) -> Any:
    """The JSON value on one line."""
    too_deep = InputError(f"brackets are nested more than {MAX_DEPTH} deep. Write one plain event a line.")
    try:
        value = json.loads(line, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        place = f"at {shown(line[error.pos :])}" if line[error.pos :] else "at its end"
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


def format_line(value: Any, encoding: str = "utf-8") -> str:
    """A JSON value as a line that a file in that encoding can hold."""
    line = json.dumps(value, ensure_ascii=False)
    try:
        line.encode(encoding)
    except UnicodeEncodeError:
        return json.dumps(value)
    return line


def _decode(data: bytes, path: Path) -> tuple[str, str]:
    if data.startswith(codecs.BOM_UTF16_LE) or data[1:2] == b"\0":
        encodings = ["utf-16-le"]
    elif data.startswith((codecs.BOM_UTF16_BE, b"\0")):
        encodings = ["utf-16-be"]
    else:
        encodings = ["utf-8", LEGACY_ENCODING]
        data = data.rstrip(b"\0")  # What a power cut leaves in place of the last write.
    for encoding in encodings:
        try:
            # Unlike `bytes.decode`, this survives a last character that is cut in half.
            content = codecs.getincrementaldecoder(encoding)().decode(data)
        except UnicodeDecodeError:
            continue
        if "\0" not in content:
            return content, encoding
    raise InputError(f"{path} is not a text file. Give a game record, which is JSON Lines in UTF-8.")


def _split(content: str) -> list[str]:
    # `splitlines` would also break at U+2028 inside a string.
    return content.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _split_within_limits(content: str, path: Path) -> list[str]:
    remedy = "too many for a game record. Give the .jsonl file of one game"
    if content.count("\n") + content.count("\r") - content.count("\r\n") > MAX_LINES:
        raise InputError(f"{path} has over {MAX_LINES:,} lines, {remedy}.")
    if sum(map(content.count, ",[{")) > MAX_VALUES:
        raise InputError(f"{path} has over {MAX_VALUES:,} values, {remedy}.")
    lines = _split(content)
    if max(map(len, lines)) > MAX_LINE_CHARACTERS:
        raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters, {remedy}.")
    return lines


def _torn(line: str) -> bool:
    """Whether a line with no line break is the start of an event, as opposed to a whole or a mistyped one."""
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        unfinished = error.pos >= len(line) or "}" not in line[error.pos :]
        return line.startswith("{") and unfinished and error.msg != "Extra data"
    except (ValueError, RecursionError):
        pass  # `parse_line` names these.
    return False


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{shown(repeated)} is given twice. Keep one of the two.")
    return value
