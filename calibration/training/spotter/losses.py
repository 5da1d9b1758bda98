"""The spotter's losses and training metrics."""

import torch
from torch.nn import functional

from referee.vision.spot import outputs
from referee.vision.spot.outputs import BEARINGS, CLASSES, SIDE, TOKENS

from .network import ATTENTION_MAPS, Spotter, as_input


def _bins(turns: torch.Tensor, spread: float) -> torch.Tensor:
    gaps = (
        turns.nan_to_num()[..., None] * BEARINGS - torch.arange(BEARINGS, device=turns.device) + BEARINGS / 2
    ) % BEARINGS
    return (-(((gaps - BEARINGS / 2) / spread) ** 2) / 2).softmax(-1)


def at_seats(logits: torch.Tensor, seats: torch.Tensor) -> torch.Tensor:
    """(clips, length, 5, seats): the log probability of each of the (clips, seats) bearings, which may be NaN."""
    odds = torch.einsum("btfk,bsk->btfs", logits.softmax(-1), _bins(seats, 0.55))
    return ((odds + 1e-6).log() - 40 * seats.isnan()[:, None, None]).log_softmax(-1)


def losses(spotter: Spotter, batch: dict[str, torch.Tensor], pictures: torch.Tensor) -> tuple[dict, dict]:
    """Return a batch's named losses, and counts of events found, given to the right seat, and false."""
    with torch.autocast(pictures.device.type, torch.bfloat16):
        features, fine = spotter.frames(as_input(pictures, torch.bfloat16))
        pieces = spotter.pieces(fine[::4]).float()
    slots, shown = batch["slots"].flatten(0, 1), pictures[..., 3].flatten(0, 1)
    kinds = slots[::4, :, 0].gather(1, shown[::4, 2::4, 2::4].flatten(1).long()).view(-1, 1, SIDE // 4, SIDE // 4)
    covered = functional.max_pool2d((kinds == torch.arange(CLASSES, device=pieces.device).view(-1, 1, 1)).float(), 2)
    entropy = functional.binary_cross_entropy_with_logits(pieces, covered, reduction="none").mean((0, 2, 3))
    parts, counts = clip_losses(spotter, batch, features, arm_labels(batch, pictures))
    return parts | {"pieces": 25 * entropy[:5].sum() + 6 * entropy[5:].mean()}, counts


def arm_labels(batch: dict[str, torch.Tensor], pictures: torch.Tensor) -> torch.Tensor:
    """(every other frame, cells, 3): each cell's class, its arm's bearing or NaN, and whether that holds a figure."""
    slots, shown = batch["slots"].flatten(0, 1), pictures[..., 3].flatten(0, 1)
    return slots[::2].gather(1, shown[::2, 8::16, 8::16].flatten(1).long()[..., None].expand(-1, -1, 3))


def clip_losses(
    spotter: Spotter, batch: dict[str, torch.Tensor], features: torch.Tensor, of_cell: torch.Tensor
) -> tuple[dict, dict]:
    """The losses and counts of the clip network alone. `of_cell` is from `arm_labels`."""
    count, length = batch["near"].shape[:2]
    with torch.autocast(features.device.type, torch.bfloat16):
        predicted, attention, maps = spotter.clip(features, length)
        arms = spotter.arms(maps[::2])
    predicted, entropy = predicted.float(), functional.binary_cross_entropy_with_logits
    figures, near, when = predicted[:, :, :5], batch["near"], batch["when"]

    def mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        return (values * weights).sum() / (weights.sum() + 1)

    def binary_loss(channel: int, name: str) -> torch.Tensor:
        return entropy(figures[..., channel], batch[name][..., :5], reduction="none")

    seat, taken = batch["seat"], ~batch["seat"].isnan()
    own = (seat[..., None] - batch["seats"][:, None, None]).abs() < 1e-4
    chosen = at_seats(figures[..., outputs.SEAT], batch["seats"] + 0.012 * torch.randn_like(batch["seats"]))
    weights = taken * (0.2 + near[..., :5]) * (1 - 0.7 * batch["tug"][..., :5])
    cells = attention.shape[-1]
    centres = (torch.arange(cells, device=predicted.device) + 0.5) * SIDE / cells
    x, y = ((-(((batch["place"].nan_to_num()[..., None] - centres) / 9) ** 2) / 2).softmax(-1)).unbind(-2)
    log_attention = (
        attention.float()
        .reshape(count, length, TOKENS, ATTENTION_MAPS, -1)[..., :2, :]
        .log_softmax(-1)
        .unflatten(-1, (cells, cells))
    )
    attention_loss = -torch.einsum("btkgyx,btkgy,btkgx->btkg", log_attention, y, x)
    placed = ~batch["place"][..., 0].isnan()

    arms, on_arm = arms.float().flatten(2).transpose(1, 2), ~of_cell[..., 1].isnan()
    rates = predicted[..., outputs.WHEN]
    nears = entropy(predicted[..., outputs.NEAR], near, reduction="none") * batch["loss_mask"]
    parts = {
        "near": nears[..., :5].sum() / count / 6,
        "flip": nears[..., 5].sum() / count / 12,
        "when": 0.4 * (rates.clamp(max=3).exp() - when * rates).sum() / count,
        "held": 6 * binary_loss(outputs.HELD, "held").mean() + 12 * binary_loss(outputs.KNOCKED, "knocked").mean(),
        "kind": 0.5 * mean(binary_loss(outputs.TUG, "tug") + binary_loss(outputs.TIDYING, "tidying"), near[..., :5]),
        "bearing": 0.7 * mean(-(figures[..., outputs.SEAT].log_softmax(-1) * _bins(seat, 0.5)).sum(-1), weights),
        "who": mean(-(chosen * own).sum(-1), weights),
        "gaze": 0.7 * mean(attention_loss[:, :, :5], placed[:, :, :5])
        + 0.2 * mean(attention_loss[:, :, 5], placed[:, :, 5]),
        "arms": 0.5 * mean(-(arms[..., 1:].log_softmax(-1) * _bins(of_cell[..., 1], 0.6)).sum(-1), on_arm)
        + mean(entropy(arms[..., 0], of_cell[..., 2], reduction="none"), on_arm),
    }
    with torch.no_grad():  # Count only events at least a second from both ends of the clip.
        events = when * ((torch.arange(length, device=predicted.device) - length / 2).abs() < length / 2 - 15)[:, None]
        grips, sure = events[..., :5] * (1 - batch["tug"][..., :5]), predicted[..., outputs.NEAR] > 0
        counts = {
            "grips": grips.sum(),
            "found": (grips * sure[..., :5]).sum(),
            "named": (grips * own.gather(-1, chosen.argmax(-1, keepdim=True))[..., 0]).sum(),
            "false": (sure * batch["loss_mask"] * (1 - near))[:, 15:-15, :5].sum() / (2 * outputs.NEAR_TICKS),
            "flips": events[..., 5].sum(),
            "seen": (events[..., 5] * sure[..., 5]).sum(),
        }
    return parts, counts
