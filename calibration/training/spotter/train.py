"""Train the spotter on games that are simulated and rendered on the fly, so that no clip is seen twice."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from . import clips
from .batches import batches
from .losses import losses
from .network import Spotter
from .raster import render
from .textures import TextureIndex

#: The losses are printed and the checkpoint is saved this often.
SAVE_S = 45
#: The learning rate warms up over this many steps, and later decays with the training time.
WARMUP_STEPS = 150
#: The counts that are printed as shares, each with the count that it is a share of.
SHARES = {"found": "grips", "named": "grips", "false": "grips", "seen": "flips"}

Step = Callable[[dict[str, torch.Tensor], torch.Tensor], tuple[dict, dict]]


class Muon:
    """Orthogonalised momentum for the inner layers, a stack of like shapes at a time."""

    def __init__(self, weights: list[tuple[torch.Tensor, float]]) -> None:
        groups = defaultdict(list)
        for weight, rate_scale in weights:
            groups[weight.shape, rate_scale].append(weight)
        self.groups = [
            (group, rate_scale, torch.zeros(len(group), *shape, device=group[0].device))
            for (shape, rate_scale), group in groups.items()
        ]

    @torch.no_grad()
    def step(self, rate: torch.Tensor) -> None:
        for group, rate_scale, momentum in self.groups:
            grads = torch.stack([weight.grad for weight in group]).nan_to_num()
            update = grads.lerp(momentum.lerp_(grads, 0.05), 0.95).flatten(2)
            tall = update.shape[1] > update.shape[2]
            update = ((update.mT if tall else update) / (update.norm(dim=(1, 2), keepdim=True) + 1e-9)).bfloat16()
            for _ in range(5):
                square = update @ update.mT
                update = torch.baddbmm(
                    update, torch.baddbmm(square, square, square, beta=-4.775, alpha=2.0315), update, beta=3.4445
                )
            update = (update.mT if tall else update).reshape(grads.shape) * (0.2 * max(update.shape[1:]) ** 0.5)
            for weight, change in zip(group, (update + 0.06 * torch.stack(group)) * (rate * rate_scale), strict=True):
                weight -= change


def _make_step(spotter: Spotter, rate: torch.Tensor) -> Step:
    """Muon takes the inner layers, and AdamW the rest."""
    named = dict(spotter.named_parameters())
    inner = {name: w for name, w in named.items() if w.ndim > 1 and min(w.shape[:2]) > 15 and "own" not in name}
    inner = {name: w for name, w in inner.items() if not name.startswith(("clip.out", "clip.gaze", "arms"))}
    muon = Muon([(weight, 0.5 if name.startswith("frames") else 1) for name, weight in inner.items()])
    others = [weight for name, weight in named.items() if name not in inner]
    adam = torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=0, fused=True, capturable=rate.is_cuda)

    def step(labels: dict[str, torch.Tensor], pictures: torch.Tensor) -> tuple[dict, dict]:
        parts, counts = losses(spotter, labels, pictures)
        spotter.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(spotter.parameters(), 10.0)
        adam.step()
        muon.step(rate)
        return {name: part.detach() for name, part in parts.items()}, counts

    return step


def _graphed(step: Step, labels: dict[str, torch.Tensor], pictures: torch.Tensor) -> Step:
    """The step as one CUDA graph, since its 3,000 small kernels take longer to launch than to run."""
    kept, pictures, graph = (
        {name: one.clone() for name, one in labels.items()},
        pictures.clone(),
        torch.cuda.CUDAGraph(),
    )
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step(kept, pictures)
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        results = step(kept, pictures)

    def replay(labels: dict[str, torch.Tensor], new: torch.Tensor) -> tuple[dict, dict]:
        torch._foreach_copy_([*kept.values()], [labels[name] for name in kept])
        pictures.copy_(new)
        graph.replay()
        return results

    return replay


def train(
    spotter: Spotter,
    images: np.ndarray,
    index: TextureIndex,
    checkpoint: Path,
    seconds: float,
    stop: float,
    size: int,
    jobs: int,
    rate: float,
) -> bool:
    """Resume from `checkpoint` for at most `stop` seconds. Return whether all `seconds` of training are done."""
    began, cuda = time.monotonic(), Path("/dev/nvidiactl").exists()  # Asking PyTorch would start CUDA before the fork.
    game_counts = torch.zeros(jobs).share_memory_()
    stream = batches(index, size, game_counts, device := "cuda" if cuda else "cpu")
    torch.backends.cudnn.benchmark = True
    state = (
        torch.load(checkpoint) if checkpoint.exists() else {"weights": spotter.state_dict(), "seconds": 0.0, "steps": 0}
    )
    spotter.load_state_dict(state["weights"])
    spotter.to(device, memory_format=torch.channels_last)
    textures, now = torch.from_numpy(images).to(device), torch.tensor(rate, device=device)
    step, steps, spent, history = _make_step(spotter, now), 0, state["seconds"], []
    ticked = saved = time.monotonic()
    while spent < seconds and time.monotonic() - began < stop:
        batch = next(stream)
        pictures = render(batch, textures)
        labels = {name: one for name, one in batch.items() if name not in clips.SCENE}
        if cuda:
            step = _graphed(step, labels, pictures) if steps == 3 else step
            torch.cuda.current_stream().synchronize()  # The processor stays one step ahead, and no more.
        steps += 1
        now.fill_(rate * min(steps / WARMUP_STEPS, 1, max(1.6 * (1 - spent / seconds), 0.01)))
        parts, counts = step(labels, pictures)
        history.append(torch.stack([*parts.values(), *counts.values()]))
        spent, ticked = spent + time.monotonic() - ticked, time.monotonic()
        if spent >= seconds or ticked - began >= stop or ticked - saved > SAVE_S:
            means = dict(zip([*parts, *counts], torch.stack(history).mean(0).tolist(), strict=True))
            summary = [f"{name} {means[name]:.3f}" for name in parts]
            summary += [f"{name} {means[name] / (means[of] + 1e-9):.1%}" for name, of in SHARES.items()]
            print(
                f"{spent:.0f} s, step {state['steps'] + steps}, {game_counts.sum():.0f} new games:",
                *summary,
                flush=True,
            )
            if not np.isfinite(list(means.values())).all():
                raise SystemExit("The loss is not finite. Give a lower --rate.")
            weights = {name: one.cpu() for name, one in spotter.state_dict().items()}
            torch.save({"weights": weights, "seconds": spent, "steps": state["steps"] + steps}, f"{checkpoint}.part")
            Path(f"{checkpoint}.part").replace(checkpoint)
            history, saved = [], ticked
    return spent >= seconds
