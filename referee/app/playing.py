"""From what a person asks for to the plan of a live game, and to the players' voices."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.live.no_camera import NoCamera
from referee.live.plan import Plan
from referee.live.remembered import remembered_rules, remembered_table
from referee.live.voices import Voices
from referee.media.devices.capture import Source, open_source
from referee.parsing.players import EXAMPLE, parse_players
from referee.pipeline.profile import Profile, read_profile
from referee.record import read_record
from referee.rules import Settings
from referee.vision.detect.detector import FRAME_RATE

FIRST_CAMERA = "0"

Warn = Callable[[str], None]


def new_plan(players: str | None, profile: Path | None, rules: dict[str, Any], warn: Warn) -> Plan:
    named = None if players is None else parse_players(players)
    seated = named and None not in named.values()
    # With seats given, a game depends on nothing but the command line, as it does for `judge`.
    table = read_profile(profile) if profile else Profile() if seated else remembered_table()
    chosen = table.players if named is None else named if seated else {name: table.players.get(name) for name in named}
    seats = {name: hour for name, hour in chosen.items() if hour is not None}
    if named and len(seats) < len(named):
        warn(f"Not every player has a seat, so set-up comes first. To skip it, give seats as in {EXAMPLE}.")
    if named is None and not profile:  # Then set-up comes first, and shows them.
        rules = remembered_rules(chosen) | rules
    return Plan(Settings(tuple(chosen), **rules), seats, table.paints)


def resumed_plan(path: Path, players: str | None, profile: Path | None, rules: dict[str, Any], warn: Warn) -> Plan:
    saved, table = read_record(path), read_profile(profile) if profile else Profile()
    for warning in saved.warnings:
        warn(warning)
    settings, named = saved.settings, table.players if players is None else parse_players(players)
    remedy = "To start a new game, choose another --record or add --overwrite."
    if named and set(named) != set(settings.players):
        raise InputError(f"{path} holds a game of {', '.join(settings.players)}, not of these players. {remedy}")
    if replace(settings, **rules) != settings:
        raise InputError(f"{path} holds a game with other rules. Leave them out to carry it on. {remedy}")
    plan = Plan(settings, {**saved.seats, **{n: hour for n, hour in named.items() if hour is not None}}, table.paints)
    if not plan.seated:
        raise InputError(f"{path} does not say where its players sit. Give --players, as in {EXAMPLE}.")
    return plan


def first_source(camera: str | None, at_once: bool, warn: Warn) -> Source:
    """If no camera was named and set-up comes first, the lack of one is no error: the page offers others."""
    try:
        return open_source(camera or FIRST_CAMERA, FRAME_RATE)
    except InputError as error:
        if camera is not None or at_once:
            raise
        warn(f"{error} The page offers other sources too.")
        return NoCamera(FIRST_CAMERA)


def table_voices(files: dict[str, Path], profile: Path | None, players: tuple[str, ...], remembered: bool) -> Voices:
    """The voices in the files, before those in the profile, or else the `remembered` ones. No file's is saved."""
    table = read_profile(profile) if profile else remembered_table() if remembered else Profile()
    table = replace(table, players=dict.fromkeys(players or files)).with_voices(files)
    return Voices(table.voices, profile, table.learnt)
