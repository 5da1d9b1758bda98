"""Draw the dispute sheet: one tall image for scrolling on a phone, with the verdict first and key frames below."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from referee.languages import capital, isolated
from referee.media import Frame, Video
from referee.replay.captions import ANSWER_S, Commentary, Segment
from referee.replay.colours import AMBER, BACKGROUND, GREEN, LINE, MUTED, OUTCOME_COLOURS, RED, SURFACE, WHITE, Rgb
from referee.replay.dispute.timeline import draw_timeline
from referee.replay.drawing import LINE_SPACING, brighten, ellipsize, fit_font, font, from_bgr, rounded_rect, wrap_text
from referee.replay.fingers.drawing import Draw, finger_drawer
from referee.replay.icons import CARD_ASPECT, card_icon, figure_icon
from referee.replay.margin import Margin
from referee.replay.outcomes import InDoubt, in_doubt, needs_sound, outcome_of
from referee.replay.overlay import Annotator, Viewport, contenders, paste_annotations, square_around
from referee.replay.positions import Positions
from referee.replay.sentences import Words
from referee.replay.video import WITHDRAWAL_S, Replay
from referee.rules import Card, Doubt, Event, Figure, Grab, Round
from referee.vision.detect.card_classifier import normalise_brightness, rectify

#: The frames before and after a grab are this far from it, when the hand is clearly on its way in or out.
STEP_S = 0.15
#: A hand that left empty is shown at these shares of `WITHDRAWAL_S`.
WITHDRAWAL_SHARES = 0.3, 0.65, 1
#: More would make the sheet too long to send as a picture. Further attempts get only a heading.
MAX_STRIPS, MAX_DOUBTS = 8, 2
#: The frame interval is measured this near a time, since in a phone's video it changes from second to second.
NEAR_S = 0.05
#: A frame is sought this far from a wanted time, so that even a video with a low frame rate has one.
SEARCH_S = 0.5
#: A phone shows this width at about 390 points, where the smallest letters, of 30 pixels, are 11 points.
WIDTH, MARGIN, GAP = 1080, 36, 12
INNER = WIDTH - 2 * MARGIN
HEADLINE, SUBHEADING, HEADING, BODY, SMALL = 72, 52, 44, 38, 30
CARD_HEIGHT = 380
TILE = (INNER - 2 * GAP) // 3
#: The padding around one figure in a close-up and in a wide strip, and around all the figures.
CLOSE_UP_MM, WIDE_MM, ALL_FIGURES_MM = 105, 190, 60
#: Names in a close-up are this small, to keep clear of the fingers.
TILE_NAME_SIZE = 24
MAX_TABLE_HEIGHT = 900
#: The table at the flip is shown only from a frame this near it, which a live game of an older version may lack.
MAX_FLIP_OFFSET_S = 0.2
#: Longer text is cut short, so that it does not push the frames out of sight.
MAX_LINES = 6

FilmedCard = tuple[Frame, np.ndarray]
"""A frame, and the card's (4, 2) corners in it, clockwise from its own top left."""


@dataclass(frozen=True)
class Section:
    """A heading about what happened `at` a time, over a strip of frames with their captions. A shout has no frames.

    The frames show the figure of `grab`, or else all the figures. A `wide` strip also shows the hands withdrawing.
    """

    at: float
    heading: str
    colour: Rgb
    times: tuple[float, ...] = ()
    captions: tuple[str, ...] = ("", "", "")
    grab: Grab | None = None
    wide: bool = False


def sections_of(commentary: Commentary, segment: Segment, events: Iterable[Event]) -> list[Section]:
    """Return a section for each attempt, for the racing hands' arrival and for each doubt, in time order."""
    played, words, sections = segment.played, commentary.words, []
    for index, attempt in enumerate(sorted(played.attempts, key=lambda attempt: attempt is not played.right)):
        outcome = outcome_of(attempt, played, commentary.settings)
        heading = attempt.at, f"{words.done(attempt)} {words.call(outcome)}", OUTCOME_COLOURS[outcome]
        if isinstance(attempt, Grab) and index < MAX_STRIPS:
            sections.append(Section(*heading, *_around(attempt.at, words), attempt))
        else:
            sections.append(Section(*heading))
    sections += _arrival_sections(segment.margin, words) if segment.margin else ()
    sections += list(_doubt_sections(played, events, words))[:MAX_DOUBTS]
    if not sections:
        times = tuple(played.revealed_at + ANSWER_S * third / 3 for third in (1, 2, 3))
        sections = [Section(played.revealed_at, words.say("table_after"), WHITE, times)]
    return sorted(sections, key=lambda section: section.at)


def _around(time: float, words: Words) -> tuple[tuple[float, ...], tuple[str, ...]]:
    return (max(time - STEP_S, 0), time, time + STEP_S), tuple(map(words.say, ("before", "at", "after")))


def _arrival_sections(margin: Margin, words: Words) -> Iterator[Section]:
    grab = margin.right if isinstance(margin.right, Grab) else None
    match list(margin.arrivals.items()):
        case [(rival, at)]:
            yield Section(at, words.say("hand_arrives", player=rival), WHITE, *_around(at, words), grab)
        case [(first, at), (second, then)]:
            times, captions = _around(at if margin.clear else (at + then) / 2, words)
            if margin.clear:  # Otherwise, names under the frames would imply an order.
                times, captions = (*times[:2], then), (captions[0], first, second)
            yield Section(times[1], words.say("hands_arrive"), WHITE, times, captions, grab)
    if margin.left_empty:
        times = tuple(max(margin.right.at, margin.rival_at) + WITHDRAWAL_S * share for share in WITHDRAWAL_SHARES)
        yield Section(times[0], words.say("leaves_empty", player=margin.rival), WHITE, times, grab=grab, wide=True)


def _doubt_sections(played: Round, events: Iterable[Event], words: Words) -> Iterator[Section]:
    for doubt in (event for event in events if isinstance(event, Doubt) and event.reason in played.doubts):
        start = max(doubt.at, played.revealed_at)
        end = min(doubt.until or start, played.closed_at or doubt.until or start, start + ANSWER_S)
        if start < end:
            heading = capital(words.say.reason(doubt.reason)).rstrip(".")
            yield Section(start, heading, AMBER, (start, (start + end) / 2, end))


class KeyFrames:
    """The nearest of a video's `frames` to each wanted time that it reaches, and the `times` of all in that span."""

    def __init__(self, video: Video, wanted: Collection[float]) -> None:
        self.frames: dict[float, Frame] = {}
        self.times: list[float] = []
        for frame in video.frames(max(min(wanted) - SEARCH_S, 0), max(wanted) + SEARCH_S):
            self.times.append(frame.time)
            for at in wanted:
                if abs(frame.time - at) < (abs(self.frames[at].time - at) if at in self.frames else SEARCH_S):
                    self.frames[at] = frame

    def interval(self, around: Iterable[float]) -> float | None:
        """Return the longest gap between two frames at any of these times."""
        gaps = (b - a for at in around for a, b in pairwise(self.times) if a - NEAR_S <= at <= b + NEAR_S)
        return max(gaps, default=None)


def draw_sheet(
    replay: Replay,
    segment: Segment,
    sections: Sequence[Section],
    key_frames: KeyFrames,
    filmed: FilmedCard | None,
    interval: float,
) -> Image.Image:
    """`interval` is the seconds between frames."""
    played, words, audible = segment.played, replay.words, replay.is_audible(segment.played)
    blocks = [*_verdict(replay, segment), _divider(), _card(played, words, filmed), _space(24)]
    blocks += [_figures(played.card, words)] if played.card else []
    if played.is_overruled:
        blocks += [_divider(), _text(words.say("camera_saw"), HEADING, AMBER, bold=True)]
    flipped = key_frames.frames.get(played.revealed_at)
    if flipped and played.flip.flip_seen and abs(flipped.time - played.revealed_at) <= MAX_FLIP_OFFSET_S:
        heading = _heading(Section(flipped.time, words.say("at_the_flip"), WHITE), played, words)
        blocks += [_divider(), heading, _space(GAP), _table(flipped, replay.annotator, replay.settings.players)]
    with finger_drawer() as draw_fingers:
        for section in sections:
            blocks += [_divider(), _heading(section, played, words)]
            if any(time in key_frames.frames for time in section.times):
                blocks += [_space(GAP), _strip(replay, played, section, key_frames, draw_fingers)]
    if played.attempts or audible:
        timeline = draw_timeline(replay, segment, key_frames.times, interval, INNER)
        notes = [words.say("frames_apart", ms=round(interval * 1000))]
        notes += [words.say("bars")] if played.attempts else []
        if needs_sound(played, replay.settings):
            notes.append(words.say("clip_plays_sound" if audible else "no_sound"))
        heading = _text(words.say("timeline"), HEADING, bold=True)
        blocks += [_divider(), heading, timeline, _text(" ".join(notes), SMALL, MUTED)]
    return ImageOps.expand(_stack(blocks), MARGIN, BACKGROUND)


def _verdict(commentary: Commentary, segment: Segment) -> Iterator[Image.Image]:
    played, margin, words = segment.played, segment.margin, commentary.words
    title = [commentary.title(played), words.flipped(played), words.standing(played)]
    yield _text(" · ".join(filter(None, title)).upper(), SMALL, MUTED, bold=True)
    yield _space(GAP)
    sure, unsure = words.heading(played)
    winner_sure = in_doubt(played, commentary.settings) in (None, InDoubt.PENALTY)
    yield _text(sure, HEADLINE, GREEN if winner_sure and played.winner else WHITE, bold=True)
    yield _text(unsure, SUBHEADING if sure else HEADLINE, AMBER, bold=True)
    if not winner_sure:
        yield _text(f"{words.outcome(played)}.", HEADING)
    if (call := played.camera_call) and (call.winner, call.faults) != (played.winner, played.faults):
        yield _text(words.say("players_overruled"), SUBHEADING, AMBER, bold=True)
    yield from (_text(note, BODY, AMBER) for note in words.corrections(played))
    yield _space(GAP)
    if margin:
        yield _text(words.margin(played, margin), HEADING, MUTED if played.is_overruled else WHITE)
        if margin.left_empty and not played.is_overruled:
            yield from (_space(GAP), _text(words.say("grab_rule"), BODY, MUTED))
    elif played.right:
        sentence = f"{words.done(played.right)}. {words.say('no_rival')}"
        yield _text(words.say("before_correction", margin=sentence) if played.is_overruled else sentence, HEADING)
    elif not played.early:
        yield _text(words.say("nobody_right" if played.attempts else "no_attempt"), HEADING)
    penalties = commentary.penalties(played)
    penalties = [words.say("guess", said=" ".join(penalties))] if penalties and played.doubts else penalties
    for notes, colour in ((penalties, RED), (words.doubts(played), AMBER)):
        yield _space(GAP * bool(notes))
        yield from (_text(note, BODY, colour) for note in notes)


def _card(played: Round, words: Words, filmed: FilmedCard | None) -> Image.Image:
    """Draw the card as it was filmed, or else as an icon, beside the reason for its answer."""
    width, image = round(CARD_HEIGHT * CARD_ASPECT), card_icon(played.card, CARD_HEIGHT)
    if filmed:
        upright = np.array([(0, 0), (width, 0), (width, CARD_HEIGHT), (0, CARD_HEIGHT)])
        image = from_bgr(normalise_brightness(rectify(*filmed, upright, (width, CARD_HEIGHT))))
        image.putalpha(rounded_rect(image.size, WHITE, 20).getchannel("A"))
    text_width = INNER - width - MARGIN
    lines = [_text(words.task(played), SUBHEADING, AMBER, True, text_width)]
    if played.card:
        lines += [_text(words.card(played), BODY, WHITE, True, text_width), _space(GAP, text_width)]
        lines += [_text(words.why(played), BODY, MUTED, False, text_width)]
    text = _stack(lines)
    block = _space(max(CARD_HEIGHT, text.height))
    block.paste(image, (0, 0), image)
    block.paste(text, (width + MARGIN, (block.height - text.height) // 2))
    return block


def _figures(card: Card, words: Words) -> Image.Image:
    """Draw the five figures, with the answer highlighted and what on the card excludes each of the others."""
    width, side = (INNER - 4 * GAP) // 5, 104
    block = _space(side + 84)
    for index, figure in enumerate(Figure):
        is_answer = figure is card.answer
        cell = rounded_rect((width, block.height), AMBER if is_answer else SURFACE, 16)
        icon = figure_icon(figure, figure.colour, side)
        cell.alpha_composite(icon, ((width - side) // 2, 16))
        name = words.say.figure(figure)
        excluded_by = name if any(item.shape is figure for item in card) else words.say.colour(figure.colour)
        label = f"{name} ✓" if is_answer else name if card.direct else f"{excluded_by} ✗"
        face = fit_font(label, SMALL, width, is_answer)
        ImageDraw.Draw(cell).text((width / 2, side + 50), label, BACKGROUND if is_answer else MUTED, face, "mm")
        block.paste(cell, (index * (width + GAP), 0), cell)
    return block


def _heading(section: Section, played: Round, words: Words) -> Image.Image:
    when = words.since_flip(section.at, played)
    text = _text(section.heading, HEADING, section.colour, True, INNER - round(font(BODY).getlength(f"  {when}")))
    block = _space(text.height)
    block.paste(text)
    ImageDraw.Draw(block).text((INNER, HEADING), when, MUTED, font(BODY), "rs")
    return block


def _table(frame: Frame, annotator: Annotator, players: Collection[str]) -> Image.Image:
    """Draw the whole frame, with a name on each hand, or at the seat of a player whose hands are not seen."""
    (width, height), seen = annotator.frame_wh, annotator.positions.at(frame.time)
    zoom = min(INNER / width, MAX_TABLE_HEIGHT / height)
    viewport = Viewport((0, 0, width, height), (max(round(width * zoom), 1), max(round(height * zoom), 1)), SMALL)
    at_seats = replace(viewport, edge_names=set(players) - {name for name, _ in seen.hands})
    image = from_bgr(brighten(frame.crop(viewport.box, viewport.size_wh)))
    paste_annotations(image, [*annotator.names(Positions(), at_seats, {}), *annotator.names(seen, viewport, {})])
    block = _space(image.height)
    block.paste(image, ((INNER - image.width) // 2, 0), rounded_rect(image.size, WHITE, 16))
    return block


def _strip(replay: Replay, played: Round, section: Section, key_frames: KeyFrames, fingers: Draw) -> Image.Image:
    """Draw up to three frames side by side, each with its caption and its time."""
    words, annotator, (width, height) = replay.words, replay.annotator, replay.video.size_wh
    positions = annotator.positions
    wanted = zip(section.times, section.captions, strict=False)
    frames = [(key_frames.frames[time], caption) for time, caption in wanted if time in key_frames.frames]
    place = positions.place(section.grab) if section.grab else None
    viewport = Viewport((0, 0, width, height), (TILE, max(round(TILE * height / width), 1)), SMALL)
    if places := [place] if place is not None else [*positions.at(played.revealed_at).figures.values()]:
        padding_mm = ALL_FIGURES_MM if len(places) > 1 else WIDE_MM if section.wide else CLOSE_UP_MM
        box = square_around(places, padding_mm * annotator.px_per_mm(positions.at(section.at)), annotator.frame_wh)
        viewport = Viewport(box, (TILE, TILE), TILE_NAME_SIZE, contenders(played, replay.settings.players))
    block = _space(viewport.size_wh[1] + 48)
    crops = brighten(np.stack([frame.crop(viewport.box, viewport.size_wh) for frame, _ in frames]))
    for index, ((frame, caption), crop) in enumerate(zip(frames, crops, strict=True)):
        tile, seen = from_bgr(crop if place is None else fingers(crop, frame, viewport.box)), positions.at(frame.time)
        ring = [annotator.ring(place, seen, viewport, section.colour)] if place is not None else []
        paste_annotations(tile, [*ring, *annotator.names(seen, viewport, {})])
        left = index * (TILE + GAP)
        block.paste(tile, (left, 0), rounded_rect(tile.size, WHITE, 16))
        when = f"  {words.since_flip(frame.time, played)}"
        line = isolated(ellipsize(caption, font(SMALL), TILE - font(SMALL).getlength(when))) + when
        colour = WHITE if index == 1 else MUTED
        ImageDraw.Draw(block).text((left + TILE / 2, block.height - 8), line.strip(), colour, font(SMALL), "ms")
    return block


def _text(text: str, size: int, colour: Rgb = WHITE, bold: bool = False, width: int = INNER) -> Image.Image:
    lines, step = wrap_text(text, font(size, bold), width, MAX_LINES), round(size * LINE_SPACING)
    block = _space(step * len(lines), width)
    for index, line in enumerate(lines):
        overhang = max(-font(size, bold).getbbox(line)[0], 0)  # The hook of a J extends left of its origin.
        ImageDraw.Draw(block).text((overhang, index * step + size), line, colour, font(size, bold), "ls")
    return block


def _stack(blocks: Sequence[Image.Image]) -> Image.Image:
    """Join RGB blocks of one width from top to bottom."""
    return Image.fromarray(np.vstack([np.asarray(block) for block in blocks if block.height]))


def _space(height: int, width: int = INNER) -> Image.Image:
    return Image.new("RGB", (width, height), BACKGROUND)


def _divider() -> Image.Image:
    block = _space(58)
    block.paste(LINE, (0, 28, INNER, 30))
    return block
