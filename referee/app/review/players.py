"""Rename, seat and merge the players of a judged game, with undo."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from referee.app.library.games import save_json
from referee.errors import InputError, writing
from referee.parsing.players import check_seats, parse_hour, typed_name, unquoted
from referee.record import Record, read_record
from referee.record.reader import parse_events, parse_header, parse_line, read_header, read_text
from referee.record.renaming import amend_header, renamed_event, renamed_settings, replace_file, rewrite_record
from referee.record.serialisation import decode_event, encode_event
from referee.record.writer import format_line
from referee.rules import Game, Grab, play
from referee.rules.game import round_flipped
from referee.rules.settings import normalise_name
from referee.storage import data_folder, write_lock

EXAMPLE = '"6 o\'clock=Ana"'
#: The causes of the warnings that are dropped once a person has checked the players.
SEAT_WARNINGS = ("seats_guessed", "seats_unmatched")


class Change(NamedTuple):
    """Rename the player `old` to `new`, and optionally change their `seat`. With no `old`, add a player."""

    old: str | None
    new: str
    seat: float | None = None


def parse_change(text: str, record: Record) -> Change:
    """Parse "OLD=NEW", "OLD=NEW@3" or "=NEW@3". For a player named after a seat, OLD may be just the hour."""
    text = unquoted(text)
    splits = [(text[:index], text[index + 1 :]) for index, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError(f"{text!r} is not a change of name. Write it as OLD=NEW, in quotes, as in {EXAMPLE}.")
    # A name may itself hold an equals sign.
    old, new = next((split for split in splits if _find_player(split[0], record)), splits[0])
    name, at, seat = new.rpartition("@") if "@" in new else (new, "", "")
    player = (_find_player(old, record) or record.settings.player(old.strip())) if old.strip() else None
    if player is None and not at:
        raise InputError(f"{text!r} names no player. Write OLD=NEW, or add one with a seat, as in =Dev@10.")
    name = name if name.strip() or not at else player or ""
    return Change(player, name, parse_hour(name, seat) if at else None)


def rename(path: Path, changes: Sequence[Change]) -> dict[str, str]:
    """Apply all changes at once, so that two players can swap names. Return a map from old names to new."""
    with write_lock(path), writing(path):
        record = read_record(path)
        names, header = _apply(record, changes)
        if header != record or any(old != new for old, new in names.items()):
            rewrite_record(path, names, header)
        return names


def _find_player(text: str, record: Record) -> str | None:
    with suppress(InputError):
        return record.settings.player(text)
    with suppress(InputError):
        return record.settings.player(text.replace("\u2019", "'"))
    with suppress(InputError):
        hour = parse_hour("", text.strip().removeprefix("@"))
        return record.settings.player(f"{hour:g} o'clock")
    return None


def _apply(record: Record, changes: Sequence[Change]) -> tuple[dict[str, str], Record]:
    """Return a map from old names to new, and the record with its new header."""
    settings = record.settings
    changes = [c._replace(old=c.old and settings.player(c.old)) for c in changes]
    changes = [c if c.new == c.old else c._replace(new=typed_name(c.new)) for c in changes]
    for old, count in Counter(change.old for change in set(changes) if change.old).items():
        if count > 1:
            raise InputError(f"{old} is given two names or seats. Give each player one.")
    asked = {change.old: change.new for change in changes if change.old}
    # Names that differ only in case are the same name. An existing spelling wins, and else the first given.
    unchanged = [player for player in settings.players if asked.get(player, player) == player]
    spelling = {normalise_name(name): name for name in reversed([*unchanged, *(change.new for change in changes)])}
    names = {player: spelling[normalise_name(asked.get(player, player))] for player in settings.players}

    merged = renamed_settings(settings, names)
    added = [spelling[normalise_name(change.new)] for change in changes if change.old is None]
    moved = {spelling[normalise_name(change.new)]: change.seat for change in changes if change.seat is not None}
    # Merged players take the seat of the one who grabbed most, who comes last here.
    grabs = Counter(event.player for event in record.events if isinstance(event, Grab))
    by_grabs = sorted(settings.players, key=lambda player: -grabs[player])[::-1]
    seats = {names[player]: record.seats[player] for player in by_grabs if player in record.seats} | moved
    check_seats(seats, moved)
    players = (*merged.players, *added)
    seats = {player: seats[player] for player in players if player in seats}
    warnings = tuple(warning for warning in record.warnings if getattr(warning, "cause", "") not in SEAT_WARNINGS)
    return names, replace(record, settings=replace(merged, players=players), seats=seats, warnings=warnings)


def rename_undoably(path: Path, changes: Sequence[Change]) -> None:
    """Rename, and save the record's earlier lines for `undo`."""
    with write_lock(path):
        before = _lines(path)
        names = rename(path, changes)
        if (after := _lines(path)) != before:
            step = {"before": before, "names": names, "count": len(after), "after": _hash(path, after)}
            save_json(history_folder(path) / f"{len(_steps(path)):06}.json", step)


def is_undoable(path: Path) -> bool:
    return _last_step(path) is not None


def undo(path: Path) -> None:
    """Undo the latest renaming. Lines that were appended since are kept, with the earlier names."""
    with write_lock(path):
        if not (step := _last_step(path)):
            raise _cannot_undo()
        now, later = read_header(path), _lines(path)[step["count"] :]
        numbered = list(enumerate(step["before"], 1))
        settings = parse_header(path, numbered).settings
        before = play(settings, parse_events(path, numbered[1:], settings))
        lines = [*step["before"], *(_with_old_names(line, now, before, step["names"]) for line in later)]
        replace_file(path, "".join(f"{line}\n" for line in lines).encode())
        amend_header(path, date=now.date, league=now.league)
        _steps(path)[-1].unlink()


def history_folder(path: Path) -> Path:
    return data_folder() / "history" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]


def _with_old_names(line: str, now: Record, before: Game, names: dict[str, str]) -> str:
    """Put the old names into a line. A merged name becomes that of whoever of them tried first in that round."""
    event = decode_event(parse_line(line), now.settings)
    played = round_flipped(before, event.at)
    likeliest = [*(attempt.player for attempt in (played.attempts if played else ())), *names]
    old = {names[player]: player for player in reversed(likeliest)}
    encoded = encode_event(renamed_event(event, old) or event)
    try:
        decode_event(encoded, before.settings)
    except InputError:
        raise _cannot_undo() from None
    return format_line(encoded)


def _cannot_undo() -> InputError:
    return InputError("The game has been changed since, so that cannot be undone.", cause="too_late_to_undo")


def _last_step(path: Path) -> dict[str, Any] | None:
    """Load the latest undo step, or return None if the record has been rewritten since."""
    with suppress(IndexError, KeyError, OSError, TypeError, ValueError):
        step = json.loads(_steps(path)[-1].read_bytes())
        return step if step["after"] == _hash(path, _lines(path)[: step["count"]]) else None
    return None


def _steps(path: Path) -> list[Path]:
    return sorted(history_folder(path).glob("*.json"))


def _lines(path: Path) -> list[str]:
    return [line for _, line in read_text(path).lines()]


def _hash(path: Path, lines: Sequence[str]) -> str:
    """Hash the events and the players. The rest of the header, such as the date, may change without ending undo."""
    return hashlib.sha256(json.dumps([read_header(path).settings.players, lines[1:]]).encode()).hexdigest()
