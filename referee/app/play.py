"""Prepare a live game from the user's options: its plan, its camera and the players' voices."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.live.inputs import NoCamera
from referee.live.setup.plan import Plan
from referee.live.setup.profile import Voices, remembered_rules, remembered_table
from referee.media.devices.capture import Source, open_source
from referee.parsing.players import EXAMPLE, parse_players
from referee.pipeline.profile import Profile, read_profile
from referee.record import read_record
from referee.rules import Settings
from referee.vision.detect.locator import FRAME_RATE

from .cameras import DEFAULT_CAMERA
from .judging.video import seats_of

Warn = Callable[[str], None]


def new_plan(players: str | None, profile: Path | None, rules: dict[str, Any], warn: Warn) -> Plan:
    """Plan a new game. What the options leave open is taken from the profile, or else from the last game."""
    named = None if players is None else parse_players(players)
    seated = named and None not in named.values()
    # With seats given, a game depends on nothing but the command line, as it does for `judge`.
    table = read_profile(profile) if profile else Profile() if seated else remembered_table()
    chosen = table.players if named is None else named if seated else {name: table.players.get(name) for name in named}
    if named and None in chosen.values():
        warn(f"Not every player has a seat, so set-up comes first. To skip it, give seats as in {EXAMPLE}.")
    if named is None and not profile:  # Set-up comes first, so the players will see the remembered rules.
        rules = remembered_rules(chosen) | rules
    return Plan(Settings(tuple(chosen), **rules), seats_of(chosen), table.paints)


def resumed_plan(path: Path, players: str | None, profile: Path | None, rules: dict[str, Any], warn: Warn) -> Plan:
    """Plan to resume the game in a record. The options may change its seats, but not its players or rules."""
    saved, table = read_record(path), read_profile(profile) if profile else Profile()
    for warning in saved.warnings:
        warn(warning)
    settings, named = saved.settings, table.players if players is None else parse_players(players)
    remedy = "To start a new game, choose another --record or add --overwrite."
    if named and set(named) != set(settings.players):
        raise InputError(f"{path} holds a game of {', '.join(settings.players)}, not of these players. {remedy}")
    if replace(settings, **rules) != settings:
        raise InputError(f"{path} holds a game with other rules. Leave them out to carry it on. {remedy}")
    plan = Plan(settings, {**saved.seats, **seats_of(named)}, table.paints)
    if not plan.seated:
        raise InputError(f"{path} does not say where its players sit. Give --players, as in {EXAMPLE}.")
    return plan


def open_camera(camera: str | None, skips_setup: bool, warn: Warn) -> Source:
    """Open the camera. If the default one is missing and set-up comes first, only warn: the page offers others."""
    try:
        return open_source(camera or DEFAULT_CAMERA, FRAME_RATE)
    except InputError as error:
        if camera is not None or skips_setup:
            raise
        warn(f"{error} The page offers other sources too.")
        return NoCamera(DEFAULT_CAMERA)


def load_voices(files: dict[str, Path], profile: Path | None, players: tuple[str, ...], remembered: bool) -> Voices:
    """Load the profile's voices, or else the `remembered` ones. Samples in `files` override them, and are not saved."""
    table = read_profile(profile) if profile else remembered_table() if remembered else Profile()
    table = replace(table, players=dict.fromkeys(players or files)).with_voices(files)
    return Voices(table.voices, profile, table.learnt)
