"""The listener's network in PyTorch, and its export.

One branch starts from the encoder of Whisper tiny, and embeds the word. The other resolves the harmonics of a voice:
it finds and times the utterances, and embeds the voice.
"""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional
from transformers import WhisperModel
from transformers.audio_utils import mel_filter_bank

from referee.voice.model import ANCHOR, PARTS, RATE, STEP, STEPS, WINDOW

PRETRAINED = "openai/whisper-tiny"
PART_SIZE, VOICE_SIZE, HEAD_SIZE = 32, 96, 64
#: Tensors with fewer values than this are stored in 32 bits, and the others in 8.
LARGE = 20000


class Spectrogram(nn.Module):
    """(batch, WINDOW) samples to (batch, bands, frames): the log10 of the power against the loudest, down to -6."""

    def __init__(self, size: int, hop: int, filters: np.ndarray) -> None:
        super().__init__()
        basis = torch.fft.rfft(torch.diag(torch.hann_window(size))).T
        self.hop, self.padding = hop, (size - hop) // 2
        self.register_buffer("fourier", torch.cat([basis.real, basis.imag])[:, None].contiguous())
        self.register_buffer("filters", torch.tensor(filters[: len(basis)].T).float().repeat(1, 2)[..., None])

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", enabled=False):
            parts = functional.conv1d(samples[:, None], self.fourier, stride=self.hop, padding=self.padding)
            level = (functional.conv1d(parts * parts, self.filters) + 1e-12).log() / np.log(10)
            return (level - level.amax((1, 2), keepdim=True)).clamp(min=-6)


class TransformerLayer(nn.Module):
    """In operators that OpenCV runs, and with the names that Whisper's weights have."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.self_attn_layer_norm, self.final_layer_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.self_attn = nn.ModuleDict({f"{p}_proj": nn.Linear(width, width, p != "k") for p in ("q", "k", "v", "out")})
        self.fc1, self.fc2 = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, state: torch.Tensor) -> torch.Tensor:
        *qkv, out = self.self_attn.values()
        normed, width = self.self_attn_layer_norm(state), self.fc1.in_features
        query, key, value = (p(normed).reshape(-1, STEPS, width // HEAD_SIZE, HEAD_SIZE).transpose(1, 2) for p in qkv)
        attended = (query @ key.transpose(2, 3) / HEAD_SIZE**0.5).softmax(-1) @ value
        state = state + out(attended.transpose(1, 2).reshape(-1, STEPS, width))
        return state + self.fc2(functional.gelu(self.fc1(self.final_layer_norm(state))))


class WordBranch(nn.Module):
    """Whisper's frames are averaged in pairs, which halves the cost. Attention pools them into the word's parts."""

    def __init__(self) -> None:
        super().__init__()
        whisper = WhisperModel.from_pretrained(PRETRAINED).encoder
        width = whisper.config.d_model
        self.mel = Spectrogram(200, STEP // 4, mel_filter_bank(201, 80, 0, 8000, 16000, "slaney", "slaney"))
        self.stem = nn.Sequential(whisper.conv1, nn.GELU(), whisper.conv2, nn.GELU(), nn.AvgPool1d(2))
        self.positions = nn.Parameter(whisper.embed_positions.weight[: 2 * STEPS].reshape(STEPS, 2, -1).mean(1))
        self.layers = nn.Sequential(*(TransformerLayer(width, 4 * width) for _ in whisper.layers))
        self.layers.load_state_dict(whisper.layers.state_dict())
        self.head = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, PARTS + PART_SIZE)
        )
        centres = ANCHOR / STEP + 1.4 * torch.arange(PARTS)  # Where the parts of a typical word are.
        self.prior = nn.Parameter(-(torch.arange(STEPS)[:, None] - centres).abs().clamp(max=10) / 2.5)

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        state = self.layers(self.stem(self.mel(samples) / 4 + 1.2).transpose(1, 2) + self.positions)
        attention, values = self.head(state).float().split([PARTS, PART_SIZE], -1)
        return 3 * ((attention + self.prior).softmax(1).transpose(1, 2) @ values).flatten(1).float()


def _conv(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1), bands: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, (bands, 3), stride, (bands // 2, 1), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class VoiceBranch(nn.Module):
    """Onsets come from the convolutions alone, so that they do not depend on their place in the window."""

    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.mel = Spectrogram(320, STEP // 2, mel_filter_bank(161, 80, 60, 3800, RATE, "slaney", "slaney"))
        self.stem = nn.Sequential(
            _conv(1, 16, (2, 1), 7), _conv(16, 48, (2, 2), 5), _conv(48, 48), _conv(48, 64, (2, 1))
        )
        self.frames = nn.Sequential(nn.Conv1d(640, width, 1), nn.BatchNorm1d(width), nn.ReLU())
        self.context = nn.ModuleList(
            nn.Sequential(nn.Conv1d(width, width, 3, padding=gap, dilation=gap), nn.BatchNorm1d(width), nn.ReLU())
            for gap in (1, 2)
        )
        self.onsets = nn.Conv1d(width, 1, 1)
        self.positions = nn.Parameter(torch.randn(STEPS, width) / 2)
        self.layers = nn.Sequential(*(TransformerLayer(width, 2 * width) for _ in range(3)), nn.LayerNorm(width))
        self.timing = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, 8))
        self.values = nn.Sequential(nn.Linear(640 + width, 512), nn.ReLU())
        self.attention = nn.Linear(width, 8)
        self.voice = nn.Sequential(nn.BatchNorm1d(512), nn.Dropout(0.1), nn.Linear(512, VOICE_SIZE))

    def forward(self, samples: torch.Tensor) -> tuple[torch.Tensor, ...]:
        image = (self.mel(samples)[:, None] / 2 + 1.5).contiguous(memory_format=torch.channels_last)
        local = self.stem(image).reshape(-1, 640, STEPS)
        state = self.frames(local)
        for layer in self.context:
            state = state + layer(state)
        onsets, state = self.onsets(state)[:, 0], self.layers(state.transpose(1, 2) + self.positions)
        first, second = self.timing(state[:, [ANCHOR // STEP, ANCHOR // STEP + 4]].flatten(1)).float().split(4, -1)
        values = self.values(torch.cat([local.transpose(1, 2), state], -1)).reshape(-1, STEPS, 8, 64)
        pooled = (self.attention(state).softmax(1)[..., None] * values).sum(1).flatten(1)
        outputs = onsets.float(), first, second, self.voice(pooled.float()).float()
        return (*outputs, state.float()) if self.training else outputs


def export(branch: nn.Module, path: Path, outputs: list[str]) -> None:
    """Large weights are stored in 8 bits, with a scale for each row and each column, and widened as they load."""
    file, example = io.BytesIO(), (torch.randn(1, WINDOW),)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(branch.eval(), example, file, dynamo=False, output_names=outputs)
    model, node = onnx.load_from_string(file.getvalue()), onnx.helper.make_node
    for tensor in list(model.graph.initializer):
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.size > LARGE and values.dtype == np.float32 and not name.endswith(("fourier", "filters")):
            columns = values.std(axis=0, keepdims=True) + 1e-9
            rows = abs(values / columns).max(axis=tuple(range(1, values.ndim)), keepdims=True) / 127 + 1e-12
            stored = {"whole": (values / rows / columns).round().astype(np.int8), "rows": rows, "columns": columns}
            model.graph.initializer.remove(tensor)
            model.graph.initializer.extend(onnx.numpy_helper.from_array(v, f"{name}.{k}") for k, v in stored.items())
            for made in (
                node("Mul", [f"{name}.scaled", f"{name}.columns"], [name]),
                node("Mul", [f"{name}.wide", f"{name}.rows"], [f"{name}.scaled"]),
                node("Cast", [f"{name}.whole"], [f"{name}.wide"], to=onnx.TensorProto.FLOAT),
            ):
                model.graph.node.insert(0, made)
    onnx.save(model, path)
