"""An evening at one table: set-up, a game, a rematch. One thread runs it, and others hand it their commands."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.live.game.event_sources import Witness
from referee.live.game.match import Match, start_record
from referee.live.game.shouts import Ears
from referee.live.game.unfinished import Unfinished, mark_ended, unfinished_games
from referee.live.setup.camera_placement import FEWEST_FIGURES, Propping, layout_in, turn_since
from referee.live.setup.plan import Plan, new_record
from referee.live.setup.profile import Voices, remember_rules
from referee.live.setup.roll_call import Studio
from referee.live.setup.table_check import Lobby
from referee.media.devices.capture import Playback, Source
from referee.media.devices.listing import refresh_devices
from referee.parsing.players import check_players
from referee.record import read_record
from referee.record.reader import read_header
from referee.record.renaming import amend_header
from referee.rules import Event, Game
from referee.vision.engine import open_engine

from .health import Workload, is_late, troubles_of
from .inputs import NoCamera, open_sound
from .threads import Board, Commands

#: The longest that a command waits while no frame comes.
PATIENCE_S = 0.05
#: So many games before this one can still have their questions answered at the table.
EARLIER_GAMES = 3

Witnesses = Callable[[Plan, list[str]], Sequence[AbstractContextManager[Witness]]]
"""Who watches a game of that plan. They may add warnings to the list."""


def camera_alone(plan: Plan, warnings: list[str]) -> Sequence[AbstractContextManager[Witness]]:
    return [open_engine(plan.seats, plan.paints, plan.settings)]


class Session:
    """It begins with set-up, filled in from `plan`, unless `start` or `carry_on` is called before `run`.

    `record` names the first game's record. `show` is called with each new state, which is also on `board`.
    The `microphone`, by default the system's, is opened only for shouts. A `lasting` one outlives its file.
    """

    def __init__(
        self,
        source: Source,
        plan: Plan,
        record: Path | None = None,
        overwrite: bool = False,
        show: Callable[[dict[str, Any]], None] = lambda _: None,
        witnesses: Witnesses = camera_alone,
        voices: Voices | None = None,
        microphone: int | str | None = None,
        lasting: bool = False,
    ) -> None:
        self.source, self.board, self._lasting = source, Board(), lasting
        self.voices, self._microphone = voices or Voices(), microphone
        self._studio = Studio(self.voices, microphone, source)
        self.match: Match | None = None
        #: The last game that was closed, and the number that were begun.
        self.result: Game | None = None
        self.games = 0
        #: The games that set-up offers to carry on.
        self.unfinished = [] if record else unfinished_games()
        self._earlier: deque[Match] = deque(maxlen=EARLIER_GAMES)
        self._plan, self._record, self._overwrite = plan, record, overwrite
        #: What set-up showed before one player began to practise, and shows again afterwards.
        self._before_practice: Plan | None = None
        #: The figures' colours at the real table, which those in a file never replace.
        self._paints = plan.paints
        self._show, self._witnesses = show, witnesses
        self._lobby, self._propping = Lobby(plan.paints), Propping()
        #: The events of a game that was resumed with its old seats, until the picture is known to fit them.
        self._resumed: Sequence[Event] = ()
        self._warnings: list[str] = []
        self._notes: dict[str, str] = {}
        self._workload = Workload()
        self._commands, self._stopping, self._time = Commands(), False, 0.0

    @property
    def lag(self) -> float:
        """How many seconds the referee is behind the table."""
        return 0.0 if self.source.ended else max(self.source.now - self._time, 0.0)

    def run(self) -> None:
        """Until `stop` is called, or a file ends. During set-up a file repeats for as long as a page is open."""
        try:
            self._post()
            while not self._stopping:
                if self.source.ended and not self.match and self.source.path and self.board.watched:
                    self.source.rewind()
                if self.source.ended and not self._lasting:
                    break
                refresh_devices()
                self._step()
                self._post()
                self._commands.obey(self._post)
        finally:
            self._shut()

    def stop(self) -> None:
        """Any thread or a signal handler may call this."""
        self._stopping = True

    def do(self, command: Callable[[], None]) -> None:
        """From another thread, run one of the methods below between two frames. It raises what that raises."""
        self._commands.do(command)

    def start(self, plan: Plan) -> None:
        """Begin a new game in a new record."""
        self._expect_pictures()
        named = None if self.games else self._record
        path = named or new_record(self._record)
        start_record(path, plan, self.source.path, self._overwrite and named is not None)
        self.carry_on(path, plan)

    def carry_on(self, path: Path, plan: Plan) -> None:
        """Play the game in that record."""
        self._expect_pictures()
        self._studio.close()
        if self.match and self.match.ears:
            self.match.ears.close()  # Some microphones cannot be opened twice.
        self._keep_voices()
        players = plan.settings.players
        sound = open_sound(self.source, self._microphone) if plan.has_shouts else None
        ears = Ears(sound, self.voices, plan.settings) if sound else None
        match = Match(path, plan, self.source.path, lambda: self._witnesses(plan, self._warnings), ears)
        try:
            self._close_match()
        finally:
            self._earlier = deque((old for old in self._earlier if old.book.path != path), EARLIER_GAMES)
            self.match, self._plan = match, replace(plan, save_video=plan.save_video or match.video is not None)
            self._notes = {"voices": " ".join(self.voices.too_alike(players))} if sound and not sound.absent else {}
            self._notes |= {"table": self.voices.trouble} if self.voices.trouble else {}
            self._warnings.clear()
            self._paints = self._paints if self.source.path else plan.paints
            self.games += 1
            self.source.rewind(match.judged_until)

    def resume(self, path: Path, plan: Plan) -> None:
        """Carry on with no set-up. If the record's own seats are kept and the picture has turned, `run` raises."""
        record = read_record(path)
        self.carry_on(path, plan)
        self._resumed = record.events if plan.seats == record.seats and not self.source.path else ()

    def start_from(self, form: Any) -> None:
        self._expect(playing=False)
        plan, before = Plan.from_form(form, self._lobby.paints), self._plan
        self.start(plan)
        if plan.settings.practice:
            self._before_practice = before
        else:
            self._remember(plan)

    def join(self, name: str, seat: float, wait: float = 0) -> None:
        """Add a player to the game in play, with no cards."""
        old = self.playing()
        if old.phase == "end":
            raise InputError("This game is over. Change the players for the next one.", cause="not_playing")
        path, plan = old.book.path, self._plan.joined_by(name, seat, wait)
        self._keep_voices()
        self._close_match()
        if path.exists():
            amend_header(path, settings=plan.settings, seats=plan.seats)
            self.carry_on(path, plan)
            self.playing().footage.take_over(old.footage)
            self.playing().prompts = old.prompts
        else:  # It had no round yet, and was not kept.
            self.start(plan)
        self.playing().paused = old.paused

    def offer(self, game: Unfinished) -> None:
        """Set-up shows its players, so that their seats can be checked."""
        self._expect(playing=False)
        self.unfinished = [game, *(other for other in self.unfinished if other.path != game.path)]
        self._plan = replace(self._plan, settings=game.record.settings, seats=game.record.seats).afresh()

    def continue_with(self, game: Unfinished, seats: Mapping[str, float] | None = None, sure: bool = False) -> None:
        """With these `seats` from now on. Unless the players are `sure`, the old ones are refused in a turned view."""
        self._expect(playing=False)
        self._expect_pictures()
        settings, old = game.record.settings, game.record.seats
        seats = old if seats is None or self.source.path else {settings.player(p): hour for p, hour in seats.items()}
        if seats != old:
            if None in check_players({player: seats.get(player) for player in settings.players}).values():
                raise InputError("Nobody has a seat. Give each player one.", cause="no_seat")
            amend_header(game.path, seats=seats)
        elif not (sure or self.source.path) and (frame := self.source.latest):
            _refuse_if_turned(turn_since(read_record(game.path).events, layout_in(self._lobby, frame)), old)
        plan = Plan(settings, seats, self._lobby.paints, keep_voices=self._plan.keep_voices)
        self.carry_on(game.path, plan)
        mark_ended(game.path, False)
        if seats != old:
            self._remember(plan)

    def suspend(self) -> None:
        """Go back to set-up, to choose another camera or other seats, and then carry on."""
        path, plan = self.playing().book.path, self._plan
        self.set_up()
        self._plan = plan
        if self.result and self.result.rounds:
            mark_ended(path, False)
            self.offer(Unfinished.read(path))

    def rematch(self) -> None:
        if self.playing().phase != "end":
            raise InputError("This game is still being played. End it first.", cause="playing")
        self.start(self._plan.afresh())

    def set_up(self) -> None:
        """Close the game, and go back to choosing players and rules."""
        self._plan, self._lobby = (self._before_practice or self._plan).afresh(), Lobby(self._paints)
        self._before_practice, self._resumed = None, ()
        self._keep_voices()
        self._close_match()
        self.unfinished = [] if self._record else unfinished_games()

    def pause(self) -> None:
        self.playing().paused = True
        if not isinstance(self.source, Playback):  # A file waits, so nothing is missed.
            self.playing().interrupt()

    def switch(self, source: Source) -> None:
        """Use another camera, which suspends a game. The caller closes the one that is left over."""
        if self.match:
            self.suspend()
        self.source, self._lobby, self._time, self._lasting = source, Lobby(self._paints), 0.0, True
        self._studio.switch(source)

    def studio(self) -> Studio:
        self._expect(playing=False)
        return self._studio

    def playing(self) -> Match:
        self._expect(playing=True)
        assert self.match
        return self.match

    def find(self, id: str | None) -> Match:
        """One of this evening's games, or without an `id`, that which is being played."""
        return next((match for match in tuple(self._earlier) if match.id == id), None) or self.playing()

    def _expect(self, playing: bool) -> None:
        if playing and not self.match:
            raise InputError("No game is being played. Start one.", cause="not_playing")
        if self.match and not playing:
            raise InputError("A game has begun. End it first.", cause="playing")

    def _expect_pictures(self) -> None:
        if isinstance(self.source, NoCamera):
            raise InputError("There is no camera yet. Choose one first.", cause="choose_camera")

    def _step(self) -> None:
        for earlier in self._earlier:
            if earlier.questions:
                earlier.book.follow()
        if self.match:
            self.match.book.follow()
        if self.source.ended:
            if self.match:
                self.match.finish()
            time.sleep(PATIENCE_S)
            return
        if self.match and self.match.phase == "paused" and isinstance(self.source, Playback):
            self.source.hold()
            time.sleep(PATIENCE_S)
            return
        if self.match:
            self.match.prepare()
        self._studio.step()
        self._workload.rest()
        frame = self.source.next(PATIENCE_S)
        if frame is None:
            if self.match and self.source.lost:
                self.match.interrupt()
            return
        frame = self._propping.feed(self.source, frame, self.match)
        if self._resumed and self.match:
            self._lobby.feed(frame, self.source.frame_rate)
            if len(layout := layout_in(self._lobby, frame)) >= FEWEST_FIGURES:
                degrees, self._resumed = turn_since(self._resumed, layout), ()
                _refuse_if_turned(degrees, self._plan.seats)
        if self.match:
            behind_s = self._workload.work(max(frame.time - self._time, 0))
            # A file waits for its reader, and so gets the same rulings on any computer.
            self.match.feed(frame, 0 if self.source.path else behind_s)
        elif frame is self.source.latest:
            self._lobby.feed(frame, self.source.frame_rate)
        self._time = frame.time

    def _post(self, stopped: bool = False) -> None:
        match, before = self.match, self.board.state
        late = self._workload.too_great or is_late(self.lag, "late" in before.get("troubles", {}))
        troubles = troubles_of(self.source, match, late, self._notes, self._warnings)
        state = {
            "phase": match.phase if match else "setup",
            "stopped": stopped,
            "troubles": {} if stopped else self._propping.post(self.source, match, self._lobby, troubles),
            "earlier": [earlier.state() for earlier in self._earlier if earlier.questions and not earlier.book.trouble],
            **(match.state() | {"ran_out": self.source.ended} if match else {"setup": self._setup_state()}),
        }
        if match and (self.source.ended or not stopped) and (state["phase"] == "end") != (before.get("phase") == "end"):
            mark_ended(match.book.path, match.phase == "end")
        if self.board.post(state):
            self._show(state)

    def _setup_state(self) -> dict[str, Any]:
        source, resumable = self.source, [game.state() for game in self.unfinished]
        return {
            **self._lobby.state(),
            **self._studio.state(),
            "camera": source.name,
            "no_camera": isinstance(source, NoCamera),
            "is_file": bool(source.path),
            "unfinished": resumable[0]["players"] if resumable else None,
            "resumable": resumable,
            "form": self._plan.form(),
        }

    def _remember(self, plan: Plan) -> None:
        """A file shows another table."""
        if self.source.path:
            return
        table = self.voices.table
        try:
            table.change(plan.remembered_in)
            remember_rules(plan.settings)
        except InputError as error:  # No reason to hold up the game.
            self._notes["table"] = str(error)
        if table.set_aside:
            self._notes["set_aside"], table.set_aside = str(table.set_aside), None

    def _keep_voices(self) -> None:
        """Only as a game is left, so that the answers given at its end count too."""
        match = self.match
        if match and match.ears and match.plan.keep_voices and (learnt := match.ears.learnt(match.book.game)):
            self.voices.learn(learnt)

    def _close_match(self) -> None:
        if match := self.match:
            self.match = None
            try:
                match.close()
            finally:
                self.result = match.book.told if match.book.ended else match.book.game
            if self._record or self.result.rounds or self.result.voided or match.video:
                self._earlier.append(match)
                self._keep_warnings(match.book.path)
            else:
                mark_ended(match.book.path, False)
                with suppress(OSError):  # Nobody asked for this record, and it holds no round.
                    match.book.path.unlink()

    def _keep_warnings(self, path: Path) -> None:
        """Those on a damaged file, which are known only once it has been played."""
        with suppress(InputError):
            if self.source.warnings:
                amend_header(path, warnings=tuple(dict.fromkeys([*read_header(path).warnings, *self.source.warnings])))

    def _shut(self) -> None:
        self._commands.close()
        try:
            if self.match and self.source.ended:
                self.match.finish()
            elif self.match:
                self.match.end()
            self._post(stopped=True)
            self._keep_voices()
        finally:
            self.source.close()
            self._studio.close()
            self._close_match()


def _refuse_if_turned(degrees: float, seats: Mapping[str, float]) -> None:
    if degrees:
        turned = {player: round((hour + degrees / 30) % 12, 1) or 12 for player, hour in seats.items()}
        seating = ",".join(f"{player}@{hour:g}" for player, hour in turned.items())
        remedy = f'If the camera was moved, check --players "{seating}". If the figures were, put them back.'
        message = f"The picture has turned since that game, so its seats may no longer fit. {remedy}"
        raise InputError(message, cause="view_turned", seats=turned)
