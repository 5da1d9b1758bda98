"""Pack the encoder of openai/whisper-tiny into referee/voice/encoder.npz. Nothing is fitted.

python -m calibration.fitting.voice_encoder
"""

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from transformers import WhisperModel
from transformers.audio_utils import mel_filter_bank

from referee.voice.encoder import HEADS, LAYERS, MOST_STEPS, PEAK, RANGE, WEIGHTS, WINDOW

MODEL = "openai/whisper-tiny"
#: The silence after a burst is taken to begin at this step, and each head's view of it is kept as so many clusters.
SILENT_FROM, CLUSTERS = 70, 128


def silence() -> dict[str, np.ndarray]:
    """What each head attends to in the silence that fills up 30 s."""
    encoder, packed = WhisperModel.from_pretrained(MODEL).encoder, dict[str, np.ndarray]()
    with torch.no_grad():
        states = encoder(torch.full((1, 80, 3000), (PEAK + 4 - RANGE) / 4), output_hidden_states=True).hidden_states
        for index, layer in enumerate(encoder.layers):
            normal = layer.self_attn_layer_norm(states[index][0, SILENT_FROM:])
            keys, values = (
                part(normal).view(len(normal), HEADS, -1).transpose(0, 1).contiguous().numpy()
                for part in (layer.self_attn.k_proj, layer.self_attn.v_proj)
            )
            until = cv2.TERM_CRITERIA_MAX_ITER, 20, 0
            labels = [cv2.kmeans(own, CLUSTERS, np.zeros(0), until, 1, cv2.KMEANS_PP_CENTERS)[1] for own in keys]
            members = (np.array(labels) == np.arange(CLUSTERS)).mT.astype(np.float32)
            counts = members.sum(axis=2, keepdims=True)
            parts = {"keys": members @ keys / counts, "values": members @ values / counts, "counts": counts.mT}
            packed |= {f"{index}.silence.{name}": part.astype(np.float16) for name, part in parts.items()}
    return packed


def main() -> None:
    given = {
        name.removeprefix("model.encoder."): weight
        for name, weight in load_file(hf_hub_download(MODEL, "model.safetensors")).items()
    }
    bands = mel_filter_bank(WINDOW + 1, 80, 0, 8000, 16000, "slaney", "slaney")[: WINDOW // 2 + 1]
    packed = {"bands": bands.astype(np.float32), "positions": given["embed_positions.weight"][:MOST_STEPS].astype("f2")}

    def layer(name: str, after: str = "") -> tuple[np.ndarray, np.ndarray]:
        """A matrix and its bias, with the gains of the layer norm that it comes `after` folded in."""
        weight = given[f"{name}.weight"].reshape(len(given[f"{name}.weight"]), -1).T
        bias = given.get(f"{name}.bias", np.zeros(weight.shape[1]))
        if after:
            return given[f"{after}.weight"][:, None] * weight, bias + given[f"{after}.bias"] @ weight
        return weight, bias

    def pack(name: str, weight: np.ndarray, bias: np.ndarray) -> None:
        rows = weight.std(axis=1, keepdims=True) + 1e-8
        columns = abs(weight / rows).max(axis=0) / 127 + 1e-12
        packed[name] = np.ascontiguousarray((weight / rows / columns).round(), np.int8)
        packed.update({f"{name}.rows": rows, f"{name}.columns": columns, f"{name}.bias": bias.astype(np.float32)})

    for name in "conv1", "conv2":
        pack(name, *layer(name))
    for index in range(LAYERS):
        own = f"layers.{index}."
        query, key, value = (layer(f"{own}self_attn.{part}_proj", f"{own}self_attn_layer_norm") for part in "qkv")
        scale = (len(query[1]) / HEADS) ** -0.5
        pack(f"{index}.ask", *(np.hstack([query[part] * scale, key[part], value[part]]) for part in (0, 1)))
        pack(f"{index}.answer", *layer(f"{own}self_attn.out_proj"))
        pack(f"{index}.widen", *layer(f"{own}fc1", f"{own}final_layer_norm"))
        pack(f"{index}.narrow", *layer(f"{own}fc2"))
    np.savez_compressed(WEIGHTS, allow_pickle=False, **packed, **silence())


if __name__ == "__main__":
    main()
