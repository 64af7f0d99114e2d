"""PyTorch layers that take their weights, by name, from a snurp model file.

Each runtime has its favourite form, so a twin comes in two. A *flat* one has 1-D layers, on
`[batch, channels, length]`. The other has 2-D layers, on `[batch, channels, breadth, length]`, and can run
channels-last.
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

    def __init__(self, path: str, flat: bool = False) -> None:
        with safe_open(path, "pt") as file:
            self.card: dict[str, Any] = json.loads(file.metadata()["snurp"])["card"]
            self.tensors: dict[str, Tensor] = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        # These have true images.
        self.flat = flat and not self.card["architecture"]["name"].startswith(("resnet", "splice2deep"))
        self.uses: list[tuple[str, Tensor, Layout]] = []

    def load(self, name: str, target: Tensor | None, layout: Layout = lambda tensor: tensor) -> None:
        assert target is not None
        with torch.no_grad():
            target.copy_(layout(self.tensors[name]))
        self.uses.append((name, target, layout))

    def conv(
        self, name: str, stride: int = 1, padded: bool = True, size: tuple[int, int] = (1, 1), dilation: int = 1
    ) -> nn.Module:
        """A convolution, padded as Keras pads an input of `size`, or not at all."""
        kernel = self.tensors[f"{name}.weight"]
        shape = (kernel.shape[1] if kernel.dim() == 4 else 1, kernel.shape[0])
        spans = [(width - 1) * dilation + 1 for width in shape]
        pads = [same(span, stride, length) if padded else (0, 0) for span, length in zip(spans, size, strict=True)]
        even = all(before == after for before, after in pads)
        conv = convolution(
            self.flat,
            kernel.shape[-2],
            kernel.shape[-1],
            shape,
            stride,
            (pads[0][0], pads[1][0]) if even else (0, 0),
            dilation,
        )

        def layout(kernel: Tensor) -> Tensor:
            return kernel.reshape(*shape[::-1], *kernel.shape[-2:]).permute(3, 2, 1, 0).reshape(conv.weight.shape)

        self.load(f"{name}.weight", conv.weight, layout)
        self.load(f"{name}.bias", conv.bias)
        return conv if even else nn.Sequential(pad(*pads[1], *pads[0]), conv)

    def pool(self, kind: str, width: int, length: int | None = None) -> nn.Module:
        """`Max` or `Avg`, along the length. One that is padded follows a ReLU, so zeros never win."""
        if width == 1:
            return nn.Identity()
        pool: nn.Module = getattr(nn, f"{kind}Pool1d")(width) if self.flat else getattr(nn, f"{kind}Pool2d")((1, width))
        return nn.Sequential(pad(*same(width, width, length)), pool) if length and length % width else pool

    def norm(self, name: str) -> nn.Module:
        norm = (nn.BatchNorm1d if self.flat else nn.BatchNorm2d)(
            len(self.tensors[f"{name}.gamma"]), eps=1e-3, momentum=0.01
        )
        for part, target in [
            ("gamma", norm.weight),
            ("beta", norm.bias),
            ("mean", norm.running_mean),
            ("variance", norm.running_var),
        ]:
            self.load(f"{name}.{part}", target)
        return norm

    def unit(self, name: str, padded: bool = True, dilation: int = 1) -> nn.Sequential:
        """Batch norm, ReLU, convolution."""
        return nn.Sequential(
            self.norm(f"{name}.norm"),
            nn.ReLU(inplace=True),
            self.conv(f"{name}.conv", padded=padded, dilation=dilation),
        )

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
            for ours, theirs in [
                ("weight", "weight_ih"),
                ("recurrent", "weight_hh"),
                ("bias", "bias_ih"),
                ("recurrent_bias", "bias_hh"),
            ]:
                if f"{name}.{ours}" in self.tensors:
                    self.load(f"{name}.{ours}", getattr(layer, f"{theirs}_{way}"), layout)
        return layer


def same(width: int, stride: int, length: int) -> tuple[int, int]:
    """Keras's padding before and after."""
    total = max(0, (-(-length // stride) - 1) * stride + width - length)
    return total // 2, total - total // 2


def pad(*sides: int) -> nn.Module:
    return Apply(lambda x: nn.functional.pad(x, sides))


def convolution(
    flat: bool,
    inputs: int,
    outputs: int,
    shape: tuple[int, int],
    stride: int = 1,
    padding: tuple[int, int] = (0, 0),
    dilation: int = 1,
) -> nn.Conv1d | nn.Conv2d:
    if flat:
        return nn.Conv1d(inputs, outputs, shape[1], stride, padding[1], dilation)
    return nn.Conv2d(inputs, outputs, shape, stride, padding, (1, dilation))


class Encoding(nn.Module):
    """Base codes `[batch, length]` to one-hot, with a channel for each base or as a one-channel image."""

    table: Tensor

    def __init__(
        self, flat: bool, order: str = "ACGT", image: bool = False, values: tuple[float, ...] = (1, 1, 1, 1)
    ) -> None:
        super().__init__()
        self.register_buffer(
            "table",
            torch.tensor([[float(base == letter) for letter in order] for base in "ACGTN"]) * torch.tensor(values),
        )
        self.flat, self.image = flat, image

    def forward(self, codes: Tensor) -> Tensor:
        x = nn.functional.embedding(codes, self.table).transpose(1, 2)
        return x if self.flat else x.unsqueeze(1 if self.image else 2)


class Flatten(nn.Module):
    """Position by position, as Keras flattens."""

    def forward(self, x: Tensor) -> Tensor:
        return x.flatten(2).transpose(1, 2).flatten(1)


class Apply(nn.Module):
    """A function of some modules and the input."""

    def __init__(self, function: Callable[..., Tensor], *parts: nn.Module) -> None:
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x, *self.parts)


def residual(main: nn.Module, shortcut: nn.Module | None = None) -> nn.Module:
    return Apply(lambda x, main, shortcut: main(x) + shortcut(x), main, shortcut or nn.Identity())
