"""Splits the game into rounds as ticks are scored, and emits each round's flip, views, grabs and card removal."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

from referee.rules import Cause, Doubt, Event, Figure, Flip, Reason, Removal, View
from referee.rules.evidence import FlipEvidence, ViewEvidence
from referee.vision.detect.observation import LIKELY, Detection, Observation
from referee.vision.geometry import as_json
from referee.vision.spot.arms import Hand
from referee.vision.spot.outputs import HELD, IGNORED_TICKS, LENGTH
from referee.vision.spot.peaks import PLAUSIBLE_GRIP, TOKEN, Grip, Peak, find_events
from referee.vision.spot.spotter import Tick

from .flips import EARLY_GRIP_S, LATE_GRIP_S, MAX_ANSWER_S, READING_S, FlipSelector, Hypothesis, Source
from .grabs import FINAL_AFTER_S, REVIEW_THRESHOLD, Context, GrabDecider
from .reaches import MIN_SEAT_PROBABILITY
from .rotation import MAX_TURN_DEGREES, MIN_FIGURES, camera_turn
from .scenes import Scene

#: Scenes, flips and grips are kept this long: for the slowest answer, and what follows it.
HISTORY_S = 2 * MAX_ANSWER_S
#: Live, the seats also learn from so many grips before those.
EARLIER_GRIPS = 80
#: Offline, flips advance by at most this, so that nothing leaves the history undecided when a clip spans a pause.
STEP_S = 5.0
#: A flip or a grip this probable needs no more evidence.
CERTAIN = 0.98
#: A figure that stands in no scene within this of a flip was missing.
MISSING_S = 0.6
#: A face this near the position of the card in play is that card.
SAME_CARD_MM = 30
#: A card has been removed once its place has been bare for REMOVED_S. One that nobody has answered gets UNANSWERED_S
#: more, since the players may see it where the camera does not.
REMOVED_S, UNANSWERED_S = 0.7, 4.0
#: A hand may be about to take a figure if it is this near, or will be after this long at its present speed.
REACHING_MM, REACHING_S = 65, 0.4


class RoundTracker:
    """Append the detector's results to `observations`, and call `update` whenever more ticks have been scored.

    Offline, grabs and views wait for `finish`, so that the whole game tells whose each arm is.
    """

    def __init__(self, context: Context, ticks: Sequence[Tick]) -> None:
        self._ticks = ticks
        self.observations: deque[Observation] = deque()
        self._scenes: deque[Scene] = deque()
        self._context, self._selector = context, FlipSelector(context.settings, self._scenes, context.use_answer_prior)
        self._peaks: list[Peak] = []
        self._grips: list[Grip] = []
        self._earlier_grips: deque[Grip] = deque(maxlen=None if context.offline else EARLIER_GRIPS)
        self._rounds: deque[GrabDecider] = deque(maxlen=None if context.offline else 2)
        self._unnamed_views: list[tuple[View, list[Hand]]] = []
        self._next_flip_at, self._turned_degrees = math.inf, 0.0
        self._final_until = self._viewed_until = self._card_seen_at = -math.inf
        self._card_at: complex | None = None
        self._last_layout: Scene | None = None

    @property
    def pending_since(self) -> float:
        """The earliest time of a flip or a grip that has been spotted and not yet emitted, or infinity."""
        return min([self._next_flip_at, *(decider.pending_since for decider in self._rounds)])

    @property
    def due_at(self) -> float:
        return self._rounds[-1].due_at if self._rounds else math.inf

    def update(self, now: float, final_until: float) -> Iterator[Event]:
        """Decide what is due, given that ticks until `now` are scored, and that those until `final_until` are final."""
        while self._context.offline and self.observations and self._ticks:
            if (step := max(self._final_until + STEP_S, self.observations[0].time - 1e-3)) >= final_until:
                break
            yield from self._step(now, step)
        yield from self._step(now, final_until)

    def finish(self) -> Iterator[Event]:
        yield from self.update(math.inf, math.inf)
        self._context.seats.fit()
        yield from self._decide([*self._earlier_grips, *self._grips], math.inf, math.inf)
        if self._rounds and not (last := self._rounds[-1]).answered and last.turn.removed_at == math.inf:
            card = last.turn.flip.card
            if card and self._is_reached_for(card.answer):
                yield Doubt(self._scenes[-1].time, Reason(Cause.ENDS_AT_FIGURE, figure=card.answer))

    def _step(self, now: float, final_until: float) -> Iterator[Event]:
        self._final_until = final_until
        self._add_scenes(final_until if self._context.offline else now)
        if not self._scenes:
            return
        self._refresh_events()
        flips = self._selector.select(self._peaks, self._grips, self._rounds[-1].hypothesis if self._rounds else None)
        while flips and self._is_ready(flips):
            yield from self._views(flips[0].at)
            yield from self._start_round(flips.pop(0), now)
        self._next_flip_at = flips[0].at if flips else math.inf
        yield from self._views(self._next_flip_at)
        if self._rounds and final_until == math.inf:
            self._rounds[-1].turn.next_flip_at = self._scenes[-1].time + FINAL_AFTER_S
        if not self._context.offline:
            grips = [grip for grip in self._grips if grip.at < self._next_flip_at - EARLY_GRIP_S]
            yield from self._decide(grips, now, final_until)

    def _decide(self, grips: Sequence[Grip], now: float, final_until: float) -> Iterator[Event]:
        """Yield what names a player: the views with their hands, and the grabs."""
        seats, views, self._unnamed_views = self._context.seats, self._unnamed_views, []
        for view, hands in views:
            owners = [(*seats.likeliest(hand), as_json(hand.at)) for hand in hands if seats.hours]
            view.evidence["hands"] = [[name, *at] for name, chance, at in owners if chance > MIN_SEAT_PROBABILITY]
            yield view
        for decider in self._rounds:
            yield from decider.update(grips, now, final_until)

    def _is_reached_for(self, figure: Figure) -> bool:
        last = self._scenes[-1]
        if (at := last.standing.get(figure)) is None or not last.hands:
            return False
        earlier = min(self._scenes, key=lambda scene: abs(last.time - REACHING_S - scene.time))
        before, now = (min((s.mm(hand.at - at) for hand in s.hands), default=math.inf) for s in (earlier, last))
        return now - max(before - now, 0) < REACHING_MM

    def _add_scenes(self, until: float) -> None:
        ticks, scenes = self._ticks, self._scenes
        while ticks and self.observations and self.observations[0].time <= until:
            seen = self.observations.popleft()
            tick = next((tick for tick in reversed(ticks) if tick.time <= seen.time), ticks[0])
            scenes.append(scene := Scene.of(seen, tick, scenes[-1] if scenes else None))
            self._context.seats.observe(scene.hands)
            self._selector.observe(scene)
            while scene.time - scenes[0].time > HISTORY_S:
                scenes.popleft()

    def _refresh_events(self) -> None:
        """Decode the flips and grips again in the ticks that may have changed, and keep the earlier ones."""
        ticks = list(self._ticks)[-2 * LENGTH - IGNORED_TICKS :]
        since = ticks[IGNORED_TICKS].time if len(ticks) > 2 * LENGTH else -math.inf
        oldest, (peaks, grips) = self._scenes[-1].time - HISTORY_S, find_events(ticks)
        self._peaks = [p for p in self._peaks if oldest < p.at < since] + [p for p in peaks if p.at >= since]
        grips = [grip for grip in grips if grip.at >= since]
        for grip in (grip for grip in grips if grip.probability > PLAUSIBLE_GRIP):
            self._context.reaches.observe(grip, self._ticks)
        grips = [grip for grip in self._grips if grip.at < since] + grips
        self._earlier_grips += (grip for grip in grips if grip.at <= oldest)
        self._grips = [grip for grip in grips if grip.at > oldest]
        self._context.seats.set_grips([*self._earlier_grips, *self._grips])

    def _grip_times(self, flip: Hypothesis) -> list[float]:
        """The times of the likely grips since a flip."""
        return [grip.at for grip in self._grips if grip.probability > LIKELY and grip.at > flip.at - EARLY_GRIP_S]

    def _is_ready(self, flips: list[Hypothesis]) -> bool:
        """Whether the first flip has all its evidence: its readings, and its answer or the next flip."""
        first, offline = flips[0], self._context.offline
        gripped, certain = self._grip_times(first)[:1], first.probability * first.confidence > CERTAIN
        if certain and not offline and self._scenes[-1].time > first.at + MISSING_S / 2:
            return bool(gripped) or first.source is Source.SPOTTER
        timeout = first.at + (MAX_ANSWER_S if offline or first.source is Source.AT_START else READING_S)
        answered = [at + 2 * LATE_GRIP_S * offline for at in gripped]
        return self._final_until >= min([timeout, *answered, *(following.at for following in flips[1:2])])

    def _start_round(self, found: Hypothesis, now: float) -> Iterator[Event]:
        at, reading = round(found.at, 3), found.reading
        if self._rounds:
            self._rounds[-1].turn.next_flip_at = at
        if self._rounds and not self._context.offline:
            yield from self._rounds[-1].update(self._grips, now, max(self._final_until, at + FINAL_AFTER_S))
        evidence, doubt = FlipEvidence(), None
        if reading:
            corners = reading.corners.round().astype(int).tolist()
            evidence = FlipEvidence(confidence=round(found.confidence, 4), corners=corners, read_at=reading.time)
        if found.source is Source.IMPLIED or (self._grip_times(found) and not (reading or self._shows_a_face(found))):
            doubt = Reason(Cause.CARD_SEEN_LATE if reading else Cause.CARD_UNSEEN)
        elif reading and min(found.probability, found.confidence) < REVIEW_THRESHOLD:
            doubt = Reason(Cause.MAYBE_NOT_FLIPPED if found.probability < found.confidence else Cause.CARD_HARD_TO_READ)
        missing = frozenset(figure for figure in Figure if self._was_missing(figure, at))
        flip = Flip(at, found.card, missing, doubt, evidence, flip_seen=found.source is not Source.AT_START)
        self._rounds.append(GrabDecider(flip, found, self._selector, self._context))
        self._card_at, self._card_seen_at = reading.centre if reading else found.position, at
        yield flip
        if self._is_turned(at):
            yield Doubt(at, Reason(Cause.PICTURE_TURNED))

    def _is_turned(self, at: float) -> bool:
        """Whether the seats no longer fit the picture. Layouts are compared at flips, when the figures are back."""
        clear = (scene for scene in self._scenes if len(scene.standing) >= MIN_FIGURES)
        if scene := min(clear, key=lambda scene: abs(scene.time - at), default=None):
            self._turned_degrees += camera_turn(self._last_layout or scene, scene)
            self._last_layout = scene
        return abs(math.remainder(self._turned_degrees, 360)) > MAX_TURN_DEGREES

    def _was_missing(self, figure: Figure, at: float) -> bool:
        """A figure that is too faint to see was still there if it is then taken, and no hand has brought it."""
        around = [scene for scene in self._scenes if -MISSING_S / 2 < scene.time - at < MISSING_S]
        taken = next((g.at for g in self._grips if g.figure is figure and g.probability > CERTAIN and g.at > at), at)
        ticks = (tick for tick in self._ticks if at < tick.time + MISSING_S / 2 < taken)
        stood = taken > at and all(tick.logits[TOKEN[figure], HELD] < 0 for tick in ticks)
        return bool(around) and not stood and not any(figure in scene.standing for scene in around)

    def _shows_a_face(self, flip: Hypothesis) -> bool:
        at, later = flip.position, (scene for scene in self._scenes if scene.time > flip.at)
        return at is None or any(scene.mm(face.at - at) < 2 * SAME_CARD_MM for scene in later for face in scene.faces)

    def _views(self, until: float) -> Iterator[Event]:
        """Make a view of each new scene before that time, and yield the removal of the card in play."""
        for scene in (scene for scene in self._scenes if self._viewed_until < scene.time < until):
            self._viewed_until, face = scene.time, self._card_in_play(scene)
            evidence = ViewEvidence(
                px_per_mm=round(scene.window.px_per_mm, 2),
                figures={figure: as_json(at) for figure, at in scene.standing.items()},
                card=[as_json(corner) for corner in face.corners] if face else None,
            )
            self._unnamed_views.append((View(round(scene.time, 3), evidence), scene.hands))
            if self._card_at is not None and (face or scene.is_occluded(self._card_at)):
                self._card_at, self._card_seen_at = face.at if face else self._card_at, scene.time
            elif self._card_at is not None:
                yield from self._removal(scene.time)

    def _card_in_play(self, scene: Scene) -> Detection | None:
        """Track the card by its position, and until it has been answered also by its readings elsewhere."""
        if (at := self._card_at) is None:
            return None
        flip, faces = self._rounds[-1].hypothesis, [f for f in scene.faces if scene.mm(f.at - at) < SAME_CARD_MM]
        if min(self._grip_times(flip), default=math.inf) > scene.time:
            faces += [face for face in scene.faces if face.reading and face.reading.card == flip.card]
        return min(faces, key=lambda face: abs(face.at - at), default=None)

    def _removal(self, now: float) -> Iterator[Removal]:
        turn, grips = self._rounds[-1].turn, [at for at in self._grip_times(self._rounds[-1].hypothesis) if at < now]
        at = max(self._card_seen_at, max(grips, default=turn.flip.at + UNANSWERED_S) + EARLY_GRIP_S)
        if now > at + REMOVED_S:
            self._card_at, turn.removed_at = None, at
            yield Removal(round(at, 3))
