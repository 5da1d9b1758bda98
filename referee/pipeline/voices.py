"""What a ruled game teaches about its players' voices."""

from dataclasses import replace

from referee.media import Video
from referee.parsing.players import is_seat
from referee.record import Record
from referee.rules import Confirm, Event, Flip, Game, SetCard, SetFaults, SetShouter, SetWinner, Variant, play
from referee.voice import GivenRuling, Voice
from referee.voice.soundtrack import Soundtrack

from .profile import Profile


def given_rulings(game: Game) -> dict[float, GivenRuling]:
    """What people have said of its rounds, by the times of their flips."""
    rulings = {
        played.revealed_at: GivenRuling(None, None, False, replace(played.flip, card=None)) for played in game.voided
    }
    for played in game.rounds:
        kinds = {type(correction) for correction in played.corrections}
        flip = played.flip if SetCard in kinds else None
        # Who shouted first is a ruling only if that has left no doubt.
        if (kinds := kinds & {Confirm, SetWinner, SetFaults, *[SetShouter] * (not played.doubts)}) or flip:
            faults = None if kinds <= {SetWinner} else frozenset(played.faults)
            rulings[played.revealed_at] = GivenRuling(played.winner, faults, not kinds <= {SetFaults}, flip)
    return rulings


def voices_taught(video: Video, record: Record, table: Profile, language: str = "en") -> dict[str, Voice]:
    """Hear a record's video again, with its corrections, for the shouts that are sure enough to be kept.

    A player who is named by position has none, since somebody else will sit there next time.
    """
    settings, game = record.settings, play(record.settings, record.events)
    if settings.variant is Variant.ONE:
        return {}
    table = replace(table, players=dict.fromkeys(settings.players))
    start, end = (record.video.start, record.video.end) if record.video else (0.0, None)
    sound = Soundtrack(video, table.players_voices, settings.players, start, end, table.players_learnt)
    seen: list[Event] = [event for event in record.events if not isinstance(event, Flip)]
    seen += [played.flip for played in game.rounds] + [replace(played.flip, card=None) for played in game.voided]
    seats = {player: record.seats.get(player, 0) for player in settings.players}
    learnt = sound.learnt(settings, seats, seen, language, given_rulings(game))
    return {player: voice for player, voice in learnt.items() if player in seats and not is_seat(player)}
