"""Rename a record's players. Players who get the same name are merged, and no correction is lost."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from referee.errors import writing
from referee.record.fields import keyword
from referee.record.model import Record
from referee.record.reader import parse_line, read_header, read_record, read_text
from referee.record.serialisation import decode_event, encode_event, encode_header
from referee.record.writer import format_line
from referee.rules import Cause, Doubt, Event, Reason, Settings
from referee.rules.reasons import rename_players
from referee.storage import atomic_write, claim, write_lock

Names = Mapping[str, str]
"""The new name of each player who gets one."""

#: Doubts that only ask which player it was. Merging all the candidates resolves them.
PLAYER_DOUBTS = (Cause.WHO_TOOK, Cause.WHO_SHOUTED_FIRST)
#: A shorter name is not replaced in plain text, where it could be an ordinary word.
MIN_NAME_LENGTH = 3


def renamed_settings(settings: Settings, names: Names) -> Settings:
    """Rename the players. Merged ones get the earliest place, the summed cards, any exemption and the longest wait."""
    scores: Counter[str] = Counter()
    for player, cards in settings.starting_scores.items():
        scores[names.get(player, player)] += cards
    players, exempt = _rename_all(settings.players, names), frozenset(_rename_all(settings.exempt, names))
    waits = {names.get(player, player): wait for player, wait in sorted(settings.waits.items(), key=itemgetter(1))}
    return replace(settings, players=players, starting_scores=dict(scores), exempt=exempt, waits=waits)


def renamed_event(event: Event, names: Names) -> Event | None:
    """Rename the players in an event. Returns None for a doubt that merging the players resolves."""
    if isinstance(event, Doubt):
        reason = _rename_in_sentence(event.reason, names)
        return replace(event, reason=reason) if reason else None
    changes: dict[str, Any] = {}
    if player := getattr(event, "player", None):
        changes["player"] = names.get(player, player)
    if players := getattr(event, "players", None):
        changes["players"] = _rename_all(players, names)
    if doubt := getattr(event, "doubt", None):
        changes["doubt"] = _rename_in_sentence(doubt, names)
    if evidence := getattr(event, "evidence", None):
        changes["evidence"] = _rename_in_evidence(evidence, names, changes.get("player"))
    return replace(event, **changes)


def rewrite_record(path: Path, names: Names, header: Record) -> None:
    """Rename the players throughout the file, and replace its header. Unknown fields are kept."""
    with write_lock(path):
        old, folder = read_record(path), path.resolve().parent
        first, *others = (line for _, line in read_text(path).lines())
        lines = [_patch_line(first, encode_header(old, folder), encode_header(header, folder))]
        for line in others:
            event = decode_event(parse_line(line), old.settings)
            if new := renamed_event(event, names) if names else event:
                lines.append(_patch_line(line, encode_event(event), encode_event(new)))
        replace_file(path, "".join(f"{line}\n" for line in lines).encode())


def amend_header(path: Path, **changes: Any) -> None:
    """Change the given fields of the `Record`, and nothing else in the file."""
    with write_lock(path):
        header = read_header(path)
        if (amended := replace(header, **changes)) != header:
            rewrite_record(path, {}, amended)


def replace_file(path: Path, content: bytes) -> None:
    """Replace a record's file atomically. Raises `InputError` if a live game is writing to it."""
    target = Path(os.path.realpath(path))
    with writing(path), write_lock(path), claim(path), atomic_write(target) as draft:
        draft.write_bytes(content)
        draft.chmod(target.stat().st_mode)


def _patch_line(line: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    """Replace only the fields of the line that differ between `before` and `after`."""
    differing = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    if not differing:
        return line
    typed = {keyword(key) if keyword(key) in differing else key: value for key, value in parse_line(line).items()}
    merged = typed | {key: value for key, value in after.items() if key in differing}
    return format_line({key: value for key, value in merged.items() if key in after or key not in differing})


def _rename_all(players: Iterable[str], names: Names) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names.get(player, player) for player in players))


def _rename_in_sentence(sentence: str, names: Names) -> str | None:
    if isinstance(sentence, Reason):
        suspects = sentence.details.get("players", ())
        settled = sentence.cause in PLAYER_DOUBTS and len(suspects) > 1 == len(_rename_all(suspects, names))
        return None if settled else rename_players(sentence, names)
    known = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if len(name) >= MIN_NAME_LENGTH)
    return re.sub(rf"(?<!\w)(?:{known})(?!\w)", lambda name: names[name[0]], sentence) if known else sentence


def _rename_in_evidence(evidence: dict[str, Any], names: Names, player: str | None) -> dict[str, Any]:
    """Rename rivals and hands. Malformed values are left alone, and a rival who is now `player` is dropped."""

    def hand(seen: Any) -> Any:
        named = isinstance(seen, list) and seen and isinstance(seen[0], str)
        return [names.get(seen[0], seen[0]), *seen[1:]] if named else seen

    evidence = dict(evidence)
    if isinstance(rivals := evidence.get("rivals"), dict):
        evidence["rivals"] = {new: at for rival, at in rivals.items() if (new := names.get(rival, rival)) != player}
    if isinstance(hands := evidence.get("hands"), list):
        evidence["hands"] = list(map(hand, hands))
    return evidence
