"""Give a record's players other names. Those who get the same name become one, and no correction is lost."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import writing
from referee.record.fields import word
from referee.record.model import Record
from referee.record.reader import read_header, read_record
from referee.record.serialisation import decode_event, encode_event, encode_header
from referee.record.text import format_line, parse_line, read_text
from referee.rules import Cause, Doubt, Event, Reason, Settings
from referee.rules.reasons import renamed
from referee.storage.locks import claim, take_turn
from referee.storage.outputs import drafting

Names = Mapping[str, str]
"""The new name of each player who gets one."""

#: These only ask which of some players it was, which is answered when they are one.
WHICH_PLAYER = (Cause.WHO_TOOK, Cause.WHO_SHOUTED_FIRST)
#: In a doubt that is plain text, a shorter name could as well be a word.
SHORTEST_NAME = 3


def renamed_settings(settings: Settings, names: Names) -> Settings:
    """Players who become one take the first one's turn, the cards of all, any exemption and the longest wait."""
    scores: Counter[str] = Counter()
    for player, cards in settings.starting_scores.items():
        scores[names.get(player, player)] += cards
    players, exempt = _each(settings.players, names), frozenset(_each(settings.exempt, names))
    waits = {
        names.get(player, player): settings.waits[player]
        for player in sorted(settings.waits, key=settings.waits.__getitem__)
    }
    return replace(settings, players=players, starting_scores=dict(scores), exempt=exempt, waits=waits)


def renamed_event(event: Event, names: Names) -> Event | None:
    """None if it was a doubt that the new names settle."""
    if isinstance(event, Doubt):
        reason = _sentence(event.reason, names)
        return replace(event, reason=reason) if reason else None
    changes: dict[str, Any] = {}
    if player := getattr(event, "player", None):
        changes["player"] = names.get(player, player)
    if players := getattr(event, "players", None):
        changes["players"] = _each(players, names)
    if doubt := getattr(event, "doubt", None):
        changes["doubt"] = _sentence(doubt, names)
    if evidence := getattr(event, "evidence", None):
        changes["evidence"] = _evidence(evidence, names, changes.get("player"))
    return replace(event, **changes)


def rewrite(path: Path, names: Names, header: Record) -> None:
    """Rename the players throughout the file, whose first line becomes `header`. Whatever else was typed is kept."""
    with take_turn(path):
        old, folder = read_record(path), path.resolve().parent
        first, *others = (line for _, line in read_text(path).lines())
        lines = [_changed(first, encode_header(old, folder), encode_header(header, folder))]
        for line in others:
            event = decode_event(parse_line(line), old.settings)
            if new := renamed_event(event, names) if names else event:
                lines.append(_changed(line, encode_event(event), encode_event(new)))
        overwrite(path, "".join(f"{line}\n" for line in lines).encode())


def amend_header(path: Path, **changes: Any) -> None:
    """Change those fields of the `Record`, and nothing else in the file."""
    with take_turn(path):
        header = read_header(path)
        if (amended := replace(header, **changes)) != header:
            rewrite(path, {}, amended)


def overwrite(path: Path, content: bytes) -> None:
    """All or nothing, and never under a game in play."""
    target = Path(os.path.realpath(path))
    with writing(path), take_turn(path), claim(path), drafting(target) as draft:
        draft.write_bytes(content)
        draft.chmod(target.stat().st_mode)


def _changed(line: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    """The line with just the fields that differ replaced."""
    differing = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    if not differing:
        return line
    typed = {word(key) if word(key) in differing else key: value for key, value in parse_line(line).items()}
    merged = typed | {key: value for key, value in after.items() if key in differing}
    return format_line({key: value for key, value in merged.items() if key in after or key not in differing})


def _each(players: Any, names: Names) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names.get(player, player) for player in players))


def _sentence(sentence: str, names: Names) -> str | None:
    if isinstance(sentence, Reason):
        suspects = sentence.details.get("players", ())
        settled = sentence.cause in WHICH_PLAYER and len(suspects) > 1 == len(_each(suspects, names))
        return None if settled else renamed(sentence, names)
    known = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if len(name) >= SHORTEST_NAME)
    return re.sub(rf"(?<!\w)(?:{known})(?!\w)", lambda name: names[name[0]], sentence) if known else sentence


def _evidence(evidence: dict[str, Any], names: Names, player: str | None) -> dict[str, Any]:
    """Evidence may be typed, so what has another form is left alone. Nobody is their own rival."""

    def hand(seen: Any) -> Any:
        named = isinstance(seen, list) and seen and isinstance(seen[0], str)
        return [names.get(seen[0], seen[0]), *seen[1:]] if named else seen

    evidence = dict(evidence)
    if isinstance(rivals := evidence.get("rivals"), dict):
        evidence["rivals"] = {new: at for rival, at in rivals.items() if (new := names.get(rival, rival)) != player}
    if isinstance(hands := evidence.get("hands"), list):
        evidence["hands"] = list(map(hand, hands))
    return evidence
