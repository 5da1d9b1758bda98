"""A series of games at one table: set-up, play, rematch. One thread runs it, and others send it commands."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.live.game.event_sources import EventSource
from referee.live.game.match import Match, start_record
from referee.live.game.shouts import ShoutSource
from referee.live.game.unfinished import Unfinished, mark_ended, unfinished_games
from referee.live.setup.camera_placement import RotationGuard, layout_in, turn_since
from referee.live.setup.plan import Plan, new_record
from referee.live.setup.profile import Voices, remember_rules
from referee.live.setup.roll_call import RollCall
from referee.live.setup.table_check import TableCheck
from referee.media.devices.capture import Playback, Source
from referee.media.devices.listing import refresh_devices
from referee.parsing.players import check_players
from referee.record import read_record
from referee.record.reader import read_header
from referee.record.renaming import amend_header
from referee.rules import Event, Game
from referee.vision.decide.rotation import MIN_FIGURES
from referee.vision.engine import open_engine

from .health import Workload, current_problems, is_late
from .inputs import NoCamera, open_sound
from .threads import CommandQueue, StateChannel

#: The longest wait for a frame, so that commands still run when the camera stalls.
FRAME_TIMEOUT_S = 0.05
#: This many earlier games are kept, so that their questions can still be answered.
EARLIER_GAMES = 3

SourceFactory = Callable[[Plan], Sequence[AbstractContextManager[EventSource]]]


def camera_sources(plan: Plan) -> Sequence[AbstractContextManager[EventSource]]:
    return [open_engine(plan.seats, plan.paints, plan.settings)]


class Session:
    """Starts in set-up, filled in from `plan`, unless `start` or `open_game` is called before `run`.

    `record` is the path of the first game's record. `show` is called with each new state, which `states` also has.
    The `microphone` is opened only for shouts. With `keep_running`, `run` goes on after a video file ends.
    """

    def __init__(
        self,
        source: Source,
        plan: Plan,
        record: Path | None = None,
        overwrite: bool = False,
        show: Callable[[dict[str, Any]], None] = lambda _: None,
        event_sources: SourceFactory = camera_sources,
        voices: Voices | None = None,
        microphone: int | str | None = None,
        keep_running: bool = False,
    ) -> None:
        self.source, self.states, self._keep_running = source, StateChannel(), keep_running
        self.voices, self._microphone = voices or Voices(), microphone
        self._roll_call = RollCall(self.voices, microphone, source)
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
        self._show, self._event_sources = show, event_sources
        self._table_check, self._rotation = TableCheck(plan.paints), RotationGuard()
        #: The events of a resumed game, kept until the camera is confirmed not to have turned since.
        self._resumed: Sequence[Event] = ()
        self._notes: dict[str, str] = {}
        self._workload = Workload()
        self._commands, self._stopping, self._time = CommandQueue(), False, 0.0

    @property
    def lag(self) -> float:
        """How many seconds processing is behind the camera."""
        return 0.0 if self.source.ended else max(self.source.now - self._time, 0.0)

    def run(self) -> None:
        """Run until `stop` is called or a file ends. During set-up, a file loops while a page is open."""
        try:
            self._post()
            while not self._stopping:
                if self.source.ended and not self.match and self.source.path and self.states.watched:
                    self.source.rewind()
                if self.source.ended and not self._keep_running:
                    break
                refresh_devices()
                self._step()
                self._post()
                self._commands.run_pending(self._post)
        finally:
            self._shut_down()

    def stop(self) -> None:
        """Any thread or a signal handler may call this."""
        self._stopping = True

    def do(self, command: Callable[[], None]) -> None:
        """From another thread, run one of the methods below between two frames. Its exception is re-raised."""
        self._commands.do(command)

    def start(self, plan: Plan) -> None:
        """Begin a new game in a new record."""
        self._expect_pictures()
        named = None if self.games else self._record
        path = named or new_record(self._record)
        start_record(path, plan, self.source.path, self._overwrite and named is not None)
        self.open_game(path, plan)

    def open_game(self, path: Path, plan: Plan) -> None:
        """Start or continue the game in the record at `path`."""
        self._expect_pictures()
        self._roll_call.close()
        if self.match and self.match.shout_source:
            self.match.shout_source.close()  # Some microphones cannot be opened twice.
        self._keep_voices()
        players = plan.settings.players
        sound = open_sound(self.source, self._microphone) if plan.has_shouts else None
        shout_source = ShoutSource(sound, self.voices, plan.settings) if sound else None
        match = Match(path, plan, self.source.path, lambda: self._event_sources(plan), shout_source)
        try:
            self._close_match()
        finally:
            self._earlier = deque((old for old in self._earlier if old.scorebook.path != path), EARLIER_GAMES)
            self.match, self._plan = match, replace(plan, save_video=plan.save_video or match.video is not None)
            self._notes = {"voices": " ".join(self.voices.too_alike(players))} if sound and not sound.absent else {}
            self._notes |= {"table": self.voices.problem} if self.voices.problem else {}
            self._paints = self._paints if self.source.path else plan.paints
            self.games += 1
            self.source.rewind(match.judged_until)

    def resume(self, path: Path, plan: Plan) -> None:
        """Continue a game without set-up. If its seats are unchanged and the camera has turned, `run` raises."""
        record = read_record(path)
        self.open_game(path, plan)
        self._resumed = record.events if plan.seats == record.seats and not self.source.path else ()

    def start_from(self, form: Any) -> None:
        self._expect(playing=False)
        plan, before = Plan.from_form(form, self._table_check.paints), self._plan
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
        path, plan = old.scorebook.path, self._plan.joined_by(name, seat, wait)
        self._keep_voices()
        self._close_match()
        if path.exists():
            amend_header(path, settings=plan.settings, seats=plan.seats)
            self.open_game(path, plan)
            self.playing().footage.take_over(old.footage)
            self.playing().prompts = old.prompts
        else:  # It had no round yet, and was not kept.
            self.start(plan)
        self.playing().paused = old.paused

    def offer(self, game: Unfinished) -> None:
        """Show an unfinished game's players in set-up, so that their seats can be checked."""
        self._expect(playing=False)
        self.unfinished = [game, *(other for other in self.unfinished if other.path != game.path)]
        self._plan = replace(self._plan, settings=game.record.settings, seats=game.record.seats).for_next_game()

    def continue_with(self, game: Unfinished, seats: Mapping[str, float] | None = None, sure: bool = False) -> None:
        """Continue an unfinished game. If the camera has turned, its old seats are refused unless `sure` is set."""
        self._expect(playing=False)
        self._expect_pictures()
        settings, old = game.record.settings, game.record.seats
        seats = old if seats is None or self.source.path else {settings.player(p): hour for p, hour in seats.items()}
        if seats != old:
            if None in check_players({player: seats.get(player) for player in settings.players}).values():
                raise InputError("Nobody has a seat. Give each player one.", cause="no_seat")
            amend_header(game.path, seats=seats)
        elif not (sure or self.source.path) and (frame := self.source.latest):
            _refuse_if_turned(turn_since(read_record(game.path).events, layout_in(self._table_check, frame)), old)
        plan = Plan(settings, seats, self._table_check.paints, keep_voices=self._plan.keep_voices)
        self.open_game(game.path, plan)
        mark_ended(game.path, False)
        if seats != old:
            self._remember(plan)

    def suspend(self) -> None:
        """Return to set-up without ending the game, to choose another camera or other seats."""
        path, plan = self.playing().scorebook.path, self._plan
        self.set_up()
        self._plan = plan
        if self.result and self.result.rounds:
            mark_ended(path, False)
            self.offer(Unfinished.read(path))

    def rematch(self) -> None:
        if self.playing().phase != "end":
            raise InputError("This game is still being played. End it first.", cause="playing")
        self.start(self._plan.for_next_game())

    def set_up(self) -> None:
        """Close the game, and go back to choosing players and rules."""
        self._plan, self._table_check = (self._before_practice or self._plan).for_next_game(), TableCheck(self._paints)
        self._before_practice, self._resumed = None, ()
        self._keep_voices()
        self._close_match()
        self.unfinished = [] if self._record else unfinished_games()

    def pause(self) -> None:
        self.playing().paused = True
        if not isinstance(self.source, Playback):  # A file waits, so nothing is missed.
            self.playing().interrupt()

    def switch(self, source: Source) -> None:
        """Change the camera, which suspends any game. The caller closes the old source."""
        if self.match:
            self.suspend()
        self.source, self._table_check, self._time, self._keep_running = source, TableCheck(self._paints), 0.0, True
        self._roll_call.switch(source)

    def roll_call(self) -> RollCall:
        self._expect(playing=False)
        return self._roll_call

    def playing(self) -> Match:
        self._expect(playing=True)
        assert self.match
        return self.match

    def find(self, id: str | None) -> Match:
        """The earlier game with that `id`, or else the current game."""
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
                earlier.scorebook.follow()
        if self.match:
            self.match.scorebook.follow()
        if self.source.ended:
            if self.match:
                self.match.finish()
            time.sleep(FRAME_TIMEOUT_S)
            return
        if self.match and self.match.phase == "paused" and isinstance(self.source, Playback):
            self.source.hold()
            time.sleep(FRAME_TIMEOUT_S)
            return
        if self.match:
            self.match.prepare()
        self._roll_call.step()
        self._workload.rest()
        frame = self.source.next(FRAME_TIMEOUT_S)
        if frame is None:
            if self.match and self.source.lost:
                self.match.interrupt()
            return
        frame = self._rotation.feed(self.source, frame, self.match)
        if self._resumed and self.match:
            self._table_check.feed(frame, self.source.frame_rate)
            if len(layout := layout_in(self._table_check, frame)) >= MIN_FIGURES:
                degrees, self._resumed = turn_since(self._resumed, layout), ()
                _refuse_if_turned(degrees, self._plan.seats)
        if self.match:
            behind_s = self._workload.work(max(frame.time - self._time, 0))
            # A file waits for its reader, and so gets the same rulings on any computer.
            self.match.feed(frame, 0 if self.source.path else behind_s)
        elif frame is self.source.latest:
            self._table_check.feed(frame, self.source.frame_rate)
        self._time = frame.time

    def _post(self, stopped: bool = False) -> None:
        match, before = self.match, self.states.state
        late = self._workload.overloaded or is_late(self.lag, "late" in before.get("problems", {}))
        problems = current_problems(self.source, match, late, self._notes)
        state = {
            "phase": match.phase if match else "setup",
            "stopped": stopped,
            "problems": {} if stopped else self._rotation.post(self.source, match, self._table_check, problems),
            "earlier": [
                earlier.state() for earlier in self._earlier if earlier.questions and not earlier.scorebook.problem
            ],
            **(match.state() | {"ran_out": self.source.ended} if match else {"setup": self._setup_state()}),
        }
        if match and (self.source.ended or not stopped) and (state["phase"] == "end") != (before.get("phase") == "end"):
            mark_ended(match.scorebook.path, match.phase == "end")
        if self.states.post(state):
            self._show(state)

    def _setup_state(self) -> dict[str, Any]:
        source, resumable = self.source, [game.state() for game in self.unfinished]
        return {
            **self._table_check.state(),
            **self._roll_call.state(),
            "camera": source.name,
            "no_camera": isinstance(source, NoCamera),
            "is_file": bool(source.path),
            "unfinished": resumable[0]["players"] if resumable else None,
            "resumable": resumable,
            "form": self._plan.form(),
        }

    def _remember(self, plan: Plan) -> None:
        """Save the table and the rules for next time, unless the game is from a file."""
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
        """Save the voices as a game is closed, so that the answers given at its end count too."""
        match = self.match
        if (
            match
            and match.shout_source
            and match.plan.keep_voices
            and (learnt := match.shout_source.learnt(match.scorebook.game))
        ):
            self.voices.learn(learnt)

    def _close_match(self) -> None:
        if not (match := self.match):
            return
        try:
            try:
                match.close()
            finally:
                self.result = match.scorebook.announced if match.scorebook.ended else match.scorebook.game
            if self._record or self.result.rounds or self.result.voided or match.video:
                self._earlier.append(match)
                self._keep_warnings(match.scorebook.path)
            else:
                mark_ended(match.scorebook.path, False)
                with suppress(OSError):  # Nobody asked for this record, and it holds no round.
                    match.scorebook.path.unlink()
        finally:
            self.match = None  # Last, so that a page's request always finds this game, here or among the earlier ones.

    def _keep_warnings(self, path: Path) -> None:
        """Store the warnings about a damaged file, which are known only after it has been played."""
        with suppress(InputError):
            if self.source.warnings:
                amend_header(path, warnings=tuple(dict.fromkeys([*read_header(path).warnings, *self.source.warnings])))

    def _shut_down(self) -> None:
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
            self._roll_call.close()
            self._close_match()


def _refuse_if_turned(degrees: float, seats: Mapping[str, float]) -> None:
    if degrees:
        turned = {player: round((hour + degrees / 30) % 12, 1) or 12 for player, hour in seats.items()}
        seating = ",".join(f"{player}@{hour:g}" for player, hour in turned.items())
        remedy = f'If the camera was moved, check --players "{seating}". If the figures were, put them back.'
        message = f"The picture has turned since that game, so its seats may no longer fit. {remedy}"
        raise InputError(message, cause="view_turned", seats=turned)
