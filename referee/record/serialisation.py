"""Convert a record's header and events to and from JSON objects, in format 1."""

import dataclasses
import json
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee import rules
from referee.errors import InputError, Notice
from referee.record import fields
from referee.record.fields import Reader, quote
from referee.record.model import Record, TransientWarning, VideoIdentity
from referee.rules import MAX_PLAYERS, Card, Cause, Event, Reason, Settings, Variant
from referee.rules.reasons import cause_json

Readers = dict[str, Reader]

FORMAT = 1
EXAMPLE_HEADER = '{"type": "game", "format": 1, "players": ["Ana", "Ben"], "variant": "1"}'

# An event's line has the fields of its dataclass. Those with no default are required.
EVENT_TYPES: dict[str, type[Event]] = {
    "card": rules.Flip,
    "grab": rules.Grab,
    "release": rules.Release,
    "shout": rules.Shout,
    "removal": rules.Removal,
    "doubt": rules.Doubt,
    "view": rules.View,
    "announcement": rules.Announcement,
    "confirm": rules.Confirm,
    "set_card": rules.SetCard,
    "set_winner": rules.SetWinner,
    "set_shouter": rules.SetShouter,
    "set_faults": rules.SetFaults,
    "void": rules.Void,
    "add_round": rules.AddRound,
    "undo": rules.Undo,
}
TYPE_NAMES = {kind: name for name, kind in EVENT_TYPES.items()}
HEADER_FIELDS: Readers = {
    "variant": lambda value: fields.choice(Variant, value),
    "close_after": fields.seconds,
    "one_try": fields.flag,
    "deck_size": fields.count,
    "starting_scores": fields.mapping_of(fields.count),
    "exempt": fields.list_of(fields.text),
    "waits": fields.mapping_of(fields.seconds),
    "seats": fields.seats,
}
DETAIL_FIELDS: Readers = {
    **dict.fromkeys(("figure", "other_figure"), fields.figure),
    **dict.fromkeys(("player", "other_player"), fields.text),
    **dict.fromkeys(("seconds", "rate", "pixels"), fields.seconds),
    "players": fields.list_of(fields.text),
}
FILE_FIELDS: Readers = {"size": fields.count, "fingerprint": fields.text, "mark": fields.text, "at": fields.seconds}
SPAN_FIELDS: Readers = {"from": fields.seconds, "to": fields.seconds}


def encode_header(record: Record, folder: Path) -> dict[str, Any]:
    """Return the first line of a record that is stored in `folder`."""
    warnings = [_encode_warning(warning) for warning in record.warnings if not isinstance(warning, TransientWarning)]
    line = {"type": "game", "format": FORMAT, **dataclasses.asdict(record.settings), "seats": record.seats}
    line |= {"waits": record.settings.waits or None, "date": record.date or None, "league": record.league}
    line |= {"warnings": warnings or None, "video": record.video and _encode_video(record.video, folder)}
    return _strict_json({name: value for name, value in line.items() if value is not None})


def decode_header(line: Any, folder: Path) -> Record:
    """Return a record with no events, from the first line of a file in `folder`."""
    if _type_of(line) != "game":
        raise InputError(f"a record starts with its header, not with {quote(line)}. Put first: {EXAMPLE_HEADER}")
    version = fields.read_object(line, {}, {"format": fields.count}).get("format", FORMAT)
    if version != FORMAT:
        remedy = "Upgrade referee to read this record" if version > FORMAT else f'Write "format": {FORMAT}'
        raise InputError(f"this referee reads format {FORMAT}, not format {quote(version)}. {remedy}.")
    optional = HEADER_FIELDS | {"video": lambda value: _decode_video(value, folder)}
    values = fields.read_object(line, {"players": fields.list_of(fields.text)}, optional)
    seats, video = values.pop("seats", None), values.pop("video", None)
    settings = Settings(**values)
    # A header from the camera always has seats, and has no players if none was found.
    if seats is None and not settings.players:
        raise InputError(f"{quote(settings.players)} is too few players. List 1 to {MAX_PLAYERS}.")
    seats = {settings.player(player): at for player, at in (seats or {}).items()}
    # Older hand-typed records may use these names for anything, so a value of another type is ignored.
    kinds: dict[str, Any] = {"date": str, "league": bool, "warnings": list}
    extras = {name: item for key, item in line.items() if isinstance(item, kinds.get(name := fields.keyword(key), ()))}
    warnings = tuple(filter(None, map(_decode_warning, extras.pop("warnings", ()))))
    return Record(settings, video=video, warnings=warnings, seats=seats, **extras)


def encode_event(event: Event) -> dict[str, Any]:
    """Return an event's line, without the optional fields that have their default value."""
    line: dict[str, Any] = {"type": TYPE_NAMES[type(event)]}
    for field in dataclasses.fields(event):
        value = getattr(event, field.name)
        if _required(field) or (value != field.default and value != {}):
            line |= {field.name: value, **cause_json(value)}
    return _strict_json(line)


def decode_event(line: Any, settings: Settings) -> Event:
    """Return the event on any line after the header."""
    name = _type_of(line)
    if name == "game":
        raise InputError("this is a second header. Keep each game in a file of its own.")
    if name not in EVENT_TYPES:
        raise InputError(f"{quote(name)} is not a type of event. Use one of {', '.join(EVENT_TYPES)}.")
    kind = EVENT_TYPES[name]
    readers = _event_readers(kind, settings)
    required = {field.name: readers[field.name] for field in dataclasses.fields(kind) if _required(field)}
    optional = {f.name: readers[f.name] for f in dataclasses.fields(kind) if not (_required(f) or f.name == "note")}
    values = fields.read_object(line, required, optional)
    if issubclass(kind, rules.Correction):
        with suppress(InputError):  # Older hand-typed records may have any value under this name, or a similar one.
            values["note"] = fields.text(line.get("note"))
    if values.get("until", values["at"]) < values["at"]:
        raise InputError(f'"until" ({values["until"]}) is before "at" ({values["at"]}). Count both from the start.')
    for sentence in values.keys() & {"doubt", "reason"}:
        values[sentence] = _with_cause(values[sentence], line)
    return kind(**values)


def encode_card(card: Card | None) -> list[dict[str, str]] | None:
    """Return a card as it appears in records and reports."""
    return [{"shape": item.shape.value, "colour": item.colour.value} for item in card] if card else None


def _encode_warning(warning: str) -> dict[str, Any]:
    text = warning.encode(errors="replace").decode()  # It may name a file whose name is not valid Unicode.
    cause = {"cause": warning.cause, "details": warning.details} if isinstance(warning, Notice) else {}
    return {"text": text, **cause}


def _decode_warning(value: Any) -> str | None:
    with suppress(InputError, TypeError):
        warning = fields.read_object(value, {"text": fields.text}, {"cause": fields.text, "details": fields.mapping})
        text = warning["text"]
        return Notice(text, warning["cause"], **warning.get("details", {})) if "cause" in warning else text
    return None


def _event_readers(kind: type[Event], settings: Settings) -> Readers:
    def player(value: Any) -> str:
        return settings.player(fields.text(value))

    return {
        **dict.fromkeys(("at", "until", "seen_until", "uncertainty"), fields.seconds),
        "card": fields.card if kind is rules.SetCard else fields.nullable(fields.card),
        "player": fields.nullable(player) if kind in (rules.SetWinner, rules.SetShouter) else player,
        "players": fields.list_of(player),
        "figure": fields.figure,
        "missing": lambda value: frozenset(fields.list_of(fields.figure)(value)),
        "doubt": lambda value: None if value == "" else fields.text(value),
        "reason": fields.text,
        "evidence": fields.mapping,
        **dict.fromkeys(("flip_seen", "ended"), fields.flag),
        "voice": fields.count,
    }


def _with_cause(sentence: str | None, line: dict[str, Any]) -> str | None:
    """Return a `Reason` if the line's cause and details give exactly this sentence, or else the plain text.

    That keeps a sentence that a person has reworded, and one whose cause only a later version knows.
    """
    with suppress(InputError, KeyError, OverflowError):
        details = fields.read_object(line.get("details", {}), {}, DETAIL_FIELDS)
        if (reason := Reason(fields.choice(Cause, line["cause"]), **details)) == sentence:
            return reason
    return sentence


def _type_of(line: Any) -> str:
    return fields.keyword(fields.read_object(line, {"type": fields.text}, {})["type"])


def _required(field: dataclasses.Field[Any]) -> bool:
    return field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING


def _strict_json(line: dict[str, Any]) -> dict[str, Any]:
    """Convert to strict JSON data. NaN and infinite measurements become null."""
    return json.loads(json.dumps(line, default=_jsonable), parse_constant=lambda _: None)


def _jsonable(value: Any) -> Any:
    if isinstance(value, Card):
        return encode_card(value)
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        return value.tolist()
    raise TypeError(f"A record cannot hold a {type(value).__name__}.")


def _encode_video(video: VideoIdentity, folder: Path) -> dict[str, Any]:
    """Return the header's `video`, without its empty fields."""
    value = {
        "path": _relative(video.path, folder),
        **{name: getattr(video, name) for name in FILE_FIELDS},
        "chapters": [_encode_video(chapter, folder) for chapter in video.chapters],
        "slow_motion": [{"factor": factor, **_encode_span(start, end)} for factor, start, end in video.slow_motion],
        **_encode_span(video.start, video.end),
    }
    return {name: item for name, item in value.items() if item or (name == "size" and item == 0)}


def _decode_video(value: Any, folder: Path) -> VideoIdentity:
    def file(value: Any) -> VideoIdentity:
        value = {"path": value} if isinstance(value, str) else value
        value = fields.read_object(value, {"path": fields.text}, FILE_FIELDS)
        return VideoIdentity(Path(os.path.normpath(folder / value.pop("path"))), **value)

    if isinstance(value, str):
        return file(value)
    readers = {"chapters": fields.list_of(file), "slow_motion": fields.list_of(_decode_slow_motion), **SPAN_FIELDS}
    whole = fields.read_object(value, {}, readers)
    start, end = _pop_span(whole)
    video = replace(file(value), at=0.0, start=start, end=end if end < math.inf else None, **whole)
    if (starts := [chapter.at for chapter in video.chapters]) != sorted(starts) and all(starts):
        raise InputError(f"the chapters begin at {quote(starts)}. List them in order.")
    return video


def _encode_span(start: float, end: float | None) -> dict[str, float]:
    return {name: time for name, time in zip(SPAN_FIELDS, (start, end), strict=True) if time and time < math.inf}


def _pop_span(value: dict[str, Any]) -> tuple[float, float]:
    """Remove "from" and "to" from the object, and return them."""
    start, end = value.pop("from", 0.0), value.pop("to", math.inf)
    if end <= start:
        raise InputError(f'"to" ({end}) is not after "from" ({start}). Count both from the start of the video.')
    return start, end


def _decode_slow_motion(value: Any) -> tuple[float, float, float]:
    part = fields.read_object(value, {"factor": fields.seconds}, SPAN_FIELDS)
    if not part["factor"]:
        raise InputError('"factor" is 0. Write how many times slower than life the video plays, such as 4.')
    return part["factor"], *_pop_span(part)


def _relative(path: Path, folder: Path) -> str:
    try:
        relative = Path(os.path.relpath(path, folder))
    except ValueError:  # On Windows, no relative path leads to another drive.
        relative = path.absolute()
    # A name that is not valid Unicode cannot be kept. The video is then found by its fingerprint.
    return relative.as_posix().encode(errors="replace").decode()
