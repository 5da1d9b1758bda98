"""Cuts the game into rounds as the ticks come, and publishes each one's card, its views and its calls."""

import math
from collections import deque
from collections.abc import Iterator

from referee.rules import Cause, Doubt, Event, Figure, Flip, Reason, Removal, View
from referee.rules.evidence import FlipEvidence, ViewEvidence
from referee.vision.detect.observation import Detection, Observation
from referee.vision.geometry import as_json
from referee.vision.spot.outputs import ASIDE_TICKS, HELD, LENGTH
from referee.vision.spot.peaks import Grip, Peak, events_in

from .flips import EARLY_S, READING_S, STRAGGLING_S, THINKING_S, Flips, Opening, Source
from .grabs import PATIENCE_S, THRESHOLD, Call, Context
from .reaches import NAMED
from .scenes import Scene, scene_of

#: Scenes, flips and grips are kept this long: the slowest answer, and what follows it.
KEPT_S = 2 * THINKING_S
#: A file is decided in steps of at most this, so that nothing is forgotten undecided when a clip spans a pause.
STEP_S = 5.0
#: With a camera, a flip this sure is published at once.
SURE = 0.98
#: A figure that is on the table at no look within this of a flip was missing.
MISSING_S = 0.6
#: A face this near the place of the card in play is that card.
SAME_PLACE_MM = 30
#: A card whose place has been bare for this long has been taken away.
GONE_S = 0.7
#: One that nobody has answered is given this long, since the players may see it where the camera does not.
UNANSWERED_S = 4.0
#: A hand may be about to take the answer if it is this near, or will be after this long at its present speed.
REACHING_MM, REACHING_S = 65, 0.4
#: So many rounds can still be learnt from.
REMEMBERED = 100


class Rounds:
    """Give it each steady look, and call `update` whenever the spotter has read more ticks."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.scenes: deque[Scene] = deque()
        self._looks: deque[Observation] = deque()
        self._flips = Flips(context.settings, self.scenes, context.heed_answers)
        self._peaks: list[Peak] = []
        self._grips: list[Grip] = []
        self._calls: deque[Call] = deque(maxlen=2)
        self._answers: dict[float, tuple] = {}
        self._opening_at = math.inf
        self._settled = self._viewed_until = self._card_seen_at = -math.inf
        self._card: complex | None = None

    @property
    def pending_since(self) -> float:
        """The earliest time of a flip or a grip that has been spotted and is not yet published, or infinity."""
        return min([self._opening_at, *(call.pending_since for call in self._calls)])

    @property
    def due_at(self) -> float:
        return self._calls[-1].due_at if self._calls else math.inf

    def look(self, seen: Observation) -> None:
        self._looks.append(seen)

    def learn(self, flipped_at: float, winner: str | None) -> None:
        if winner and flipped_at in self._answers:
            self._context.seats.tell(flipped_at, winner, *self._answers[flipped_at])

    def update(self, now: float, settled: float) -> Iterator[Event]:
        """Ticks until `now` have been read, and those until `settled` will not change."""
        while self._context.hindsight and self._looks and self._context.ticks:
            if (step := max(self._settled + STEP_S, self._looks[0].time - 1e-3)) >= settled:
                break
            yield from self._update(now, step)
        yield from self._update(now, settled)

    def _update(self, now: float, settled: float) -> Iterator[Event]:
        self._settled = settled
        self._add_scenes(settled if self._context.hindsight else now)
        if not self.scenes:
            return
        self._find_events()
        last = self._calls[-1].opening if self._calls else None
        openings = self._flips.openings(self._peaks, self._grips, last)
        while openings and self._is_ripe(openings, settled):
            yield from self._views(openings[0].at)
            yield from self._begin(openings.pop(0), now, settled)
        self._opening_at = openings[0].at if openings else math.inf
        yield from self._views(self._opening_at)
        if self._calls and settled == math.inf:
            self._calls[-1].turn.next_flip_at = self.scenes[-1].time + PATIENCE_S
        grips = [grip for grip in self._grips if grip.peak.at < self._opening_at - EARLY_S]
        for call in self._calls:
            yield from call.update(grips, now, settled)
            if call.answer:
                self._answers[call.turn.flip.at] = call.answer
        self._answers = dict(list(self._answers.items())[-REMEMBERED:])

    def finish(self) -> Iterator[Event]:
        yield from self.update(math.inf, math.inf)
        if self._calls and not (call := self._calls[-1]).answer and call.turn.removed_at == math.inf:
            card = call.turn.flip.card
            if card and self._is_reached_for(card.answer):
                yield Doubt(self.scenes[-1].time, Reason(Cause.ENDS_AT_FIGURE, figure=card.answer))

    def _is_reached_for(self, figure: Figure) -> bool:
        last = self.scenes[-1]
        if (place := last.standing.get(figure)) is None or not last.hands:
            return False
        earlier = min(self.scenes, key=lambda scene: abs(last.time - REACHING_S - scene.time))
        before, now = (
            min((scene.mm(hand.grip - place) for hand in scene.hands), default=math.inf) for scene in (earlier, last)
        )
        return now - max(before - now, 0) < REACHING_MM

    def _add_scenes(self, until: float) -> None:
        ticks = self._context.ticks
        while ticks and self._looks and self._looks[0].time <= until:
            seen = self._looks.popleft()
            tick = next((tick for tick in reversed(ticks) if tick.time <= seen.time), ticks[0])
            self.scenes.append(scene := scene_of(seen, tick, self.scenes[-1] if self.scenes else None))
            self._context.seats.notice(scene.hands)
            self._flips.notice(scene)
            while scene.time - self.scenes[0].time > KEPT_S:
                self.scenes.popleft()

    def _find_events(self) -> None:
        """Find the flips and grips again in the ticks that may have changed, and keep the earlier ones."""
        ticks = list(self._context.ticks)[-2 * LENGTH - ASIDE_TICKS :]
        fresh = ticks[ASIDE_TICKS].time if len(ticks) > 2 * LENGTH else -math.inf
        oldest, (peaks, grips) = self.scenes[-1].time - KEPT_S, events_in(ticks)
        self._peaks = [one for one in self._peaks if oldest < one.at < fresh] + [o for o in peaks if o.at >= fresh]
        self._grips = [g for g in self._grips if oldest < g.peak.at < fresh] + [g for g in grips if g.peak.at >= fresh]

    def _gripped(self, opening: Opening) -> list[float]:
        """The times of the likely grips since a flip."""
        return [grip.peak.at for grip in self._grips if grip.chance > 0.5 and grip.peak.at > opening.at - EARLY_S]

    def _is_ripe(self, openings: list[Opening], settled: float) -> bool:
        """Whether the first has had all the evidence that it needs: its readings, and its answer or the next flip."""
        first, hindsight = openings[0], self._context.hindsight
        gripped = self._gripped(first)[:1]
        if first.chance * first.confidence > SURE and not hindsight and self.scenes[-1].time > first.at + MISSING_S / 2:
            return bool(gripped) or first.candidate.source is Source.SPOTTED
        patience = THINKING_S if hindsight or first.candidate.source is Source.LYING else READING_S
        answered = [at + 2 * STRAGGLING_S * hindsight for at in gripped]
        return settled >= min([first.at + patience, *answered, *(following.at for following in openings[1:2])])

    def _begin(self, opening: Opening, now: float, settled: float) -> Iterator[Event]:
        at, reading, source = round(opening.at, 3), opening.reading, opening.candidate.source
        if self._calls:
            self._calls[-1].turn.next_flip_at = at
            yield from self._calls[-1].update(self._grips, now, max(settled, at + PATIENCE_S))
        evidence, doubt = FlipEvidence(), None
        if reading:
            corners = reading.corners.round().astype(int).tolist()
            evidence = FlipEvidence(confidence=round(opening.confidence, 4), corners=corners, read_at=reading.time)
        if source is Source.IMPLIED or (self._gripped(opening) and not (reading or self._shows_a_face(opening))):
            doubt = Reason(Cause.CARD_SEEN_LATE if reading else Cause.CARD_UNSEEN)
        elif reading and min(opening.chance, opening.confidence) < THRESHOLD:
            doubt = Reason(Cause.MAYBE_NOT_FLIPPED if opening.chance < opening.confidence else Cause.CARD_HARD_TO_READ)
        missing = frozenset(figure for figure in Figure if self._was_missing(figure, at))
        flip = Flip(at, opening.card, missing, doubt, evidence, flip_seen=source is not Source.LYING)
        self._calls.append(Call(flip, opening, self._flips, self._context))
        self._card = complex(*reading.corners.mean(0)) if reading else opening.candidate.place
        self._card_seen_at = at
        yield flip

    def _was_missing(self, figure: Figure, at: float) -> bool:
        """A figure that is too faint to show was still there if it is then taken, and no hand has brought it."""
        around = [scene for scene in self.scenes if -MISSING_S / 2 < scene.time - at < MISSING_S]
        taken = next((g.peak.at for g in self._grips if g.figure is figure and g.chance > SURE and g.peak.at > at), at)
        ticks = (tick for tick in self._context.ticks if at < tick.time + MISSING_S / 2 < taken)
        stood = taken > at and all(tick.logits[list(Figure).index(figure), HELD] < 0 for tick in ticks)
        return bool(around) and not stood and not any(figure in scene.standing for scene in around)

    def _shows_a_face(self, opening: Opening) -> bool:
        place, scenes = opening.candidate.place, (one for one in self.scenes if one.time > opening.at)
        return place is None or any(one.mm(f.at - place) < 2 * SAME_PLACE_MM for one in scenes for f in one.faces)

    def _views(self, until: float) -> Iterator[Event]:
        """A view of each scene before that time, and the removal of the card in play."""
        seats = self._context.seats
        for scene in (scene for scene in self.scenes if self._viewed_until < scene.time < until):
            self._viewed_until, face = scene.time, self._card_in(scene)
            owners = [(seats.chances(hand.bearings), hand.grip) for hand in scene.hands if seats.hours]
            evidence = ViewEvidence(
                px_per_mm=round(scene.window.px_per_mm, 2),
                figures={figure: as_json(place) for figure, place in scene.standing.items()},
                hands=[[seats.name(int(odds.argmax())), *as_json(grip)] for odds, grip in owners if odds.max() > NAMED],
                card=[as_json(corner) for corner in face.corners] if face else None,
            )
            yield View(round(scene.time, 3), evidence)
            yield from self._removal(scene, face)

    def _card_in(self, scene: Scene) -> Detection | None:
        """The face of the card in play. It is followed wherever it is read, until it has been answered."""
        if self._card is None:
            return None
        call, place = self._calls[-1], self._card
        faces = [face for face in scene.faces if scene.mm(face.at - place) < SAME_PLACE_MM]
        if min(self._gripped(call.opening), default=math.inf) > scene.time:
            faces += [face for face in scene.faces if face.reading and face.reading.card == call.turn.flip.card]
        return min(faces, key=lambda face: abs(face.at - place), default=None)

    def _removal(self, scene: Scene, face: Detection | None) -> Iterator[Removal]:
        if self._card is None:
            return
        turn = self._calls[-1].turn
        if face or scene.hides(self._card):
            self._card, self._card_seen_at = face.at if face else self._card, scene.time
            return
        grips = [at for at in self._gripped(self._calls[-1].opening) if at < scene.time]
        at = max(self._card_seen_at, max(grips, default=turn.flip.at + UNANSWERED_S) + EARLY_S)
        if scene.time > at + GONE_S:
            self._card, turn.removed_at = None, at
            yield Removal(round(at, 3))
