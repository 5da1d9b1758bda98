"""Play a whole game from its events, and find a round by its number or by a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from referee.errors import InputError
from referee.rules.corrections import active_corrections, corrected_flips, find_round
from referee.rules.events import Announcement, Correction, Event, Flip, Void
from referee.rules.reasons import Cause, Reason
from referee.rules.rounds import Round, rule_round
from referee.rules.settings import Settings
from referee.rules.speakers import assign_speakers
from referee.rules.verdict import Turn, split_turns

VOID_REASON = "By a correction, this round does not count."
#: A video player shows 1:23 until 1:24, so a time up to this long before a flip means that flip.
CLOCK_SLACK_S = 1.0
#: A time may mean a round flipped up to this long before it, since people argue for a while.
LOOK_BACK_S = 40.0
#: Without such a round, it means one flipped up to this long after it.
LOOK_AHEAD_S = 5.0


@dataclass(frozen=True)
class Game:
    """The rounds so far and the standings. Scores and pile always add up to `decks` whole decks."""

    settings: Settings
    rounds: tuple[Round, ...]
    voided: tuple[Round, ...]
    """Rounds that a person voided. They are kept so that the correction can be seen and undone."""
    scores: Mapping[str, int]
    decks: int
    """A flip from an empty pile brings in another deck, and the scores run on."""
    flipper: str | None
    """Who flips next."""

    @property
    def every_round(self) -> list[Round]:
        """All rounds, including void ones, in time order."""
        return sorted((*self.rounds, *self.voided), key=attrgetter("revealed_at"))

    @property
    def pile(self) -> int:
        """The number of cards left to flip."""
        return self.decks * self.settings.deck_size - sum(self.scores.values())

    @property
    def over(self) -> bool:
        return self.pile == 0

    @property
    def leaders(self) -> tuple[str, ...]:
        """Everybody with the top score: the winners, once the game is over."""
        best = max(self.scores.values(), default=0)
        return tuple(player for player, score in self.scores.items() if score == best)

    def before(self, number: int) -> "Game":
        """The game as it stood when the card of that round was flipped."""
        *rounds, following = self.rounds[:number]
        scores = rounds[-1].scores if rounds else self.settings.initial_scores
        voided = tuple(played for played in self.voided if played.revealed_at < following.revealed_at)
        decks = sum(scores.values()) // self.settings.deck_size + 1
        return Game(self.settings, tuple(rounds), voided, scores, decks, following.flipper)


def play(settings: Settings, events: Iterable[Event]) -> Game:
    """Rule on every round. Events may come in any order, except that corrections keep theirs.

    Raises `InputError` if an attempt or a correction names somebody who is not playing.
    """
    events = list(events)
    game = _play(settings, events)
    last = game.rounds[-1] if game.rounds and was_ended(events) else None
    return game.before(last.number) if last and last.closed_at is None and not last.corrections else game


def was_ended(events: Sequence[Event]) -> bool:
    """Whether the players have ended the game in mid-round, and have not played on."""
    return next((event.ended for event in reversed(events) if isinstance(event, Announcement)), False)


def _play(settings: Settings, events: Sequence[Event]) -> Game:
    flips = sorted((event for event in events if isinstance(event, Flip)), key=attrgetter("at"))
    uncorrected = _play_turns(settings, split_turns(settings, flips, events), {}, {})
    corrections = [event for event in events if isinstance(event, Correction)]
    active = active_corrections(flips, corrections)
    if not active:
        return uncorrected
    corrected = corrected_flips(flips, active)
    # A round that was added and then voided never happened, so it takes no attempts from the round before.
    retracted = {at for at in active if any(isinstance(correction, Void) for correction in active[at])}
    retracted -= {flip.at for flip in flips}
    turns = split_turns(settings, [flip for flip in corrected if flip.at not in retracted], events)
    turns += [Turn(flip, next_flip_at=flip.at) for flip in corrected if flip.at in retracted]
    turns = assign_speakers(settings, sorted(turns, key=attrgetter("flip.at")), active, corrections)
    return _play_turns(settings, turns, active, {call.revealed_at: call for call in uncorrected.rounds})


def _play_turns(
    settings: Settings,
    turns: Iterable[Turn],
    active: Mapping[float, Sequence[Correction]],
    camera_calls: Mapping[float, Round],
) -> Game:
    scores: Mapping[str, int] = settings.initial_scores
    flipper = next(iter(settings.players), None)
    rounds: list[Round] = []
    voided: list[Round] = []
    decks = 1
    for turn in turns:
        corrections = active.get(turn.flip.at, ())
        ruled = rule_round(settings, turn, corrections, number=len(rounds) + 1, scores=scores, flipper=flipper)
        if corrections:
            ruled = replace(ruled, camera_call=camera_calls.get(turn.flip.at))
        if ruled.is_void:
            ruled = replace(ruled, number=0, winner=None, faults=(), payments=(), reason=VOID_REASON, doubts=())
            voided.append(replace(ruled, early=frozenset(), scores=scores, next_flipper=flipper))
            continue
        if sum(scores.values()) == decks * settings.deck_size:
            decks += 1
            if not corrections:
                ruled = replace(ruled, doubts=(*ruled.doubts, Reason(Cause.EMPTY_PILE)))
        rounds.append(ruled)
        scores, flipper = ruled.scores, ruled.next_flipper
    return Game(settings, tuple(rounds), tuple(voided), scores, decks, flipper)


def round_flipped(game: Game, at: float) -> Round | None:
    """Return the round, void or not, with this flip time. Corrections and pages address rounds by flip time."""
    rounds = {played.revealed_at: played for played in game.every_round}
    time = find_round(list(rounds), at)
    return None if time is None else rounds[time]


def round_at(game: Game, time: float) -> Round | None:
    """Return the round, void or not, that was in play at that time or shortly before."""
    rounds = game.every_round
    in_play = [played for played in rounds if played.attempts and played.revealed_at <= time <= played.attempts[-1].at]
    begun = [played for played in rounds if time - LOOK_BACK_S <= played.revealed_at <= time + CLOCK_SLACK_S]
    coming = [played for played in rounds if time < played.revealed_at <= time + LOOK_AHEAD_S]
    return round_flipped(game, time) or next(iter([*in_play, *reversed(begun), *coming]), None)


def choose_round(game: Game, number: int | None = None, time: float | None = None) -> Round:
    """Return the round with that number, or else the one at that time. Raises `InputError` if there is none."""
    if number is None:
        if played := round_at(game, time := time or 0):
            return played
        raise InputError(f"No round is played at {time:g} s. Give a time at which the card is face up, or --round.")
    count = len(game.rounds)
    if not 1 <= number <= count:
        remedy = f"Choose one from 1 to {count}" if count else "Check that the record has a line for each card"
        raise InputError(f"This game has no round {number}. {remedy}.")
    return game.rounds[number - 1]
