"""The event spotter: frames in; for each figure and frame, whether it is gripped now, and from which seat.

`Frames` sees one frame and its difference from the last, so its features can be kept. `Clip` reads a run of them.
There is no batch norm: a batch holds too few tables for it, and the network then runs the same for any length.
"""

import torch
from torch import nn
from torch.nn import functional

from referee.vision.spot.outputs import BEARINGS, CLASSES, SEAT, TOKENS

#: The channels of the maps at strides 16 and 32.
FINE, COARSE = 80, 128
#: Each token has three attention maps: on its object, on where that last stood, and an unsupervised one.
ATTENTION_MAPS = 3


def conv(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2), nn.ReLU(inplace=True))


def _upsample(maps: torch.Tensor) -> torch.Tensor:
    with torch.autocast(maps.device.type, enabled=False):  # Autocast would upsample in 32 bits.
        return functional.interpolate(maps, [2 * int(side) for side in maps.shape[2:]])


def _zero_init(layer: nn.Module) -> nn.Module:
    """A layer that starts at zero, so that its residual block starts as the identity."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Frames(nn.Module):
    """A feature pyramid like the detector's. (n, 8, h, w) gives features at strides 16 and 8."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(8, 16, 2), conv(16, 32, 2), conv(32, 32), conv(32, 64, 2), conv(64, 64, size=1))
        self.middle = nn.Sequential(conv(64, 80, 2), conv(80, 80), conv(80, 80))
        self.coarse = nn.Sequential(conv(80, 112, 2), conv(112, 112), conv(112, 112), conv(112, 80, size=1))
        self.blend, self.head = conv(80, 64), conv(64, 64)
        self.out = nn.Conv2d(64, FINE, 4, 2, 1)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine = self.fine(pictures)
        middle = self.middle(fine)
        middle = middle + _upsample(self.coarse(middle))
        fine = self.head(fine + _upsample(self.blend(middle)))
        return self.out(fine), fine


def _over_time(layer: nn.Conv2d, maps: torch.Tensor, length: int) -> torch.Tensor:
    """A (3, 1) convolution along the frames of (clips * length, channels, h, w)."""
    _, channels, height, width = maps.shape
    runs = maps.permute(0, 2, 3, 1).reshape(-1, length, height * width, channels).permute(0, 3, 1, 2)
    return layer(runs).permute(0, 2, 3, 1).reshape(-1, height, width, channels).permute(0, 3, 1, 2)


class Mixer(nn.Module):
    """A convolution in time, then one in space."""

    def __init__(self, width: int, gap: int, reach: int = 1) -> None:
        super().__init__()
        self.time = nn.Conv2d(width, width, (3, 1), padding=(gap, 0), dilation=(gap, 1))
        self.space = _zero_init(nn.Conv2d(width, width, 3, padding=reach, dilation=reach))

    def forward(self, maps: torch.Tensor, length: int) -> torch.Tensor:
        return maps + self.space(_over_time(self.time, maps, length).relu())


class Attention(nn.Module):
    """Over the middle axis of (n, length, COARSE). In time, two heads look back and two ahead, near and far."""

    def __init__(self, in_time: bool = True) -> None:
        super().__init__()
        self.in_time, self.norm = in_time, nn.LayerNorm(COARSE)
        self.qkv, self.out = nn.Linear(COARSE, 3 * COARSE), _zero_init(nn.Linear(COARSE, COARSE))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        count, length, _ = rows.shape
        query, key, value = self.qkv(self.norm(rows)).reshape(count, length, 3, 4, COARSE // 4).permute(2, 0, 3, 1, 4)
        bias = None
        if self.in_time:
            frames = torch.arange(length, device=rows.device)
            ahead = (frames - frames[:, None]).to(query.dtype)
            bias = torch.stack(
                [-slope * gap.relu() - 30 * (-gap).relu() for slope in (0.04, 0.3) for gap in (ahead, -ahead)]
            )[None]
        mixed = functional.scaled_dot_product_attention(query, key, value, bias)
        return rows + self.out(mixed.transpose(1, 2).reshape(count, length, COARSE))


class TokenLayer(nn.Module):
    """On (clips, length, TOKENS, COARSE): each token over time, the tokens among themselves, and a short perceptron."""

    def __init__(self) -> None:
        super().__init__()
        self.time, self.others, self.norm = Attention(), Attention(in_time=False), nn.LayerNorm(COARSE)
        self.widen, self.narrow = (
            nn.Conv2d(COARSE, 2 * COARSE, (3, 1), padding=(1, 0)),
            _zero_init(nn.Conv2d(2 * COARSE, COARSE, 1)),
        )

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        length = tokens.shape[1]
        tokens = self.time(tokens.transpose(1, 2).reshape(-1, length, COARSE)).reshape(-1, TOKENS, length, COARSE)
        tokens = self.others(tokens.transpose(1, 2).reshape(-1, TOKENS, COARSE)).reshape(-1, length, TOKENS, COARSE)
        return tokens + self.narrow(self.widen(self.norm(tokens).permute(0, 3, 1, 2)).relu()).permute(0, 2, 3, 1)


class Clip(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.where = nn.Conv2d(8, FINE, 1)
        self.fine = nn.ModuleList([Mixer(FINE, 1), Mixer(FINE, 2), Mixer(FINE, 1, 2)])
        self.down = nn.Conv2d(FINE, COARSE, 4, 2, 1)
        self.coarse = nn.ModuleList(
            Mixer(COARSE, gap, reach) for gap, reach in ((1, 1), (3, 2), (1, 1), (6, 2), (1, 1))
        )
        self.memory = nn.ModuleList(Attention() for _ in range(3))
        self.overall = nn.ModuleList(_zero_init(nn.Conv2d(COARSE, COARSE, 1)) for _ in range(2))
        self.lift, self.gaze = nn.Conv2d(FINE, COARSE, 1), nn.Conv2d(COARSE, TOKENS * ATTENTION_MAPS, 1)
        self.gather, self.own = (
            nn.Linear(ATTENTION_MAPS * (COARSE + 1), COARSE),
            nn.Parameter(0.5 * torch.randn(TOKENS, COARSE)),
        )
        self.layers = nn.Sequential(*(TokenLayer() for _ in range(4)), nn.LayerNorm(COARSE))
        self.out = _zero_init(nn.Linear(COARSE, SEAT.stop))
        self.out.bias.data[: SEAT.start] = torch.tensor([-3, -5, -2, -5, -4, -2])

    def forward(self, maps: torch.Tensor, length: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Return logits (clips, length, TOKENS, SEAT.stop), attention (clips * length, maps, h, w) and features."""
        height, width = maps.shape[2:]
        y, x = torch.meshgrid(
            *(torch.linspace(-1, 1, side, device=maps.device) for side in (height, width)), indexing="ij"
        )
        radius = (x * x + y * y).sqrt() + 0.05
        places = [x, y, radius, x / radius, y / radius, x * y, x * x - y * y, torch.ones_like(x)]
        maps = maps + (self.where.weight * torch.stack(places)).sum(1) + self.where.bias[:, None, None]
        for mixer in self.fine:
            maps = mixer(maps, length)
        coarse, cells = self.down(maps.relu()), height * width // 4
        for number, mixer in enumerate(self.coarse):
            coarse = mixer(coarse, length)
            if number % 2:
                coarse = coarse + self.overall[number // 2](coarse.amax((2, 3), keepdim=True)).expand_as(coarse)
            else:
                rows = (
                    coarse.permute(0, 2, 3, 1)
                    .reshape(-1, length, cells, COARSE)
                    .transpose(1, 2)
                    .reshape(-1, length, COARSE)
                )
                rows = self.memory[number // 2](rows).reshape(-1, cells, length, COARSE).transpose(1, 2)
                coarse = rows.reshape(-1, height // 2, width // 2, COARSE).permute(0, 3, 1, 2)
        maps = (self.lift(maps) + _upsample(coarse)).relu()
        attention = self.gaze(maps)
        logits = attention.flatten(2)
        seen = logits.softmax(-1).to(maps.dtype) @ maps.permute(0, 2, 3, 1).flatten(1, 2)
        seen = torch.cat([seen, (logits.amax(-1, keepdim=True) / 8).to(seen.dtype)], -1)
        tokens = self.gather(seen.reshape(-1, length, TOKENS, ATTENTION_MAPS * (COARSE + 1))) + self.own
        return self.out(self.layers(tokens)), attention, maps


class Spotter(nn.Module):
    """`pieces` segments a frame, and `arms` gives each cell of an arm its seat."""

    def __init__(self) -> None:
        super().__init__()
        self.frames, self.clip = Frames(), Clip()
        self.pieces, self.arms = nn.Conv2d(64, CLASSES, 1), nn.Conv2d(COARSE, BEARINGS + 1, 1)
        self.pieces.bias.data[:] = -4


def as_input(pictures: torch.Tensor, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """(clips, length, h, w, 4) bytes, whose fourth is ignored, as (clips * length, 8, h, w)."""
    levels = pictures.to(dtype).mul_(1 / 127.5).sub_(1)
    levels[..., 3] = 0
    change = torch.zeros_like(levels)
    torch.sub(levels[:, 1:], levels[:, :-1], out=change[:, 1:])
    wide = [part.view(torch.int64) for part in (levels, change)]  # A few wide copies are quicker than many narrow ones.
    return torch.cat(wide, -1).view(dtype).flatten(0, 1).permute(0, 3, 1, 2)
