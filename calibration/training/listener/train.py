"""The training loop of one branch of the network."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from .objectives import VoiceObjective, WordObjective
from .scenes import Scenes

WARM_UP_STEPS, REPORT_STEPS = 100, 100


def train(objective: nn.Module, scenes: Scenes, steps: int, checkpoint: Path) -> nn.Module:
    """Minimise the sum of the objective's losses, on one thread. A stopped run resumes from the checkpoint."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    parts, done = [objective.train(), *(optimisers := objective.optimisers())], 0
    rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    totals, began = dict[str, float](), time.process_time()
    for step in range(done + 1, steps + 1):
        for group, rate in zip((g for optimiser in optimisers for g in optimiser.param_groups), rates, strict=True):
            group["lr"] = rate * min(step / WARM_UP_STEPS, 1, 2 * (1.005 - step / steps))
        scenes.rng = np.random.default_rng(step)
        losses = objective(scenes)
        objective.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(objective.parameters(), 5.0)
        for optimiser in optimisers:
            optimiser.step()
        totals = {name: totals.get(name, 0) + loss.item() / REPORT_STEPS for name, loss in losses.items()}
        if step % REPORT_STEPS == 0:
            means, totals = " ".join(f"{name} {total:.3f}" for name, total in totals.items()), {}
            print(f"{checkpoint.stem}, step {step}, {time.process_time() - began:.0f} s: {means}", flush=True)
            torch.save([step, *(part.state_dict() for part in parts)], checkpoint)
    return objective.eval()


def train_branch(name: str, folder: Path, steps: int) -> nn.Module:
    torch.manual_seed(0)
    scenes = Scenes(folder)
    objective = WordObjective(folder, scenes) if name == "word" else VoiceObjective(scenes)
    return train(objective, scenes, steps, folder / f"{name}.pt")
