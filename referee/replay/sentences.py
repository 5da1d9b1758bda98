"""Chooses the catalogue's phrases for a round, for sheets, replays and subtitles. The wording is in `languages`."""

from referee.languages import capital, catalogue
from referee.media.timing import format_time
from referee.rules import (
    AddRound,
    Attempt,
    Confirm,
    Correction,
    Round,
    SetCard,
    SetFaults,
    SetShouter,
    Settings,
    SetWinner,
    Shout,
    Void,
)
from referee.rules.rounds import Fault, Mistake, faults_of

from .margin import Margin, done
from .outcomes import InDoubt, Outcome, in_doubt, is_shouted

SIGNS = {Outcome.RIGHT: "✓", Outcome.WRONG: "✗", Outcome.UNKNOWN: "?"}
PHRASE_KEYS = {Outcome.LATE: "too_late", Outcome.EARLY: "too_early", Outcome.OVERRULED: "overruled"}


class Words:
    """The sentences of one game in one language. `say` gives any other phrase of the catalogue."""

    def __init__(self, settings: Settings, language: str = "en") -> None:
        self._settings, self.say = settings, catalogue(language)

    def call(self, call: Outcome) -> str:
        """The sign or words that follow an attempt, such as a tick or "too late"."""
        return SIGNS.get(call) or self.say(PHRASE_KEYS[call])

    def flipped(self, played: Round) -> str:
        time = self.say.number(format_time(played.revealed_at))
        return self.say("flipped_at" if played.flip.flip_seen else "lying_at", time=time)

    def task(self, played: Round) -> str:
        if played.card is None:
            return self.say("card_unread")
        return self.say("task_shout" if is_shouted(played, self._settings) else "task_grab", figure=played.answer)

    def card(self, played: Round) -> str:
        return capital(self.say.listed(map(self.say.item, played.card))) if played.card else ""

    def why(self, played: Round) -> str:
        say, card = self.say, played.card
        if card is None:
            return ""
        if card.direct:
            return say("why_direct", figure=card.answer, colour=say.colour(card.answer.colour))
        shown = [*(say.figure(item.shape) for item in card), *(say.colour(item.colour) for item in card)]
        return say("why_exclusion", shown=say.listed(shown), figure=card.answer)

    def done(self, attempt: Attempt) -> str:
        return done(attempt, self.say)

    def named(self, attempt: Attempt) -> str:
        """The figure, in quotation marks if it was shouted."""
        figure = attempt.figure
        return self.say("word", figure=figure) if isinstance(attempt, Shout) else self.say.figure(figure)

    def since_flip(self, time: float, played: Round) -> str:
        """Seconds since the flip, or the time in the video if the flip was not seen."""
        return self.say.number(f"{time - played.revealed_at:+.2f} s" if played.flip.flip_seen else format_time(time, 2))

    def reaction(self, attempt: Attempt, played: Round) -> list[str]:
        time = self.say.number(f"{attempt.at - played.revealed_at:.2f}")
        return [self.say("after_the_flip", time=time)] if played.flip.flip_seen else []

    def timed(self, attempt: Attempt, played: Round) -> str:
        return self.say("done_at", done=self.done(attempt), time=self.since_flip(attempt.at, played))

    def outcome(self, played: Round) -> str:
        if played.is_void:
            return self.say("does_not_count")
        key = "wins" if played.winner else "nobody_wins"
        sure = in_doubt(played, self._settings) in (None, InDoubt.PENALTY)
        return self.say(key if sure else f"guess_{key}", player=played.winner)

    def heading(self, played: Round) -> tuple[str, str]:
        """What is certain about a round, and what is in doubt. Either may be empty."""
        match in_doubt(played, self._settings):
            case None:
                return self.outcome(played), ""
            case InDoubt.CARD:
                return "", self.say("card_in_doubt")
            case InDoubt.PENALTY:
                return self.outcome(played), self.say("penalty_in_doubt")
            case InDoubt.FAULT if played.right:
                first = self.say("took_first", player=played.right.player, figure=played.right.figure)
                return first, self.say("penalty_in_doubt")
        unsure = "undecided_shout" if is_shouted(played, self._settings) else "undecided_grab"
        return self.say("answer_is", figure=played.answer), self.say(unsure)

    def standing(self, played: Round) -> str:
        """The label "for review", "corrected" or "confirmed", or an empty string."""
        if played.doubts:
            return self.say("for_review")
        if any(not isinstance(correction, Confirm) for correction in played.corrections):
            return self.say("corrected")
        return self.say("confirmed") if played.corrections else ""

    def margin(self, played: Round, margin: Margin) -> str:
        """The margin that the camera measured, marked as such if a correction changed the winner."""
        text = margin.text(self.say)
        return self.say("before_correction", margin=text) if played.is_overruled else text

    def faults(self, played: Round) -> list[str]:
        """A sentence for each player at fault. Payments are left out, as they depend on earlier rounds."""
        return [
            self.say("at_fault_for" if mistake else "at_fault", player=fault.player, mistake=mistake)
            for fault in faults_of(played, self._settings)
            for mistake in [self._mistake(fault)]
        ]

    def payments(self, played: Round) -> list[str]:
        return [self.say("pays" if to else "pays_pile", player=payer, other_player=to) for payer, to in played.payments]

    def doubts(self, played: Round) -> list[str]:
        """Why the round is for review, and what its recording cannot show."""
        doubts = [self.say("doubts", doubts=" ".join(map(self.say.reason, played.doubts)))] if played.doubts else []
        return doubts + [self.say("cut_short")] * played.cut_short

    def corrections(self, played: Round) -> list[str]:
        """What the players changed, the call that this replaced, and their note."""
        note = [self.say("note", note=made.note) for made in played.corrections if made.note][-1:]
        if all(isinstance(correction, Confirm) for correction in played.corrections):
            return note
        latest = {type(correction): self._change(correction) for correction in played.corrections}
        notes = [self.say("changes", changes=self.say("semicolon").join(filter(None, latest.values())))]
        if (call := played.camera_call) and call.winner != played.winner:
            notes.append(self.say("camera_gave" if call.winner else "camera_gave_nobody", player=call.winner))
        return notes + note

    def _mistake(self, fault: Fault) -> str | None:
        if (attempt := fault.attempt) is None:
            return self.say("two_figures") if fault.mistake is Mistake.TWO_FIGURES else None
        deed = self.say(f"did_{attempt.action}", figure=attempt.figure)
        if fault.mistake is Mistake.EARLY:
            return self.say(
                "did_not_wait", deed=deed, seconds=self.say.number(f"{self._settings.waits[fault.player]:g}")
            )
        return self.say(f"instead_{attempt.action}", deed=deed) if fault.mistake is Mistake.MEANS else deed

    def _change(self, correction: Correction) -> str | None:
        match correction:
            case SetCard(card=card):
                return self.say("set_card", card=", ".join(map(self.say.item, card)))
            case SetWinner(player=player):
                return self.say("set_winner" if player else "set_no_winner", player=player)
            case SetShouter(player=player):
                return self.say("set_shouter" if player else "set_no_shouter", player=player)
            case SetFaults(players=players):
                return self.say("set_faults", names=self.say.listed(players)) if players else self.say("set_no_faults")
            case AddRound():
                return self.say("add_round")
            case Void():
                return self.say("void")
        return None
