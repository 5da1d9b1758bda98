"""The dispute sheet: one tall picture, read by scrolling on a phone, with the verdict first and its proof below."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from referee.languages import isolated
from referee.media import Frame
from referee.replay.fingers.drawing import Draw, finger_drawer
from referee.replay.icons import CARD_SHAPE, card_icon, figure_icon
from referee.replay.outcomes import InDoubt, in_doubt, is_overruled, needs_sound
from referee.replay.overlay import Lens, Mark, Marks, contenders, square_around
from referee.replay.positions import Positions
from referee.replay.sentences import Words
from referee.replay.style import (
    AMBER,
    GREEN,
    LINE,
    LINE_SPACING,
    MUTED,
    NIGHT,
    RED,
    SLATE,
    WHITE,
    Rgb,
    fitting,
    font,
    from_bgr,
    lit,
    pill,
    shortened,
    wrapped,
)
from referee.replay.video.captions import Chapter, Story
from referee.rules import Card, Figure, Round
from referee.vision.detect.card_classifier import brightened, straighten

from .key_frames import Moment, Stills
from .timeline import Peaks, draw_timeline

#: A phone shows this width at about 390 points, where the smallest letters, of 30 pixels, are 11 points.
WIDTH, MARGIN, GAP = 1080, 36, 12
INNER = WIDTH - 2 * MARGIN
HEADLINE, SUBHEADING, HEADING, BODY, SMALL = 72, 52, 44, 38, 30
CARD_HEIGHT = 380
TILE = (INNER - 2 * GAP) // 3
#: A close-up of one figure shows this much table on each side, or the second of these if it follows the hands away.
CLOSE_UP_MM, AWAY_MM = 105, 190
#: Names in it are this small, to keep clear of the fingers.
TILE_NAME = 24
#: The picture of the whole table is no taller than this.
TABLE_HEIGHT = 900
#: A picture of them all shows this much around them.
AROUND_ALL_MM = 60
#: A live game that an older version kept may have no frame this near the flip.
AT_THE_FLIP_S = 0.2
#: A longer text is cut short, so that the proof is not pushed out of sight.
MOST_LINES = 6

FilmedCard = tuple[Frame, np.ndarray]
"""A frame, and the card's (4, 2) corners in it, clockwise from its own top left."""


def draw_sheet(
    story: Story,
    chapter: Chapter,
    moments: Sequence[Moment],
    marks: Marks,
    stills: Stills,
    filmed: FilmedCard | None,
    interval: float,
    peaks: Peaks | None,
) -> Image.Image:
    """`stills` holds the moments' frames, `interval` is the seconds between frames, and `peaks` gives the sound."""
    played, words = chapter.played, story.words
    blocks = [*_verdict(story, chapter), _rule(), _card(played, words, filmed), _space(24)]
    blocks += [_figures(played.card, words)] if played.card else []
    if is_overruled(played):
        blocks += [_rule(), _text(words.say("camera_saw"), HEADING, AMBER, bold=True)]
    flipped = stills.frames.get(played.revealed_at)
    if flipped and played.flip.flip_seen and abs(flipped.time - played.revealed_at) <= AT_THE_FLIP_S:
        heading = _heading(Moment(flipped.time, words.say("at_the_flip"), WHITE), played, words)
        blocks += [_rule(), heading, _space(GAP), _table(flipped, marks, story.settings.players)]
    named = contenders(played, story.settings.players)
    with finger_drawer() as with_fingers:
        for moment in moments:
            blocks += [_rule(), _heading(moment, played, words)]
            shown = zip(moment.times, moment.captions, strict=False)
            if frames := [(stills.frames[time], caption) for time, caption in shown if time in stills.frames]:
                blocks += [_space(GAP), _strip(moment, played, frames, marks, named, words, with_fingers)]
    if played.attempts or peaks:
        timeline = draw_timeline(story, chapter, stills.times, interval, peaks, INNER)
        notes = [words.say("frames_apart", ms=round(interval * 1000))]
        notes += [words.say("bars")] if played.attempts else []
        if needs_sound(played, story.settings):
            notes.append(words.say("clip_plays_sound" if peaks else "no_sound"))
        heading = _text(words.say("timeline"), HEADING, bold=True)
        blocks += [_rule(), heading, timeline, _text(" ".join(notes), SMALL, MUTED)]
    sheet, top = Image.new("RGB", (WIDTH, sum(block.height for block in blocks) + 2 * MARGIN), NIGHT), MARGIN
    for block in blocks:
        sheet.paste(block, (MARGIN, top))
        top += block.height
    return sheet


def _verdict(story: Story, chapter: Chapter) -> Iterator[Image.Image]:
    played, margin, words = chapter.played, chapter.margin, story.words
    title = [story.title(played), words.flipped(played), words.standing(played)]
    yield _text(" · ".join(filter(None, title)).upper(), SMALL, MUTED, bold=True)
    yield _space(GAP)
    (sure, unsure), settled = words.heading(played), in_doubt(played, story.settings) in (None, InDoubt.PENALTY)
    yield _text(sure, HEADLINE, GREEN if settled and played.winner else WHITE, bold=True)
    yield _text(unsure, SUBHEADING if sure else HEADLINE, AMBER, bold=True)
    if not settled:
        yield _text(f"{words.outcome(played)}.", HEADING)
    if (call := played.camera_call) and (call.winner, call.faults) != (played.winner, played.faults):
        yield _text(words.say("players_overruled"), SUBHEADING, AMBER, bold=True)
    yield from (_text(note, BODY, AMBER) for note in words.corrections(played))
    yield _space(GAP)
    if margin:
        yield _text(words.margin(played, margin), HEADING, MUTED if is_overruled(played) else WHITE)
        if margin.left_empty and not is_overruled(played):
            yield from (_space(GAP), _text(words.say("grab_rule"), BODY, MUTED))
    elif played.right:
        said = f"{words.done(played.right)}. {words.say('no_rival')}"
        yield _text(words.say("before_correction", margin=said) if is_overruled(played) else said, HEADING)
    elif not played.early:
        yield _text(words.say("nobody_right" if played.attempts else "no_attempt"), HEADING)
    penalties = words.faults(played) + (words.payments(played) if story.numbered else [])
    penalties = [words.say("guess", said=" ".join(penalties))] if penalties and played.doubts else penalties
    for notes, colour in ((penalties, RED), (words.doubts(played), AMBER)):
        yield _space(GAP * bool(notes))
        yield from (_text(note, BODY, colour) for note in notes)


def _card(played: Round, words: Words, filmed: FilmedCard | None) -> Image.Image:
    """The card as it was filmed, or as it was recorded, and why it asks for its answer."""
    width, picture = round(CARD_HEIGHT * CARD_SHAPE), card_icon(played.card, CARD_HEIGHT)
    if filmed:
        upright = np.array([(0, 0), (width, 0), (width, CARD_HEIGHT), (0, CARD_HEIGHT)])
        picture = from_bgr(brightened(straighten(*filmed, upright, (width, CARD_HEIGHT))))
        picture.putalpha(pill(picture.size, WHITE, 20).getchannel("A"))
    left = width + MARGIN
    lines = [_text(words.task(played), SUBHEADING, AMBER, True, INNER - left)]
    if played.card:
        lines += [_text(words.card(played), BODY, WHITE, True, INNER - left), _space(GAP)]
        lines += [_text(words.why(played), BODY, MUTED, False, INNER - left)]
    tall = sum(line.height for line in lines)
    block = _space(max(CARD_HEIGHT, tall))
    block.paste(picture, (0, 0), picture)
    top = (block.height - tall) // 2
    for line in lines:
        block.paste(line, (left, top))
        top += line.height
    return block


def _figures(card: Card, words: Words) -> Image.Image:
    """The five figures, with the answer picked out and, for the others, what on the card rules them out."""
    width, side = (INNER - 4 * GAP) // 5, 104
    block = _space(side + 84)
    for index, figure in enumerate(Figure):
        asked = figure is card.answer
        cell = pill((width, block.height), AMBER if asked else SLATE, 16)
        icon = figure_icon(figure, figure.colour, side)
        cell.alpha_composite(icon, ((width - side) // 2, 16))
        name = words.say.figure(figure)
        flaw = name if any(item.shape is figure for item in card) else words.say.colour(figure.colour)
        label = f"{name} ✓" if asked else name if card.direct else f"{flaw} ✗"
        face = fitting(label, SMALL, width, asked)
        ImageDraw.Draw(cell).text((width / 2, side + 50), label, NIGHT if asked else MUTED, face, "mm")
        block.paste(cell, (index * (width + GAP), 0), cell)
    return block


def _heading(moment: Moment, played: Round, words: Words) -> Image.Image:
    when = words.since_flip(moment.at, played)
    text = _text(moment.heading, HEADING, moment.colour, True, INNER - round(font(BODY).getlength(f"  {when}")))
    block = _space(text.height)
    block.paste(text)
    ImageDraw.Draw(block).text((INNER, HEADING), when, MUTED, font(BODY), "rs")
    return block


def _table(frame: Frame, marks: Marks, players: Collection[str]) -> Image.Image:
    """The whole picture, with a name on each hand, or at the seat of a player whose hands are not seen."""
    (width, height), seen = marks.frame_wh, marks.positions.at(frame.time)
    zoom = min(INNER / width, TABLE_HEIGHT / height)
    lens = Lens((0, 0, width, height), (max(round(width * zoom), 1), max(round(height * zoom), 1)), SMALL)
    away = replace(lens, rim=set(players) - {name for name, _ in seen.hands})
    picture = from_bgr(lit(frame.crop(lens.box, lens.size_wh)[None])[0])
    _stick(picture, [*marks.names(Positions(), away, {}), *marks.names(seen, lens, {})])
    block = _space(picture.height)
    block.paste(picture, ((INNER - picture.width) // 2, 0), pill(picture.size, WHITE, 16))
    return block


def _stick(picture: Image.Image, marks: Iterable[Mark]) -> None:
    for sticker, left, top in marks:
        picture.paste(mark := from_bgr(sticker.bgra), (left, top), mark)


def _strip(
    moment: Moment,
    played: Round,
    frames: Sequence[tuple[Frame, str]],
    marks: Marks,
    named: Collection[str],
    words: Words,
    with_fingers: Draw,
) -> Image.Image:
    """Up to three frames side by side, each with its caption and its own time."""
    place, (width, height) = marks.positions.place(moment.grab) if moment.grab else None, marks.frame_wh
    lens = Lens((0, 0, width, height), (TILE, max(round(TILE * height / width), 1)), SMALL)
    if places := [place] if place is not None else [*marks.positions.at(played.revealed_at).figures.values()]:
        margin = AROUND_ALL_MM if places[1:] else AWAY_MM if moment.wide else CLOSE_UP_MM
        box = square_around(places, margin * marks.px_per_mm(marks.positions.at(moment.at)), marks.frame_wh)
        lens = Lens(box, (TILE, TILE), TILE_NAME, named)
    block = _space(lens.size_wh[1] + 48)
    crops = lit(np.stack([frame.crop(lens.box, lens.size_wh) for frame, _ in frames]))
    for index, ((frame, caption), crop) in enumerate(zip(frames, crops, strict=True)):
        tile, seen = (
            from_bgr(crop if place is None else with_fingers(crop, frame, lens.box)),
            marks.positions.at(frame.time),
        )
        ring = [marks.ring(place, seen, lens, moment.colour)] if place is not None else []
        _stick(tile, [*ring, *marks.names(seen, lens, {})])
        left = index * (TILE + GAP)
        block.paste(tile, (left, 0), pill(tile.size, WHITE, 16))
        when = f"  {words.since_flip(frame.time, played)}"
        line = isolated(shortened(caption, font(SMALL), TILE - font(SMALL).getlength(when))) + when
        colour = WHITE if index == 1 else MUTED
        ImageDraw.Draw(block).text((left + TILE / 2, block.height - 8), line.strip(), colour, font(SMALL), "ms")
    return block


def _text(text: str, size: int, colour: Rgb = WHITE, bold: bool = False, width: int = INNER) -> Image.Image:
    lines, step = wrapped(text, font(size, bold), width, MOST_LINES), round(size * LINE_SPACING)
    block = Image.new("RGB", (width, step * len(lines)), NIGHT)
    for index, line in enumerate(lines):
        overhang = max(-font(size, bold).getbbox(line)[0], 0)  # The hook of a J reaches left of its place.
        ImageDraw.Draw(block).text((overhang, index * step + size), line, colour, font(size, bold), "ls")
    return block


def _space(height: int) -> Image.Image:
    return Image.new("RGB", (INNER, height), NIGHT)


def _rule() -> Image.Image:
    block = _space(58)
    block.paste(LINE, (0, 28, INNER, 30))
    return block
