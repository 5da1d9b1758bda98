"""Names the player behind a grab, and says how sure that is."""

import math

from referee.rules import Figure, Grab

from .geometry import as_json, mean
from .grabs import IN_HAND_MM, Finding, together
from .hands import Track
from .scene import Scene
from .seats import bearing

#: The log odds, on the suspects' scale, that a hand which was never seen took the figure, and how fast they grow
#: while the place is hidden for longer than a grab takes.
UNSEEN_HAND, UNSEEN_PER_S, GRAB_S = -5.0, 3.0, 0.6
#: The log odds that whoever puts a figure back also took it, and against a hand that arrives after another.
BROUGHT_BACK, LATE_PER_S = 4.5, 10.0
#: Two hands at the figure for this long are a tug of war.
TUG_S = 0.45


def name_taker(figure: Figure, place: complex, finding: Finding, scene: Scene) -> Grab:
    """The likeliest grab. If its confidence is below the threshold, its weakest link is its doubt."""
    bringer = finding.bringer and _owner(finding.bringer, scene)[0]
    owners = [(suspect, *_owner(suspect.track, scene)) for suspect in finding.suspects]
    first = min(
        (suspect.arrived for suspect, _, _ in owners if suspect.nearest < IN_HAND_MM and not suspect.passing),
        default=math.inf,
    )
    odds: dict[str, float] = {}
    for suspect, name, _ in owners:
        log_odds = (
            suspect.log_odds
            + BROUGHT_BACK * (name == bringer)
            - LATE_PER_S * min(max(suspect.arrived - first, 0), 0.15)
        )
        odds[name] = max(odds.get(name, 0), math.exp(log_odds))
    player = max(odds, key=lambda name: odds[name])
    taker, _, seated = next(owner for owner in owners if owner[1] == player)
    unseen = UNSEEN_HAND + UNSEEN_PER_S * min(max(finding.absence.gone - finding.absence.since - GRAB_S, 0), 2)
    tug = any(name != player and together(taker, suspect, place) > TUG_S for suspect, name, _ in owners)
    between = " or ".join(odds) if len(odds) > 1 else f"{player} or a hidden hand"
    links = {
        f"The {figure} may have been knocked away, not taken.": finding.taken,
        f"{between} may have taken the {figure}.": odds[player] / (sum(odds.values()) + math.exp(unseen)),
        f"The arm that took the {figure} does not point clearly to {player}'s seat.": seated,
        f"Two hands held the {figure} at once.": 0.01 if tug else 1,
    }
    confidence, (at, uncertainty) = math.prod(links.values()), taker.moment
    arrivals = {_owner(track, scene)[0]: time for track, time in reversed(finding.visitors.items())}
    evidence = {
        "confidence": round(confidence, 4),
        "place": as_json(scene.table.to_pixels(at)(place)),
        "rivals": {name: round(time, 3) for name, time in arrivals.items() if name != player},
    }
    doubt = min(links, key=lambda link: links[link]) if confidence < scene.threshold else None
    return Grab(round(max(at, 0), 3), player, figure, None, round(uncertainty, 3), doubt, evidence)


def _owner(track: Track, scene: Scene) -> tuple[str, float]:
    hands = track.seen.values()
    return scene.seats.owner(mean([bearing(hand, scene.table.squash) * hand.score for hand in hands]))
