"""The rival readings of one disturbance: nobody took the figure, two hands fought for it, or a player took it."""

from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np

from referee.rules import Figure
from referee.vision.detect.observation import CLEAR, FAINT
from referee.vision.detect.runtime import sigmoid
from referee.vision.fitted import Array, Weights, layer, softmax, weights
from referee.vision.track.figures import VEILED

from .clues import NEAR_MM
from .signals import NAMES, OF_NEAREST, OF_PLAYER, Signals

#: The network's steps. A number compares each look with those so far before and after it; 0 compares the players.
STEPS = (1, 2, 0, 4, 0, 1)
#: Looks are padded by this many, so that no step reaches round the end.
PADDING = max(STEPS)
#: Evidence that is summed over the looks is counted in this many of them.
SUMMED_LOOKS = 20
#: The unit of the network's offsets from a look to the grab, and of their spreads.
STEP_S = 0.1
#: No grab is timed better than this.
SURE_S = 0.015
#: A grab is this likely to be earlier than its margin allows, and as likely later. The rules add up two margins.
TAIL = 0.1
#: The middle of each fifth of a normal distribution, in standard deviations.
NORMAL_FIFTHS = np.array([-1.28, -0.52, 0, 0.52, 1.28])
#: In this share of the simulator's tugs of war, the hand that gripped first also carries the figure off.
FIRST_KEEPS = 0.6
#: A hand within this of a figure's place has reached it.
REACHED_MM = 75
#: A hand within this of its nearest approach has arrived.
ARRIVED_MM = 20
#: A hand that stays there this long is hanging over the figure, or holding it down.
HANGING_S = 0.3
#: One that stays longer than this has lifted it straight up, as the network says.
LONGEST_HANGING_S = 1.0
#: A hand takes about this long to be seen to leave.
LEAVING_S = 0.1
#: A figure that is taken travels with its taker from the first to the last of these times after the grab.
CARRIED_S = (0.15, 1.2)
#: It has gone away from them if its shape's and its colour's signs of going their way each add up to less than this.
ADRIFT = -1.0
#: It has not been seen in their hand if the signs of that add up to less than this.
EMPTY_HANDED = 1.5
#: The network overlooks both. In rendered games, this share of such wrong figures had not been taken by that player.
KNOCKED = 0.45
#: A rival reaches for the figure within this time of the grab.
RACE_S = 0.6


@dataclass(frozen=True)
class Take:
    """The player at a seat took the figure at `at`, give or take `uncertainty`."""

    figure: Figure
    seat: int
    at: float
    uncertainty: float
    chance: float

    def after(self, time: float) -> "Take":
        """The take, if it is known to have been no earlier than that."""
        if self.at - self.uncertainty >= time:
            return self
        latest = max(self.at + self.uncertainty, time)
        return replace(self, at=(time + latest) / 2, uncertainty=(latest - time) / 2)


@dataclass(frozen=True)
class Readings:
    """The probabilities of `untaken`, `tugged` and the `takes`, which come likeliest first, add up to 1."""

    figure: Figure
    untaken: float
    tugged: float
    takes: tuple[Take, ...]
    tidying: float
    """The probability that whoever moved the figure was tidying up, not answering."""
    arrivals: dict[int, float]
    """When each seat's hand reached the place, if that was about the time of the likeliest take."""


def network(xp: ModuleType, weights: Weights, values: Array, real: Array) -> tuple[Array, Array, Array]:
    """A small temporal network that treats all players alike. `xp` is NumPy or PyTorch.

    `values` is (batch, seats, looks, NAMES), and `real` (batch, seats, looks, 1) is 0 where that is padding. Returns:
    - (members, batch, seats, looks, 4): the logit that a player's take was at that look, the offset and log spread of
      its time, and the logit that they hold the figure then;
    - (members, batch, seats): the logit that each is the taker;
    - (members, batch, 3): the logits of untaken and tugged, against taken, and of tidying.
    """

    def apply(name: str, *parts: Array) -> Array:
        inputs = xp.concatenate(parts, -1) if len(parts) > 1 else parts[0]
        outputs = layer(weights, name, inputs.reshape(len(inputs), -1, inputs.shape[-1]))
        return outputs.reshape(-1, *inputs.shape[1:-1], outputs.shape[-1])

    def summed(state: Array) -> tuple[Array, Array]:
        return xp.amax(state, axis=3), state.sum(3) / SUMMED_LOOKS

    # A hand counts for a player only as far as it is theirs.
    theirs, offset = values[..., :2].sum(-1)[..., None].clip(0, 1), values[..., 2:4]
    distance = (offset**2).sum(-1)[..., None] ** 0.5
    nearness = [theirs * xp.exp(-((distance / reach) ** power)) for reach, power in ((0.5, 1), (1.7, 2), (4, 1))]
    parts = [theirs, theirs * xp.tanh(offset / 2), *nearness, theirs * values[..., 4 : len(OF_NEAREST)]]
    own = xp.concatenate([*parts, values[..., :2], values[..., len(OF_NEAREST) : len(OF_PLAYER)]], -1)
    state = (apply("own", own[None]) + apply("common", values[None, :, :1, :, len(OF_PLAYER) :])).clip(0) * real
    for index, step in enumerate(STEPS):
        if step:
            change = apply(f"step{index}", xp.roll(state, step, 3), state, xp.roll(state, -step, 3))
        else:
            overall = apply(f"overall{index}", *summed(state))[:, :, :, None]
            change = (
                apply(f"step{index}", state) + apply(f"players{index}", xp.amax(state, axis=2)[:, :, None]) + overall
            )
        state = (state + change.clip(0)) * real
    each = apply("take", state)
    holding = (1 + xp.tanh(each[..., 3:] / 2)) * real
    players = apply("player", *summed(state), *summed(holding)).clip(0) * real[:, :, 0]
    return each, apply("taker", players)[..., 0], apply("whole", apply("pooled", xp.amax(players, axis=2)).clip(0))


def read(figure: Figure, signals: Signals) -> Readings:
    if not signals.seats:
        return Readings(figure, 1, 0, (), 0, {})
    looks, fitted = len(signals.times), weights("grabs")
    values = np.pad(signals.values, ((0, 0), (0, PADDING), (0, 0)))[None]
    real = np.broadcast_to(np.arange(looks + PADDING)[:, None] < looks, (*values.shape[:3], 1)).astype(np.float32)
    each, takers, whole = (output[:, 0] for output in network(np, fitted, values, real))
    logits, offsets, spreads, _ = np.moveaxis(each[:, :, :looks], -1, 0)
    untaken, tugged, taken = softmax(whole * (1, 1, 0)).T
    chances = ((taken + FIRST_KEEPS * tugged)[:, None] * softmax(takers))[..., None] * softmax(logits) / len(logits)
    when, spreads = signals.times + STEP_S * offsets.clip(-4, 4), SURE_S + STEP_S * np.exp(spreads.clip(max=3))
    takes = []
    for row, seat in enumerate(signals.seats):
        shares = chances[:, row].astype(float) + 1e-30
        at, uncertainty = _unhurried(signals, row, *_timed(when[:, row], spreads[:, row], shares))
        at, uncertainty = _unveiled(signals, at, uncertainty)
        knocked = KNOCKED * _is_adrift(signals, row, at) * float(shares.sum())
        untaken = untaken + knocked
        takes.append(Take(figure, seat, at, uncertainty, float(shares.sum()) - knocked))
    takes.sort(key=lambda take: -take.chance)
    tidying, unsettled = float(sigmoid(whole[:, 2]).mean()), (1 - FIRST_KEEPS) * float(tugged.mean())
    return Readings(figure, float(untaken.mean()), unsettled, tuple(takes), tidying, _arrivals(signals, takes[0].at))


def _is_adrift(signals: Signals, row: int, at: float) -> bool:
    """Whether a figure that no card asks for goes away from a player, and never shows in their hand."""
    values = signals.values[row, (at + CARRIED_S[0] < signals.times) & (signals.times < at + CARRIED_S[1])]
    sums = dict(zip(NAMES, values.sum(0).tolist(), strict=True))
    towards = max(sums["glimpse_towards"], sums["stain_towards"])
    return not sums["wanted"] and towards < ADRIFT and sums["any_holds"] < EMPTY_HANDED


def _unhurried(signals: Signals, row: int, at: float, uncertainty: float) -> tuple[float, float]:
    """A hand that hangs still over a figure, before that time and after, may have gripped only just before it left."""
    times, distances = signals.times, signals.distances[row]
    there = min(distances[abs(times - at).argmin()], REACHED_MM)
    moved = np.isfinite(distances) & (abs(distances - there) > ARRIVED_MM)
    arrived, left = (
        times[moved & (times < at)].max(initial=times[0]),
        times[moved & (times > at)].min(initial=times[-1]),
    )
    latest = min(left - LEAVING_S, at + LONGEST_HANGING_S)
    if at - arrived < HANGING_S or latest < at + max(uncertainty, HANGING_S):
        return at, uncertainty
    return float(at + latest) / 2, float(latest - at) / 2 + uncertainty


def _unveiled(signals: Signals, at: float, uncertainty: float) -> tuple[float, float]:
    """A figure that went while a head, say, hid its place may have gone at any moment of that time."""
    veiled, cover, here = (signals.values[0, :, NAMES.index(name)] for name in ("veiled", "cover_around", "here"))
    hidden = (np.maximum(veiled, cover) > VEILED) & (here < FAINT)
    for start, stop in np.flatnonzero(np.diff(hidden, prepend=False, append=False)).reshape(-1, 2).tolist():
        since, until = signals.times[max(start - 1, 0)], signals.times[min(stop, len(hidden) - 1)]
        if np.median(cover[start:stop]) < CLEAR and since - uncertainty < at < until + uncertainty:
            since, until = min(since, at - uncertainty), max(until, at + uncertainty)
            return float(since + until) / 2, float(until - since) / 2
    return at, uncertainty


def _timed(means: np.ndarray, spreads: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    """The median of a mixture of times, and half the span that leaves out its tails."""
    times = (means[..., None] + spreads[..., None] * NORMAL_FIFTHS).ravel()
    order = times.argsort()
    below = np.cumsum(np.repeat(shares.ravel(), len(NORMAL_FIFTHS))[order])
    early, median, late = np.interp([TAIL, 0.5, 1 - TAIL], below / below[-1], times[order]).tolist()
    return median, (late - early) / 2


def _arrivals(signals: Signals, taken_at: float) -> dict[int, float]:
    arrivals = {}
    for seat, distances, values in zip(signals.seats, signals.distances, signals.values, strict=True):
        racing = (abs(signals.times - taken_at) < RACE_S) & (values[:, NAMES.index("arm_owner")] > 0.5)
        times, distances = signals.times[racing], np.minimum(distances[racing], 10 * NEAR_MM)
        if times.size and distances.min() < REACHED_MM:
            arrived = distances.min() + ARRIVED_MM
            first = int(np.argmax(distances < arrived))
            around = [first, max(first - 1, 0)]
            arrivals[seat] = float(np.interp(arrived, distances[around], times[around]))
    return arrivals
