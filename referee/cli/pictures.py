"""The commands that read a card or check a set-up in a picture."""

import os
import re
import sys
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import InputError
from referee.parsing.players import parse_players
from referee.record import fields
from referee.rules import Figure
from referee.storage import check_output, write_output

from . import options
from .output import console, print_json, print_line

if TYPE_CHECKING:
    from referee.vision.setup import Setup

POINT = re.compile(r"\s*(\w+)\s*[=@:]\s*(\d+(?:\.\d+)?)\s*[,x ]\s*(\d+(?:\.\d+)?)\s*")


def card(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="JPEG, PNG, WebP or HEIC pictures.")],
    as_json: options.AsJson = False,
) -> None:
    """Read the most prominent card in each picture, and say which figure it asks for."""
    from referee.app.pictures import card_report
    from referee.media import read_picture
    from referee.vision.detect.card_search import prominent_card

    entries = []
    for image in images:
        reading = prominent_card(read_picture(image))
        description = "no card of a known deck"
        if reading:
            doubt = "" if reading.sure else f" Only {reading.confidence:.0%} sure: check it."
            description = f"{reading.card}. Answer: {reading.card.answer} ({reading.card.reason}).{doubt}"
        entries.append({"file": image} | card_report(reading))
        if not as_json:
            print_line(f"{image}: {description}")
    if as_json:
        print_json(entries)


def calibrate(
    source: Annotated[
        Path | None, options.file_argument("IMAGE|VIDEO", "The camera's view. Leave it out to change only voices.")
    ] = None,
    draw: Annotated[
        Path | None, options.file_option("Draw the figures and seat positions.", metavar="FILE.png")
    ] = None,
    point: Annotated[
        list[str] | None, typer.Option(metavar="FIGURE=X,Y", help="Say where a missed figure stands, in pixels.")
    ] = None,
    click: Annotated[bool, typer.Option("--click", help="Open a window, and click on each missed figure.")] = False,
    players: options.Players = None,
    profile: options.ProfileFile = None,
    voice: options.Voices = None,
    forget_voice: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Delete that player's voice from the profile.")
    ] = None,
    save: Annotated[Path | None, options.file_option("Save the seats, voices and figures as a table profile.")] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
) -> None:
    """Check a set-up: find the figures, and say what to change."""
    import cv2

    from referee.app.pictures import clearest_setup, setup_report
    from referee.pipeline.profile import Profile, read_profile, write_profile
    from referee.replay.setup_picture import draw_setup
    from referee.voice import likeness_warnings

    if source is None and (not (voice or forget_voice) or draw or point or click):
        raise InputError("There is no picture to check. Give a photo or a video of the table.")
    if forget_voice and not (profile and save):
        raise InputError("Say which profile is to forget the voice, as in --profile table.json --save table.json.")
    table = read_profile(profile) if profile else Profile()
    table = table if players is None else replace(table, players=parse_players(players))
    files, points = options.voice_files(voice), dict(map(_parse_point, point or []))
    table = reduce(Profile.without_voice, forget_voice or [], table).with_voices(files)
    similar_voices: list[str] = [*likeness_warnings(table.players_voices)]
    for path in filter(None, (draw, save)):
        for given in (source, *files.values()):
            check_output(path, overwrite or path == save == profile, given)
    if source is None:
        if save:
            write_profile(save, table, voices=True)
        if as_json:
            print_json({"voices": table.voiced, "warnings": similar_voices})
        else:
            print_line(f"Voices: {', '.join(table.voiced) or 'none'}", "bold")
            for warning in similar_voices:
                print_line(warning, "yellow")
        return
    setup, frame_rate = clearest_setup(source, table.paints)
    setup = setup.with_points(points)
    setup = _click_missing_figures(setup) if click else setup
    warnings: list[str] = [*setup.advice(frame_rate), *similar_voices]
    if draw:
        _, encoded = cv2.imencode(".jpg" if draw.suffix.lower() in (".jpg", ".jpeg") else ".png", draw_setup(setup))
        write_output(draw, encoded.tobytes())
    if save:
        write_profile(save, replace(table, paints=table.paints | setup.paints()), voices=True)
    found = setup_report(setup, warnings)
    if as_json:
        print_json(found)
        return
    out = console()
    for figure, place in found["figures"].items():
        out.print(f"{figure:<7} at {place['x']},{place['y']}", style="green")
    for line in warnings or ["The table is ready."]:
        out.print(line, style="yellow" if warnings else "bold")
    if len(found["figures"]) < len(Figure):
        out.print("If a missed figure is there, point at it with --click or --point, and keep that with --save.")


def _parse_point(text: str) -> tuple[Figure, complex]:
    if not (match := POINT.fullmatch(text)):
        raise InputError(f"{text!r} does not point at a figure. Write it as in --point mouse=612,274.")
    return fields.figure(match[1]), complex(float(match[2]), float(match[3]))


def _click_missing_figures(setup: "Setup") -> "Setup":
    """Show the picture in a window, and let the user click on each figure that was not found."""
    import cv2

    from referee.replay.setup_picture import draw_setup, zoom_of

    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("There is no screen for --click. Use --draw to see the picture, then --point mouse=612,274.")
    clicks: list[complex] = []

    def on_mouse(event: int, x: int, y: int, *_: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            clicks.append(complex(x, y) / zoom_of(setup))

    for figure in [figure for figure in Figure if figure not in setup.layout.figures]:
        title = f"Click on the {figure}, or press a key if it is not there"
        cv2.namedWindow(title, cv2.WINDOW_NORMAL | cv2.WINDOW_GUI_NORMAL)
        cv2.imshow(title, picture := draw_setup(setup))
        cv2.resizeWindow(title, 700 * picture.shape[1] // picture.shape[0], 700)
        cv2.setMouseCallback(title, on_mouse)
        while not clicks and cv2.waitKey(50) < 0 and cv2.getWindowProperty(title, cv2.WND_PROP_VISIBLE):
            pass
        cv2.destroyAllWindows()
        setup = setup.with_points({figure: clicks.pop()} if clicks else {})
    return setup
