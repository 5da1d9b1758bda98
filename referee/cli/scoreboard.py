"""The terminal's scoreboard for a live game. It prints the changes in the same state that the page shows."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from typing import Any

from .output import console, format_scores, format_winners

State = dict[str, Any]
MEANWHILE = "If a round was played meanwhile, add it on the page."
PHASES = {"paused": "Paused.", "play": "Play on."}
STYLES = {"verdict": "bold", "ask": "yellow", "note": None}


class Scoreboard:
    """Prints on standard output, or on standard error if the output is JSON."""

    def __init__(self, as_json: bool) -> None:
        self._console = console()
        self._console.file = sys.stderr if as_json else sys.stdout
        self._state: State = {}

    def print(self, kind: str, line: str) -> None:
        with suppress(OSError):  # The game goes on without a terminal.
            self._console.print(line, style=STYLES[kind], soft_wrap=True)

    def update(self, state: State) -> None:
        for kind, line in describe_changes(self._state, state):
            self.print(kind, line)
        self._state = state


def describe_changes(before: State, now: State) -> Iterator[tuple[str, str]]:
    """Yield lines that describe what changed, each with its kind: "verdict", "ask" or "note"."""
    for kind, text in now["problems"].items():
        if kind not in before.get("problems", {}):
            prefix = "The table profile could not be read, and is set aside as " if kind == "set_aside" else ""
            yield "ask", prefix + text
    if "camera" in before.get("problems", {}) and "camera" not in now["problems"] and not now["stopped"]:
        yield "note", f"The camera is back. {MEANWHILE}"
    if now["phase"] == "setup":
        if before.get("phase") != "setup":
            yield "note", "Seat the players on the page, or start again with --players."
        return
    game = now["game"]
    if now["record"] != before.get("record"):
        yield "note", f"The game is recorded in {now['record']}"
        yield "note", f"Carrying on. {_standings(game)}" if game["rounds"] else f"{game['next_flipper']} flips first."
        if game["rounds"]:
            yield "note", MEANWHILE
        before = now | {"phase": "play"}
    yield from _describe_rounds(before["game"], game)
    for question in now["questions"]:
        if question["carrier"] and question not in before["questions"]:
            yield "ask", f"{question['carrier']} took a card that was called for somebody else. Check it on the page."
    early, early_before = ((state["timed"] or {}).get("early", []) for state in (now, before))
    yield from (("ask", f"{name} did not wait. The others play on.") for name in early if name not in early_before)
    yield from (("ask", f"Put the {figure} back.") for figure in now["missing"] if figure not in before["missing"])
    if now["phase"] != before["phase"]:
        yield ("verdict", _result(game)) if now["phase"] == "end" else ("note", PHASES[now["phase"]])


def _describe_rounds(before: State, game: State) -> Iterator[tuple[str, str]]:
    ruling = itemgetter("card", "winner", "faults", "status")
    known = {played["revealed_at"]: ruling(played) for played in before["rounds"]}
    changed = [played for played in game["rounds"] if known.get(played["revealed_at"]) != ruling(played)]
    for played in changed:
        card = ", ".join(f"{item['colour']} {item['shape']}" for item in played["card"] or [])
        asked = f"{card}: the {played['answer']}" if card else "card unread"
        again = ", revised" if played["revealed_at"] in known else ""
        timed = f" {played['reaction']:.2f} s." if played["reaction"] and not game["players"][1:] else ""
        yield "verdict", f"Round {played['number']}{again}, {asked}. {played['reason']}{timed}"
        if played["doubts"]:
            yield "ask", f"  For review: {' '.join(played['doubts'])}"
    if voided := len(game["voided"]) > len(before["voided"]):
        yield "verdict", "A round is void."
    if changed or voided:
        yield "note", f"  {_standings(game)}"


def _standings(game: State) -> str:
    next_round = "" if game["over"] else f" {game['pile']} left. {game['next_flipper']} flips."
    return f"{format_scores(game['scores'])}.{next_round}"


def _result(game: State) -> str:
    provisional = " (provisional)" if game["statistics"]["for_review"] else ""
    if not game["over"]:
        return f"Standings{provisional}: {format_scores(game['scores'])}."
    return f"Final scores{provisional}: {format_scores(game['scores'])}. {format_winners(game['leaders'])}"
