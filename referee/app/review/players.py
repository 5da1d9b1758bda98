"""Name, seat and merge the players of a game that has been judged."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from referee.errors import InputError, writing
from referee.parsing.players import check_seats, parse_hour, typed_name, unquoted
from referee.record import Record, read_record
from referee.record.reader import parse_events, parse_header, read_header
from referee.record.renaming import amend_header, overwrite, renamed_event, renamed_settings, rewrite
from referee.record.serialisation import decode_event, encode_event
from referee.record.text import format_line, parse_line, read_text
from referee.rules import Game, Grab, play
from referee.rules.lookup import round_flipped
from referee.rules.settings import plain_name
from referee.storage.locks import take_turn
from referee.storage.outputs import data_folder, make_folder, write_output

EXAMPLE = '"6 o\'clock=Ana"'
#: The judge's warnings that a person settles by checking the players.
UNSEATED = ("seats_guessed", "seats_unmatched")


class Change(NamedTuple):
    """The player `old` becomes `new`, perhaps at another `seat`. With no `old`, it is one whom the camera missed."""

    old: str | None
    new: str
    seat: float | None = None


def parse_change(text: str, record: Record) -> Change:
    """From "OLD=NEW", "OLD=NEW@3" or "=NEW@3". A player's hour will do for OLD."""
    text = unquoted(text)
    splits = [(text[:index], text[index + 1 :]) for index, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError(f"{text!r} is not a change of name. Write it as OLD=NEW, in quotes, as in {EXAMPLE}.")
    # A name may itself hold an equals sign.
    old, new = next((split for split in splits if _player(split[0], record)), splits[0])
    name, at, seat = new.rpartition("@") if "@" in new else (new, "", "")
    player = (_player(old, record) or record.settings.player(old.strip())) if old.strip() else None
    if player is None and not at:
        raise InputError(f"{text!r} names no player. Write OLD=NEW, or add one with a seat, as in =Dev@10.")
    name = name if name.strip() or not at else player or ""
    return Change(player, name, parse_hour(name, seat) if at else None)


def rename(path: Path, changes: Sequence[Change]) -> dict[str, str]:
    """Rewrite the record, with all the changes at once, so two players can swap names. Returns each one's new name."""
    with take_turn(path), writing(path):
        record = read_record(path)
        names, header = _planned(record, changes)
        if header != record or any(old != new for old, new in names.items()):
            rewrite(path, names, header)
        return names


def _player(text: str, record: Record) -> str | None:
    with suppress(InputError):
        return record.settings.player(text)
    with suppress(InputError):
        return record.settings.player(text.replace("\u2019", "'"))
    with suppress(InputError):
        hour = parse_hour("", text.strip().removeprefix("@"))
        return record.settings.player(f"{hour:g} o'clock")
    return None


def _planned(record: Record, changes: Sequence[Change]) -> tuple[dict[str, str], Record]:
    """Every player's new name, and the record with its new header."""
    settings = record.settings
    changes = [c._replace(old=c.old and settings.player(c.old)) for c in changes]
    changes = [c if c.new == c.old else c._replace(new=typed_name(c.new)) for c in changes]
    for old, count in Counter(change.old for change in set(changes) if change.old).items():
        if count > 1:
            raise InputError(f"{old} is given two names or seats. Give each player one.")
    asked = {change.old: change.new for change in changes if change.old}
    # Names that differ only in case are one. It is spelt as by the player who has it already, or else as first given.
    kept = [player for player in settings.players if asked.get(player, player) == player]
    spelling = {plain_name(name): name for name in reversed([*kept, *(change.new for change in changes)])}
    names = {player: spelling[plain_name(asked.get(player, player))] for player in settings.players}

    merged = renamed_settings(settings, names)
    added = [spelling[plain_name(change.new)] for change in changes if change.old is None]
    moved = {spelling[plain_name(change.new)]: change.seat for change in changes if change.seat is not None}
    seats = {names[player]: record.seats[player] for player in _least_first(record) if player in record.seats} | moved
    check_seats(seats, moved)
    players = (*merged.players, *added)
    seats = {player: seats[player] for player in players if player in seats}
    header = replace(record, settings=replace(merged, players=players), seats=seats)
    return names, replace(header, warnings=tuple(w for w in record.warnings if getattr(w, "cause", "") not in UNSEATED))


def _least_first(record: Record) -> list[str]:
    """Of players who become one, the seat is that of the one who grabbed most."""
    grabs = Counter(event.player for event in record.events if isinstance(event, Grab))
    return sorted(record.settings.players, key=lambda player: -grabs[player])[::-1]


def rename_undoably(path: Path, changes: Sequence[Change]) -> None:
    with take_turn(path):
        before = _lines(path)
        names = rename(path, changes)
        if (after := _lines(path)) != before:
            step = {"before": before, "names": names, "count": len(after), "after": _digest(path, after)}
            make_folder(history_of(path))
            write_output(history_of(path) / f"{len(_steps(path)):06}.json", json.dumps(step).encode())


def is_undoable(path: Path) -> bool:
    return _last_step(path) is not None


def undo(path: Path) -> None:
    """Take back the latest change. What has been appended since is kept, under the earlier names."""
    with take_turn(path):
        if not (step := _last_step(path)):
            raise _too_late()
        now, later = read_header(path), _lines(path)[step["count"] :]
        numbered = list(enumerate(step["before"], 1))
        settings = parse_header(path, numbered).settings
        before = play(settings, parse_events(path, numbered[1:], settings))
        lines = [*step["before"], *(_unmerged(line, now, before, step["names"]) for line in later)]
        overwrite(path, "".join(f"{line}\n" for line in lines).encode())
        amend_header(path, date=now.date, league=now.league)
        _steps(path)[-1].unlink()


def history_of(path: Path) -> Path:
    return data_folder() / "history" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]


def _unmerged(line: str, now: Record, before: Game, names: dict[str, str]) -> str:
    """Of players who had become one, a correction means the first to try in its round."""
    event = decode_event(parse_line(line), now.settings)
    played = round_flipped(before, event.at)
    likeliest = [*(attempt.player for attempt in (played.attempts if played else ())), *names]
    old = {names[player]: player for player in reversed(likeliest)}
    encoded = encode_event(renamed_event(event, old) or event)
    try:
        decode_event(encoded, before.settings)
    except InputError:
        raise _too_late() from None
    return format_line(encoded)


def _too_late() -> InputError:
    return InputError("The game has been changed since, so that cannot be undone.", cause="too_late_to_undo")


def _last_step(path: Path) -> dict[str, Any] | None:
    """None unless the record still begins as that step left it."""
    with suppress(IndexError, KeyError, OSError, TypeError, ValueError):
        step = json.loads(_steps(path)[-1].read_bytes())
        return step if step["after"] == _digest(path, _lines(path)[: step["count"]]) else None
    return None


def _steps(path: Path) -> list[Path]:
    return sorted(history_of(path).glob("*.json"))


def _lines(path: Path) -> list[str]:
    return [line for _, line in read_text(path).lines()]


def _digest(path: Path, lines: Sequence[str]) -> str:
    """Of the header, only the players matter."""
    return hashlib.sha256(json.dumps([read_header(path).settings.players, lines[1:]]).encode()).hexdigest()
