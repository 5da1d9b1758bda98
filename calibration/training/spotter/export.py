"""Export the spotter's two parts to ONNX, in 8 and in 16 bits, and load the shipped weights."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from referee.vision.spot.outputs import TOKENS

from .network import ATTENTION_MAPS, Spotter, as_input

#: Sharpens an attention map before its soft argmax, so that a second, weaker peak does not shift the position.
ATTENTION_POWER = 3
#: These layers are not quantised. They are cheap, and their logits span too wide a range for 8 bits.
HEADS = ("gaze", "arms", "pieces", "layers", "overall")
#: Tensors with fewer values than this stay in 32 bits.
LARGE = 4096


class _Frames(nn.Module):
    def __init__(self, spotter: Spotter) -> None:
        super().__init__()
        self.spotter = spotter

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features, fine = self.spotter.frames(picture)
        return features, self.spotter.pieces(fine)


class _Clip(nn.Module):
    def __init__(self, spotter: Spotter) -> None:
        super().__init__()
        self.spotter = spotter

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        logits, attention, maps = self.spotter.clip(features, features.shape[0])
        cells = int(attention.shape[-1])
        centres = (torch.arange(cells) + 0.5) / cells
        places = torch.stack(torch.meshgrid(centres, centres, indexing="xy"), -1).flatten(0, 1)
        weights = (ATTENTION_POWER * attention.reshape(-1, TOKENS, ATTENTION_MAPS, cells * cells)[:, :, :2]).softmax(-1)
        return logits[0], weights @ places, self.spotter.arms(maps)


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, inputs: Sequence[torch.Tensor]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return None if (one := next(self._inputs, None)) is None else {"in": one.contiguous().numpy()}


def _to_float16(path: Path) -> onnx.ModelProto:
    """The model with its large floating-point weights stored in 16 bits. They are widened as it loads."""
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        values = onnx.numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size > LARGE:
            name, stored = tensor.name, f"{tensor.name}.half"
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), stored))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
    return model


def _write(part: nn.Module, examples: Sequence[torch.Tensor], outputs: list[str], stem: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, quantised = Path(folder) / "exact.onnx", Path(folder) / "quantised.onnx"
        names = {"input_names": ["in"], "output_names": outputs, "dynamic_axes": {"in": {0: "ticks"}}}
        torch.onnx.export(part.eval(), (examples[0],), exact, dynamo=False, do_constant_folding=False, **names)
        layers = [node.name for node in onnx.load(exact).graph.node]
        quantization.quantize_static(
            exact,
            quantised,
            _Examples(examples),
            op_types_to_quantize=["Conv", "Relu"],
            nodes_to_exclude=[name for name in layers if any(head in name for head in HEADS)],
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
        onnx.save(_to_float16(exact), f"{stem}-16.onnx")
        onnx.save(_to_float16(quantised), f"{stem}-8.onnx")


@torch.no_grad()
def export(spotter: Spotter, clips: Sequence[torch.Tensor], folder: Path) -> None:
    """`clips` are (length, SIDE, SIDE, 4) bytes of typical games, which set the range of each layer."""
    spotter = spotter.to("cpu", memory_format=torch.contiguous_format)
    inputs = [as_input(clip[None]) for clip in clips]
    pictures = [one[tick : tick + 1] for one in inputs for tick in range(3, len(one), 12)]
    _write(_Frames(spotter), pictures, ["features", "pieces"], folder / "spotter-frames")
    export_clip(spotter, [spotter.frames(one)[0] for one in inputs], folder)


@torch.no_grad()
def export_clip(spotter: Spotter, features: Sequence[torch.Tensor], folder: Path) -> None:
    """`features` are the frame network's, for each of some typical clips."""
    _write(_Clip(spotter), features, ["logits", "places", "arms"], folder / "spotter-clip")


def load_shipped(folder: Path) -> Spotter:
    """The spotter with the weights of the 16-bit files."""
    tensors = (one for path in sorted(folder.glob("spotter-*-16.onnx")) for one in onnx.load(path).graph.initializer)
    names = {tensor.name.removeprefix("spotter.").removesuffix(".half"): tensor for tensor in tensors}
    spotter = Spotter()
    spotter.load_state_dict({name: torch.tensor(onnx.numpy_helper.to_array(one)) for name, one in names.items()})
    return spotter
