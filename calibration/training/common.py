"""What the training recipes share: layers, the training loop, camera augmentation, and ONNX export."""

import time
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch import nn

from sample_videos.simulator.surfaces import jpeg_compressed

MODELS = Path(__file__).parents[2] / "referee" / "vision" / "models"


def conv(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


@cache
def _sensor_noise() -> np.ndarray:
    """Sensor noise to cut windows from, mostly in brightness."""
    rng = np.random.default_rng(0)
    return rng.standard_normal((700, 700, 1), np.float32) + 0.5 * rng.standard_normal((700, 700, 3), np.float32)


def camera_augment(picture: np.ndarray, rng: Generator, gain: float = 1.0) -> np.ndarray:
    """Augment a BGR picture with uneven light, tint, blur or sharpening, noise and JPEG compression."""
    height, width = picture.shape[:2]
    image: np.ndarray = picture.astype(np.float32)
    patches = np.exp(rng.normal(0, rng.uniform(0, 0.16), (*rng.integers(2, 6, 2), 1)))
    warmth = rng.normal(0.02, 0.09)
    tint = np.exp(rng.normal(0, 0.025, 3) + warmth * np.array([-1.2, 0, 0.8]) + rng.uniform(-0.45, 0.28))
    image *= cv2.resize((patches * tint * gain).astype(np.float32), (width, height))
    saturation = np.exp(rng.normal(0.04, 0.23))
    image = cv2.transform(image, saturation * np.eye(3) + (1 - saturation) / 3)
    if (draw := rng.random()) < 0.45:
        image = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.35, 1.0))
    elif draw < 0.6:
        image += rng.uniform(0.2, 1.2) * (image - cv2.GaussianBlur(image, (5, 5), 1.0))
    y, x = rng.integers(0, 700 - max(height, width), 2)
    image += _sensor_noise()[y : y + height, x : x + width] * np.float32(9 * rng.random() ** 3)
    haze, level = rng.uniform(-25, 20), np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.17))
    level += rng.normal(0.2, 0.3) * level * (1 - level) * (2 * level - 1)
    image = cv2.LUT(image.clip(0, 255).astype(np.uint8), (haze + level * (255 - haze)).clip(0, 255).astype(np.uint8))
    return jpeg_compressed(image, int(rng.integers(35, 95))) if rng.random() < 0.4 else image


def as_batch(pictures: list[np.ndarray]) -> torch.Tensor:
    """BGR pictures as the networks take them: (n, 3, h, w) from -1 to 1."""
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 127.5 - 1


def train(
    network: nn.Module, losses: Callable[[], dict[str, torch.Tensor]], steps: int, rate: float, checkpoint: Path
) -> None:
    """Minimise the sum of the named losses. Resume from `checkpoint` if it exists, and update it."""
    if checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint))
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last).train()
    # Muon learns about twice as fast as AdamW here, but takes only the inner layers' weights.
    inner = [weight for weight in network.parameters() if weight.ndim > 1][1:-1]
    momenta = [torch.zeros_like(weight) for weight in inner]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in inner)]
    optimiser = torch.optim.AdamW(others, rate, weight_decay=0, fused=True)
    totals: dict[str, float] = {}
    start = time.monotonic()
    for step in range(1, steps + 1):
        parts = losses()
        network.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.param_groups[0]["lr"] = step_rate = rate * min(step / 100, 1.005 - step / steps)
        optimiser.step()
        for weight, momentum in zip(inner, momenta, strict=True):
            muon_step(weight, momentum, step_rate)
        totals = {name: totals.get(name, 0) + part.item() for name, part in parts.items()}
        if step % 250 == 0 or step == steps:
            means = " ".join(f"{name} {total / ((step - 1) % 250 + 1):.3f}" for name, total in totals.items())
            print(f"step {step}, {time.monotonic() - start:.0f} s: {means}", flush=True)
            totals = {}
            torch.save(network.state_dict(), checkpoint)


@torch.no_grad()
def muon_step(weight: torch.Tensor, momentum: torch.Tensor, rate: float) -> None:
    """A step along the orthogonalised momentum. PyTorch's own works in 16 bits, which most processors do slowly."""
    update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95).flatten(1)
    tall = len(update) > update.shape[1]
    update = (update.T if tall else update) / (update.norm() + 1e-7)
    for _ in range(5):  # Newton-Schulz, with the coefficients of Jordan et al.
        square = update @ update.T
        update = 3.4445 * update + (2.0315 * square @ square - 4.775 * square) @ update
    update = (update.T if tall else update) * 0.2 * max(update.shape) ** 0.5
    weight -= rate * (update.reshape(weight.shape) + 0.03 * weight)


def forward(network: nn.Module, pictures: list[np.ndarray]) -> torch.Tensor:
    return network(as_batch(pictures))


def load_exported(network: nn.Module, name: str, pictures: list[np.ndarray]) -> None:
    """Load a shipped network's weights for fine-tuning. `pictures` are typical inputs.

    Export folds each batch norm into its layer. Each is unfolded here, as the identity on those pictures.
    """
    graph = onnx.load(MODELS / name).graph
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    nodes = (node for node in graph.node if node.op_type == "Conv")

    def load(layer: nn.Module, _: object) -> None:
        weight, bias = (stored[key] for key in next(nodes).input[1:])
        layer.weight.data[: len(weight)] = weight
        if layer.bias is not None:
            layer.bias.data[: len(bias)] = bias
        biases.append(bias)

    def unfold(norm: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        norm.running_var, norm.running_mean = torch.var_mean(inputs[0], (0, 2, 3))
        norm.weight.data, norm.bias.data = (norm.running_var + norm.eps).sqrt(), norm.running_mean + biases[-1]

    biases: list[torch.Tensor] = []
    steps = {nn.Conv2d: load, nn.BatchNorm2d: unfold}
    hooks = [part.register_forward_pre_hook(steps[type(part)]) for part in network.modules() if type(part) in steps]
    with torch.no_grad():
        forward(network.eval(), pictures)
    for hook in hooks:
        hook.remove()


def export(network: nn.Module, name: str, size_wh: tuple[int, int], free_axes: dict[int, str]) -> None:
    example = torch.zeros(1, 3, *size_wh[::-1])
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(), (example,), MODELS / name, dynamo=False, input_names=["in"], dynamic_axes={"in": free_axes}
        )
