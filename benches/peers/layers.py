"""PyTorch layers that take their weights, by name, from a snurp model file.

Tensors are `[batch, channels, length, breadth]`, so that a twin can run channels-first or -last.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn

Layout = Callable[[Tensor], Tensor]


class Weights:
    """A model file, which remembers the PyTorch parameter that each tensor became."""

    def __init__(self, path: str) -> None:
        with safe_open(path, "pt") as file:
            self.card: dict[str, Any] = json.loads(file.metadata()["snurp"])["card"]
            self.tensors: dict[str, Tensor] = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        self.uses: list[tuple[str, Tensor, Layout]] = []

    def load(self, name: str, target: Tensor | None, layout: Layout = lambda tensor: tensor) -> None:
        assert target is not None
        with torch.no_grad():
            target.copy_(layout(self.tensors[name]))
        self.uses.append((name, target, layout))

    def conv(self, name: str, stride: int = 1, padded: bool = True, size: tuple[int, int] | None = None) -> nn.Module:
        """A convolution, padded as Keras pads an input of `size`, or not at all."""
        kernel = self.tensors[f"{name}.weight"]
        shape = (kernel.shape[0], kernel.shape[1] if kernel.dim() == 4 else 1)
        pads = [same(width, stride, length) if padded else (0, 0) for width, length in zip(shape, size or (1, 1), strict=True)]
        even = all(before == after for before, after in pads)
        padding = (pads[0][0], pads[1][0]) if even else (0, 0)
        conv = nn.Conv2d(kernel.shape[-2], kernel.shape[-1], shape, stride, padding)
        self.load(f"{name}.weight", conv.weight, lambda kernel: kernel.reshape(*shape, *kernel.shape[-2:]).permute(3, 2, 0, 1))
        self.load(f"{name}.bias", conv.bias)
        return conv if even else nn.Sequential(nn.ZeroPad2d((*pads[1], *pads[0])), conv)

    def norm(self, name: str) -> nn.Module:
        norm = nn.BatchNorm2d(len(self.tensors[f"{name}.gamma"]), eps=1e-3, momentum=0.01)
        for part, target in [("gamma", norm.weight), ("beta", norm.bias), ("mean", norm.running_mean), ("variance", norm.running_var)]:
            self.load(f"{name}.{part}", target)
        return norm

    def unit(self, name: str, padded: bool = True) -> nn.Sequential:
        """Batch norm, ReLU, convolution."""
        return nn.Sequential(self.norm(f"{name}.norm"), nn.ReLU(inplace=True), self.conv(f"{name}.conv", padded=padded))

    def dense(self, name: str) -> nn.Linear:
        dense = nn.Linear(*self.tensors[f"{name}.weight"].shape)
        self.load(f"{name}.weight", dense.weight, torch.t)
        self.load(f"{name}.bias", dense.bias)
        return dense

    def recurrent(self, kind: str, names: list[str]) -> nn.RNNBase:
        """A layer of the kind `lstm`, `gru` or `irnn`, with a name for each direction."""
        sizes = (len(self.tensors[f"{names[0]}.weight"]), len(self.tensors[f"{names[0]}.recurrent"]))
        options: dict[str, Any] = {"nonlinearity": "relu"} if kind == "irnn" else {}
        build: Any = {"lstm": nn.LSTM, "gru": nn.GRU, "irnn": nn.RNN}[kind]
        layer: nn.RNNBase = build(*sizes, bidirectional=len(names) == 2, **options)

        def layout(tensor: Tensor) -> Tensor:
            """PyTorch has the GRU's reset gate before its update gate."""
            return torch.cat([tensor.t().chunk(3)[gate] for gate in (1, 0, 2)]) if kind == "gru" else tensor.t()

        for name, way in zip(names, ["l0", "l0_reverse"], strict=False):
            getattr(layer, f"bias_hh_{way}").data.zero_()
            for ours, theirs in [("weight", "weight_ih"), ("recurrent", "weight_hh"), ("bias", "bias_ih"), ("recurrent_bias", "bias_hh")]:
                if f"{name}.{ours}" in self.tensors:
                    self.load(f"{name}.{ours}", getattr(layer, f"{theirs}_{way}"), layout)
        return layer


def same(width: int, stride: int, length: int) -> tuple[int, int]:
    """Keras's padding before and after."""
    total = max(0, (-(-length // stride) - 1) * stride + width - length)
    return total // 2, total - total // 2


def max_pool(width: int, stride: int, length: int) -> nn.Module:
    """Along the length, padded as Keras pads. It follows a ReLU, so zeros never win."""
    pool = nn.MaxPool2d((width, 1), (stride, 1))
    padding = same(width, stride, length)
    return nn.Sequential(nn.ZeroPad2d((0, 0, *padding)), pool) if any(padding) else pool


class Encoding(nn.Module):
    """Base codes `[batch, length]` to one-hot `[batch, 4, length, 1]`, or to a one-channel image."""

    table: Tensor

    def __init__(self, order: str = "ACGT", image: bool = False, values: tuple[float, ...] = (1, 1, 1, 1)) -> None:
        super().__init__()
        self.register_buffer("table", torch.tensor([[float(base == letter) for letter in order] for base in "ACGTN"]) * torch.tensor(values))
        self.image = image

    def forward(self, codes: Tensor) -> Tensor:
        image = nn.functional.embedding(codes, self.table)
        return image.unsqueeze(1) if self.image else image.unsqueeze(2).permute(0, 3, 1, 2)


class Flatten(nn.Module):
    """Position by position, as Keras flattens."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


class Apply(nn.Module):
    """A function of some modules and the input."""

    def __init__(self, function: Callable[..., Tensor], *parts: nn.Module) -> None:
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x, *self.parts)


def residual(main: nn.Module, shortcut: nn.Module | None = None) -> nn.Module:
    return Apply(lambda x, main, shortcut: main(x) + shortcut(x), main, shortcut or nn.Identity())
