"""Validators for JSON values that a person may have typed. Each returns the value or raises `InputError`."""

import json
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from enum import StrEnum
from typing import Any, TypeVar

from referee.errors import InputError
from referee.rules import Card, Colour, Figure, Item

T = TypeVar("T")
Choice = TypeVar("Choice", bound=StrEnum)
Reader = Callable[[Any], Any]

# Catches one wrong, missing or swapped letter in a five-letter name, but not "date" for "at".
TYPO_SIMILARITY = 0.75
#: Larger than any clock's time, yet small enough for sums of times to keep their milliseconds.
MAX_NUMBER = 10**10
# Enough of a value to recognise it in a message.
QUOTED_CHARACTERS = 60
SPELLINGS = {"gray": "grey", "color": "colour"}


def quote(value: Any) -> str:
    """Format a value for an error message: as JSON, shortened and safe to print."""
    written = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return written if len(written) <= QUOTED_CHARACTERS else f"{written[:QUOTED_CHARACTERS]}…"


def keyword(value: str) -> str:
    """Return a field name or keyword in its standard spelling."""
    plain = value.strip().casefold()
    return SPELLINGS.get(plain, plain)


def read_object(value: Any, required: Mapping[str, Reader], optional: Mapping[str, Reader]) -> dict[str, Any]:
    """Validate the known fields of a JSON object, each with its reader. A null optional field is left out."""
    readers = {**required, **optional}
    given = {keyword(key): item for key, item in mapping(value).items()}
    if len(given) < len(value):
        raise InputError(f"{quote(list(value))} names a field twice. Keep one of the two.")
    absent = [name for name in readers if name not in given]
    for key in given:
        if absent and key not in readers and (meant := get_close_matches(key, absent, 1, TYPO_SIMILARITY)):
            raise InputError(f'{quote(key)} is not a field. Did you mean "{meant[0]}"?')
    result = {}
    for name, read in readers.items():
        if name in required and name not in given:
            raise InputError(f'"{name}" is missing from {quote(value)}. Add it.')
        if name in required or given.get(name) is not None:
            try:
                result[name] = read(given[name])
            except InputError as error:
                raise InputError(f'in "{name}", {error}') from None
    return result


def mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f'{quote(value)} is not a JSON object. Write it as {{"name": value}}.')
    return value


def list_of(read: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    def read_list(value: Any) -> tuple[T, ...]:
        if not isinstance(value, list):
            raise InputError(f"{quote(value)} is not a list. Write it in square brackets.")
        return tuple(map(read, value))

    return read_list


def mapping_of(read: Callable[[Any], T]) -> Callable[[Any], dict[str, T]]:
    return lambda value: {key: read(item) for key, item in mapping(value).items()}


def nullable(read: Callable[[Any], T]) -> Callable[[Any], T | None]:
    return lambda value: None if value is None else read(value)


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{quote(value)} is not a word or a sentence. Write one in double quotes.")
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value):
        raise InputError(f"{quote(value)} holds a broken character. Type it again.")
    return value


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{quote(value)} is neither true nor false. Write one of those, without quotes.")
    return value


def seconds(value: Any) -> float:
    if not _is_number(value) or not 0 <= value <= MAX_NUMBER:
        raise InputError(f"{quote(value)} is not a time. Write 0 or more seconds without quotes, such as 4.21.")
    return float(value)


def count(value: Any) -> int:
    if not _is_number(value) or value < 0 or value % 1 != 0:
        raise InputError(f"{quote(value)} is not a whole number. Write 0 or more, without quotes.")
    return int(value)


def hour(value: Any) -> float:
    if not _is_number(value) or not 0 <= value < 13:
        raise InputError(f"{quote(value)} is not a clock position. Write an hour from 1 to 12.")
    return value


seats = mapping_of(hour)


def choice(kind: type[Choice], value: Any) -> Choice:
    try:
        return kind(keyword(value) if isinstance(value, str) else quote(value).removesuffix(".0"))
    except ValueError:
        raise InputError(f"{quote(value)} is not a {kind.__name__.lower()}. Use one of {', '.join(kind)}.") from None


def figure(value: Any) -> Figure:
    return choice(Figure, value)


def card(value: Any) -> Card:
    if not isinstance(value, list) or len(value) != 2:
        raise InputError(f'{quote(value)} is not a card. List two items like {{"shape": "ghost", "colour": "blue"}}.')
    readers: dict[str, Reader] = {"shape": figure, "colour": lambda colour: choice(Colour, colour)}
    return Card(*(Item(**read_object(item, readers, {})) for item in value))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
