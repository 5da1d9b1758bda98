"""Names the player behind a grab, and says how sure that is."""

import math

from referee.rules import Figure, Grab

from .geometry import as_json, mean
from .grabs import Finding, struggled, together
from .hands import Track
from .scene import Scene
from .seats import bearing

#: The log odds, on the suspects' scale, that a hand which was never seen took the figure, and how fast they grow
#: while the place is hidden for longer than a grab takes.
UNSEEN_HAND, UNSEEN_PER_S, GRAB_S = -5.0, 3.0, 0.6
#: The log odds that whoever puts a figure back also took it, and against a hand that arrives after another.
BROUGHT_BACK, LATE_PER_S = 3.5, 10.0
#: One hand cannot take two figures this close together, and two hands seldom do.
ONE_HAND_S = 0.6
#: Two hands at the figure for this long are a tug of war.
TUG_S = 0.6
#: So may be a figure that was under a rival's hand first, and stayed hidden this long.
TUG_HIDDEN_S = 0.8


def name_taker(figure: Figure, place: complex, finding: Finding, scene: Scene) -> Grab:
    """The likeliest grab. If its confidence is below the threshold, its weakest link is its doubt."""
    bringer = finding.bringer and _owner([finding.bringer], scene)[0]
    owners = [(suspect, _owner([suspect.track], scene, since=suspect.arrived)[0]) for suspect in finding.suspects]
    first = min(
        (suspect.arrived for suspect, _ in owners if suspect.stopped),
        default=math.inf,
    )
    odds: dict[str, float] = {}
    for suspect, name in owners:
        log_odds = (
            suspect.log_odds
            + BROUGHT_BACK * (name == bringer)
            - LATE_PER_S * min(max(suspect.arrived - first, 0), 0.15)
        )
        odds[name] = max(odds.get(name, 0), math.exp(log_odds))
    player = max(odds, key=lambda name: odds[name])
    own = [suspect for suspect, name in owners if name == player]
    taker = own[0]
    # A track can slip from one arm to its neighbour, so the hand must also have come from that seat.
    named, seated = _owner([suspect.track for suspect in own], scene)
    seated = seated if named == player else 1 - seated
    hidden = finding.absence.gone - finding.absence.since
    unseen = UNSEEN_HAND + UNSEEN_PER_S * min(max(hidden - GRAB_S, 0), 2)
    rivals = [suspect for suspect, name in owners if name != player and suspect.stopped]
    tug = struggled(taker, place) or any(
        together(taker, rival, place) > TUG_S or (rival.arrived < taker.arrived + 0.05 and hidden > TUG_HIDDEN_S)
        for rival in rivals
    )
    between = " or ".join(odds) if len(odds) > 1 else f"{player} or a hidden hand"
    twice = abs(taker.moment[0] - scene.last_grabs.get(player, -math.inf)) < ONE_HAND_S
    links = {
        f"{player} seems to have taken two figures at once.": 0.5 if twice else 1,
        f"The {figure} may have been knocked away, not taken.": finding.taken,
        f"{between} may have taken the {figure}.": odds[player] / (sum(odds.values()) + math.exp(unseen)),
        f"The arm that took the {figure} does not point clearly to {player}'s seat.": seated,
        f"Two hands may have held the {figure} at once.": 0.01 if tug else 1,
    }
    confidence, (at, uncertainty) = math.prod(links.values()), taker.moment
    arrivals = {_owner([track], scene)[0]: time for track, time in reversed(finding.visitors.items())}
    evidence = {
        "confidence": round(confidence, 4),
        "place": as_json(scene.table.to_pixels(at)(place)),
        "rivals": {name: round(time, 3) for name, time in arrivals.items() if name != player},
    }
    doubt = min(links, key=lambda link: links[link]) if confidence < scene.threshold else None
    return Grab(round(max(at, 0), 3), player, figure, None, round(uncertainty, 3), doubt, evidence)


def _owner(tracks: list[Track], scene: Scene, since: float = -math.inf) -> tuple[str, float]:
    """Whose hand these tracks show, judged mostly by their sightings since a time."""
    seen = [(time >= since, hand) for track in tracks for time, hand in track.seen.items()]
    weighed = [bearing(hand, scene.table.squash) * hand.score * (1 if recent else 0.1) for recent, hand in seen]
    return scene.seats.owner(mean(weighed))
