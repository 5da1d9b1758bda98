"""The plain view of a game: a few lines whenever something is new. It shows the very state that the page does."""

from collections.abc import Iterator
from typing import Any

State = dict[str, Any]
MEANWHILE = "If a round was played meanwhile, add it on the page."


def news(before: State, now: State) -> Iterator[tuple[str, str]]:
    """The lines that tell what changed, each with its kind: "verdict", "ask" or "note"."""
    for kind, text in now["troubles"].items():
        if kind not in before.get("troubles", {}):
            yield (
                "ask",
                f"The table profile could not be read, and is set aside as {text}" if kind == "set_aside" else text,
            )
    if "camera" in before.get("troubles", {}) and "camera" not in now["troubles"] and not now["stopped"]:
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
    yield from _rounds(before["game"], game)
    for question in now["questions"]:
        if question["carrier"] and question not in before["questions"]:
            yield "ask", f"{question['carrier']} took a card that was called for somebody else. Check it on the page."
    early, told = ((state["timed"] or {}).get("early", []) for state in (now, before))
    yield from (("ask", f"{name} did not wait. The others play on.") for name in early if name not in told)
    yield from (("ask", f"Put the {figure} back.") for figure in now["missing"] if figure not in before["missing"])
    if now["phase"] != before["phase"]:
        yield ("verdict", _result(game)) if now["phase"] == "end" else ("note", _PHASES[now["phase"]])


_PHASES = {"paused": "Paused.", "play": "Play on."}


def _rounds(before: State, game: State) -> Iterator[tuple[str, str]]:
    def ruling(played: State) -> tuple[Any, ...]:
        return played["card"], played["winner"], played["faults"], played["status"]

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


def _scores(game: State) -> str:
    return ", ".join(f"{name} {cards}" for name, cards in sorted(game["scores"].items(), key=lambda score: -score[1]))


def _standings(game: State) -> str:
    return f"{_scores(game)}." + ("" if game["over"] else f" {game['pile']} left. {game['next_flipper']} flips.")


def _result(game: State) -> str:
    provisional = " (provisional)" if game["statistics"]["for_review"] else ""
    if not game["over"]:
        return f"Standings{provisional}: {_scores(game)}."
    leaders = f"{' and '.join(game['leaders'])} {'wins' if len(game['leaders']) == 1 else 'share the win'}"
    return f"Final scores{provisional}: {_scores(game)}. {leaders}."
