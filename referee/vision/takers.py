"""Names the player behind a grab, and says how sure that is."""

import math
from collections.abc import Iterator

from referee.rules import Doubt, Figure, Grab

from .geometry import as_json, mean
from .grabs import Finding
from .hands import Track, tracks
from .scene import Scene
from .seats import bearing
from .visits import CLOSING_S, NEAR_MM, Visit

#: The log odds, on the suspects' scale, that a hand which was never seen took the figure, and how fast they grow
#: while the place is hidden for longer than a grab takes.
UNSEEN_HAND, UNSEEN_PER_S, GRAB_S = -5.0, 3.0, 0.6
#: The log odds that whoever puts a figure back also took it.
BROUGHT_BACK = 2.5
#: An arm is plainly a player's from this probability up.
PLAINLY_SEATED = 0.9
#: The log odds against a hand that arrives this long after another, and again if it leaves this long after.
SECOND, SECOND_S = 1.4, 0.15
#: One hand cannot take two figures this close together, and two hands seldom do: these are the log odds against.
ONE_HAND_S, BUSY = 0.6, 1.5
#: Two hands at the figure for this long are a tug of war.
TUG_S = 0.6
#: So may be a figure that was under a rival's hand first, and stayed hidden this long.
TUG_HIDDEN_S = 0.8


def name_taker(figure: Figure, place: complex, finding: Finding, scene: Scene) -> Grab:
    """The likeliest grab. If its confidence is below the threshold, its weakest link is its doubt."""
    bringer = finding.bringer and _owner([finding.bringer], scene)[0]
    stops = [suspect.visit for suspect in finding.suspects if suspect.visit.stopped]
    odds: dict[str, float] = {}
    visits: dict[str, list[Visit]] = {}
    for suspect in finding.suspects:
        name = _owner([suspect.visit.track], scene, suspect.visit.arrived)[0]
        log_odds = suspect.log_odds + BROUGHT_BACK * (name == bringer) - SECOND * _lateness(suspect.visit, stops)
        log_odds -= BUSY * _busy(name, suspect.visit.left, scene)
        odds[name] = odds.get(name, 0) + math.exp(log_odds)
        visits.setdefault(name, []).append(suspect.visit)
    player = max(odds, key=lambda name: odds[name])
    taker, *_ = own = visits.pop(player)
    at, uncertainty = taker.moment

    hidden = finding.absence.gone - finding.absence.since
    unseen = math.exp(UNSEEN_HAND + UNSEEN_PER_S * min(max(hidden - GRAB_S, 0), 2))
    # A track can slip from one arm to its neighbour, so the hand must also have come from that seat.
    named, seated = _owner([visit.track for visit in own], scene)
    rivals = [visit for others in visits.values() for visit in others if visit.stopped and len(visit.track.seen) > 2]
    between = " or ".join(odds) if visits else f"{player} or a hidden hand"
    links = {
        f"The {figure} may have been knocked away, not taken.": finding.taken,
        f"{between} may have taken the {figure}.": odds[player] / (sum(odds.values()) + unseen),
        f"The arm that took the {figure} does not point clearly to {player}'s seat.": abs(seated - (named != player)),
        f"Two hands may have held the {figure} at once.": 0.01 if _tugged(taker, rivals, hidden) else 1,
        f"{player} seems to have taken two figures at once.": 0.5 if _busy(player, at, scene) else 1,
    }
    confidence = math.prod(links.values())
    arrivals = {
        _owner([visit.track], scene)[0]: visit.arrived for visit in reversed(finding.visits) if not visit.passing
    }
    evidence = {
        "confidence": round(confidence, 4),
        "place": as_json(scene.table.to_pixels(at)(place)),
        "rivals": {name: round(time, 3) for name, time in arrivals.items() if name != player},
    }
    doubt = min(links, key=lambda link: links[link]) if confidence < scene.threshold else None
    return Grab(round(max(at, 0), 3), player, figure, None, round(uncertainty, 3), doubt, evidence)


def second_thought(grab: Grab, spot: complex, put_down: float, scene: Scene) -> Iterator[Doubt]:
    """Doubt a grab if it was plainly a rival for the figure who put it down again."""
    hands = tracks([look for look in scene.sightings if look.time > put_down - GRAB_S])
    visits = [Visit.of(track, spot, put_down - CLOSING_S, math.inf) for track in hands]
    owners = dict(_owner([visit.track], scene) for visit in visits if visit.nearest < NEAR_MM)
    if len(owners) != 1:
        return
    ((name, seated),) = owners.items()
    if name in grab.evidence["rivals"] and seated > PLAINLY_SEATED:
        yield Doubt(grab.at, f"{grab.player} seemed to take the {grab.figure}, but {name} put it back.")


def _busy(player: str, time: float, scene: Scene) -> bool:
    return any(grab.player == player and abs(grab.at - time) < ONE_HAND_S for grab in scene.grabs)


def _lateness(visit: Visit, stops: list[Visit]) -> float:
    """From 0 for the hand that came first and left first, to 2 for one that plainly did neither."""
    if not stops or visit.nearest == math.inf:
        return 0
    delays = visit.arrived - min(stop.arrived for stop in stops), visit.left - min(stop.left for stop in stops)
    return sum(min(max(delay / SECOND_S, 0), 1) for delay in delays)


def _tugged(taker: Visit, rivals: list[Visit], hidden_s: float) -> bool:
    """A rival who came plainly later, and only lingered, makes no tug of war."""
    return any(
        taker.struggled
        or (rival.arrived < taker.arrived + SECOND_S and taker.seconds_with(rival) > TUG_S)
        or (rival.arrived < taker.arrived + 0.05 and hidden_s > TUG_HIDDEN_S)
        for rival in rivals
    )


def _owner(tracks: list[Track], scene: Scene, since: float = -math.inf) -> tuple[str, float]:
    """Whose hand these tracks show, judged mostly by their sightings since a time."""
    seen = [(time >= since, hand) for track in tracks for time, hand in track.seen.items()]
    weighed = [bearing(hand, scene.table.squash) * hand.score * (1 if recent else 0.1) for recent, hand in seen]
    return scene.seats.owner(mean(weighed), sum(hand.side for _, hand in seen))
