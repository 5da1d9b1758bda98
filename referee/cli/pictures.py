"""Commands that look at a picture."""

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
from referee.storage.outputs import check_output, write_output

from .options import AsJson, Overwrite, Players, ProfileFile, Voices, voice_files
from .output import console, print_json

if TYPE_CHECKING:
    from referee.pipeline.profile import Profile
    from referee.vision.setup import Setup

_POINT = re.compile(r"\s*(\w+)\s*[=@:]\s*(\d+(?:\.\d+)?)\s*[,x ]\s*(\d+(?:\.\d+)?)\s*")


def card(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="JPEG, PNG, WebP or HEIC pictures.")],
    as_json: AsJson = False,
) -> None:
    """Read the most prominent card in each picture, and say which figure it asks for."""
    from referee.app.pictures import card_report
    from referee.media import read_picture
    from referee.vision.detect.card_search import prominent_card

    entries = []
    for image in images:
        reading = prominent_card(read_picture(image))
        said = "no card of a known deck"
        if reading:
            doubt = "" if reading.sure else f" Only {reading.confidence:.0%} sure: check it."
            said = f"{reading.card}. Answer: {reading.card.answer} ({reading.card.reason}).{doubt}"
        entries.append({"file": image} | card_report(reading))
        if not as_json:
            console().print(f"{image}: {said}", soft_wrap=True)
    if as_json:
        print_json(entries)


def calibrate(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="IMAGE|VIDEO",
            help="The table, as the camera sees it. Leave it out to change only voices.",
            readable=False,
        ),
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Draw what is seen, with the seats' clock and a ruler.")
    ] = None,
    point: Annotated[
        list[str] | None, typer.Option(metavar="FIGURE=X,Y", help="Say where a missed figure stands, in pixels.")
    ] = None,
    click: Annotated[bool, typer.Option("--click", help="Open a window, and click on each missed figure.")] = False,
    players: Players = None,
    profile: ProfileFile = None,
    voice: Voices = None,
    forget_voice: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Delete that player's voice from the profile.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the seats, the voices and this box's figures as a table profile."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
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
    known = read_profile(profile) if profile else Profile()
    known = known if players is None else replace(known, players=parse_players(players))
    files, points = voice_files(voice), dict(map(_point, point or []))
    known = reduce(Profile.without_voice, forget_voice or [], known).with_voices(files)
    alike: list[str] = [*likeness_warnings(known.players_voices)]
    for path in filter(None, (draw, save)):
        for given in (source, *files.values()):
            check_output(path, overwrite or path == save == profile, given)
    if source is None:
        if save:
            write_profile(save, known, voices=True)
        _print_voices(known, alike, as_json)
        return
    setup, frame_rate = clearest_setup(source, known.paints)
    setup = setup.with_points(points)
    setup = _clicked(setup) if click else setup
    warnings: list[str] = [*setup.advice(frame_rate), *alike]
    if draw:
        write_output(
            draw,
            cv2.imencode(".jpg" if draw.suffix.lower() in (".jpg", ".jpeg") else ".png", draw_setup(setup))[
                1
            ].tobytes(),
        )
    if save:
        write_profile(save, replace(known, paints=known.paints | setup.paints()), voices=True)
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


def _print_voices(profile: "Profile", warnings: list[str], as_json: bool) -> None:
    if as_json:
        print_json({"voices": profile.voiced, "warnings": warnings})
        return
    console().print(f"Voices: {', '.join(profile.voiced) or 'none'}", style="bold")
    for warning in warnings:
        console().print(warning, style="yellow")


def _point(text: str) -> tuple[Figure, complex]:
    if not (match := _POINT.fullmatch(text)):
        raise InputError(f"{text!r} does not point at a figure. Write it as in --point mouse=612,274.")
    return fields.figure(match[1]), complex(float(match[2]), float(match[3]))


def _clicked(setup: "Setup") -> "Setup":
    import cv2

    from referee.replay.setup_picture import draw_setup, zoom_of

    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("There is no screen for --click. Use --draw to see the picture, then --point mouse=612,274.")
    clicks: list[complex] = []

    def note(event: int, x: int, y: int, *_: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            clicks.append(complex(x, y) / zoom_of(setup))

    for figure in [figure for figure in Figure if figure not in setup.found.figures]:
        title = f"Click on the {figure}, or press a key if it is not there"
        cv2.namedWindow(title, cv2.WINDOW_NORMAL | cv2.WINDOW_GUI_NORMAL)
        cv2.imshow(title, picture := draw_setup(setup))
        cv2.resizeWindow(title, 700 * picture.shape[1] // picture.shape[0], 700)
        cv2.setMouseCallback(title, note)
        while not clicks and cv2.waitKey(50) < 0 and cv2.getWindowProperty(title, cv2.WND_PROP_VISIBLE):
            pass
        cv2.destroyAllWindows()
        setup = setup.with_points({figure: clicks.pop()} if clicks else {})
    return setup
