"""Names the player behind a grab, and says how sure that is."""

import math

from referee.rules import Figure, Grab

from .geometry import as_json, mean
from .grabs import Finding, Suspect
from .scene import Scene
from .seats import bearing

#: The log odds, on the suspects' scale, that a hand which was never seen took the figure.
UNSEEN_HAND = -5.0


def name_taker(figure: Figure, place: complex, finding: Finding, scene: Scene) -> Grab:
    """The likeliest grab. If its confidence is below the threshold, its weakest link is its doubt."""
    owners = [(suspect, *_owner(suspect, scene)) for suspect in finding.suspects]
    taker, player, seated = owners[0]
    odds = dict.fromkeys((name for _, name, _ in owners), 0.0)
    for suspect, name, _ in owners:
        odds[name] += math.exp(suspect.log_odds)
    rivals = {name: suspect for suspect, name, _ in reversed(owners) if name != player}
    between = " or ".join(odds) if rivals else f"{player} or a hidden hand"
    links = {
        f"The {figure} may have been knocked away, not taken.": finding.taken,
        f"{between} may have taken the {figure}.": odds[player] / (sum(odds.values()) + math.exp(UNSEEN_HAND)),
        f"The arm that took the {figure} does not point clearly to {player}'s seat.": seated,
        f"Two hands held the {figure} at once.": 0.01 if finding.tug and rivals else 1,
    }
    confidence, (at, uncertainty) = math.prod(links.values()), taker.moment
    evidence = {
        "confidence": round(confidence, 4),
        "place": as_json(scene.table.to_pixels(at)(place)),
        "rivals": {name: round(rival.arrived, 3) for name, rival in rivals.items() if rival.nearest < math.inf},
    }
    doubt = min(links, key=lambda link: links[link]) if confidence < scene.threshold else None
    return Grab(round(max(at, 0), 3), player, figure, None, round(uncertainty, 3), doubt, evidence)


def _owner(suspect: Suspect, scene: Scene) -> tuple[str, float]:
    hands = suspect.track.seen.values()
    return scene.seats.owner(mean([bearing(hand, scene.table.squash) * hand.score for hand in hands]))
