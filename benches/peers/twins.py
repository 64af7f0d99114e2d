"""A PyTorch twin of each architecture, from base codes to logits.

An ensemble's twin gives its members' logits side by side; `head` combines them.
"""

from __future__ import annotations

from collections.abc import Callable

import torch
from layers import Apply, Encoding, Flatten, Weights, pad, residual, same
from torch import Tensor, nn
from torch.nn import Sequential


def relu() -> nn.Module:
    return nn.ReLU(inplace=True)


def mean() -> nn.Module:
    return Apply(lambda x: x.mean(tuple(range(2, x.dim()))))


def side_by_side(parts: list[nn.Module]) -> nn.Module:
    return Apply(lambda x, *parts: torch.cat([part(x) for part in parts], 1), *parts)


def dranetsplicer(w: Weights) -> nn.Module:
    def attention(name: str) -> nn.Module:
        width = len(w.tensors[f"{name}.attention.weight"])
        conv = nn.Conv1d(1, 1, width, padding=width // 2, bias=False)
        w.load(f"{name}.attention.weight", conv.weight, lambda kernel: kernel.permute(2, 1, 0))
        shape = (-1, channels, 1) if w.flat else (-1, channels, 1, 1)
        return Apply(lambda x, mean, conv: x * conv(mean(x).unsqueeze(1)).sigmoid().reshape(shape), mean(), conv)

    # The four bases share one batch norm.
    shared = Apply(lambda x, norm: norm(x.reshape(-1, 1, *x.shape[2:])).reshape(x.shape), w.norm("stem.norm"))
    layers, channels = [Encoding(w.flat, "ATGC"), shared, relu(), w.conv("stem.conv", padded=False)], 64
    for number, stage in enumerate(w.card["architecture"]["stages"], 1):
        pool = w.pool("Avg", stage["pool"])
        name = f"conv_block{number}"
        main = Sequential(attention(name), w.unit(f"{name}.first"), pool, w.unit(f"{name}.second"))
        layers.append(residual(main, Sequential(w.unit(f"{name}.shortcut"), pool)))
        name, channels = f"identity_block{number}", stage["filters"]
        layers.append(residual(Sequential(attention(name), w.unit(f"{name}.first"), w.unit(f"{name}.second"))))
    return Sequential(*layers, mean(), w.dense("output"))


def resnet(w: Weights) -> nn.Module:
    def conv_norm(name: str, stride: int, size: tuple[int, int]) -> list[nn.Module]:
        return [w.conv(f"{name}.conv", stride, size=size), w.norm(f"{name}.norm")]

    length = w.card["window"]["length"]
    layers = [Encoding(False, "ATGC", image=True), *conv_norm("stem", 2, (4, length)), relu()]
    length = -(-length // 2)
    layers += [pad(*same(3, 2, length), *same(3, 2, 2)), nn.MaxPool2d(3, 2)]
    length = -(-length // 2)
    for name in sorted({name.rsplit(".", 3)[0] for name in w.tensors if name.startswith("stage")}):
        projects = name.endswith("block1")
        stride = 2 if projects and not name.startswith("stage1") else 1
        shortcut = Sequential(*conv_norm(f"{name}.shortcut", stride, (1, length))) if projects else None
        main = conv_norm(f"{name}.1", stride, (1, length))
        length = -(-length // stride)
        for number in (2, 3):
            if f"{name}.{number}.conv.bias" in w.tensors:
                main += [relu(), *conv_norm(f"{name}.{number}", 1, (1, length))]
        layers += [residual(Sequential(*main), shortcut), relu()]
    return Sequential(*layers, mean(), w.dense("output"))


def deep_splicer(w: Weights) -> nn.Module:
    units = [
        Sequential(w.unit(f"block{block}.{unit}"), w.pool("Max", 2))
        for block in range(1, 5)
        for unit in ("first", "second")
    ]
    head = [w.dense("dense1"), relu(), w.dense("dense2"), relu(), nn.Flatten(), w.dense("output")]
    return Sequential(Encoding(w.flat), *units, Apply(lambda x: x.flatten(2).transpose(1, 2)), *head)


def embedded(w: Weights) -> nn.Module:
    """`[length, batch, channels]`."""
    table = nn.Embedding(len(w.tensors["embedding"]), len(w.tensors["embedding"][0]))
    w.load("embedding", table.weight)
    return Sequential(Apply(torch.t), table, nn.Dropout(0.25))


def bilstm_gru(w: Weights) -> nn.Module:
    layers = [w.recurrent(kind, [f"{kind}.forward", f"{kind}.backward"]) for kind in ("lstm", "gru")]
    final_states = Apply(lambda x, lstm, gru: gru(lstm(x)[0])[1].transpose(0, 1).flatten(1), *layers)
    return Sequential(embedded(w), final_states, w.dense("output"))


class Peepholes(nn.Module):
    """PyTorch has no LSTM with peepholes. ONNX has, so the export leaves them to be added."""

    def __init__(self, w: Weights, name: str) -> None:
        super().__init__()
        self.lstm = w.recurrent("lstm", [name])
        self.peepholes = nn.Parameter(torch.empty_like(w.tensors[f"{name}.peepholes"]))
        w.load(f"{name}.peepholes", self.peepholes)

    def forward(self, x: Tensor) -> tuple[Tensor]:
        if torch.onnx.is_in_onnx_export():
            return (self.lstm(x)[0],)
        matrix, recurrent, bias, _ = self.lstm.parameters()
        output = cell = x.new_zeros(x.shape[1], self.lstm.hidden_size)
        outputs, peepholes = [], self.peepholes.unbind()
        for sums in nn.functional.linear(x, matrix, bias):
            admit, retain, candidate, show = torch.addmm(sums, output, recurrent.t()).chunk(4, 1)
            admit, retain = admit.addcmul(cell, peepholes[0]), retain.addcmul(cell, peepholes[1])
            cell = (retain.sigmoid() * cell).addcmul(admit.sigmoid(), candidate.tanh())
            output = show.addcmul(cell, peepholes[2]).sigmoid() * cell.tanh()
            outputs.append(output)
        return (torch.stack(outputs),)


def one_way(w: Weights) -> nn.Module:
    kind, names = w.card["architecture"]["name"], [name for name in ("layer1", "layer2") if f"{name}.bias" in w.tensors]
    layers = [
        Apply(lambda x, layer: layer(x)[0], Peepholes(w, name) if kind == "lstm" else w.recurrent(kind, [name]))
        for name in names
    ]
    return Sequential(embedded(w), *layers, Apply(lambda x: x[-1]), w.dense("output"))


def splicefinder(w: Weights) -> nn.Module:
    return Sequential(
        Encoding(w.flat),
        w.conv("conv"),
        relu(),
        Flatten(),
        w.dense("dense"),
        relu(),
        nn.Dropout(0.3),
        w.dense("output"),
    )


def splicerover(w: Weights) -> nn.Module:
    layers: list[nn.Module] = [Encoding(w.flat)]
    for number, pool in enumerate([1, 1, 3, 4, 4], 1):
        layers += [w.conv(f"conv{number}", padded=False), relu(), w.pool("Max", pool), nn.Dropout(0.2)]
    return Sequential(*layers, Flatten(), w.dense("dense"), relu(), nn.Dropout(0.2), w.dense("output"))


def ensemblesplice(w: Weights) -> nn.Module:
    members: list[nn.Module] = []
    for member, (pools, dropout) in enumerate(
        [([1, 1, 1], 0.2), ([1, 7, 3], 0.35), ([6, 3], 0.2), ([1, 1, 3], 0.2)], 1
    ):
        layers, length = [], w.card["window"]["length"]
        for number, pool in enumerate(pools, 1):
            layers += [w.conv(f"member{member}.conv{number}"), relu(), w.pool("Max", pool, length)]
            length = -(-length // pool)
        members.append(Sequential(*layers, Flatten(), nn.Dropout(dropout), w.dense(f"member{member}.output")))
    return Sequential(Encoding(w.flat), side_by_side(members))


def splice2deep(w: Weights) -> nn.Module:
    def member(name: str, image: nn.Module, breadth: int) -> nn.Module:
        pools = [nn.MaxPool2d((breadth, pool)) for pool in (3, 3, 3, 4, 5, 6, 7, 8)]
        branches = side_by_side(
            [Sequential(w.conv(f"{name}.conv{width}"), pool, relu(), Flatten()) for width, pool in enumerate(pools, 1)]
        )
        return Sequential(image, branches, nn.Dropout(0.1), w.dense(f"{name}.output"))

    def trinucleotides(codes: Tensor) -> Tensor:
        first, second, third = (codes[:, start : site + start] for start in range(3))
        known = (first < 4) & (second < 4) & (third < 4)
        index = torch.where(known, 16 * first + 4 * second + third, 64)
        return nn.functional.embedding(index, torch.eye(65, 64, device=codes.device)).transpose(1, 2).unsqueeze(2)

    site, image = w.card["window"]["offsets"][0], Encoding(False, image=True, values=(1, 1, 1.5, 2))
    downstream = Sequential(Apply(lambda codes: codes[:, site + 2 :]), image)
    return side_by_side(
        [member("member1", image, 4), member("member2", Apply(trinucleotides), 1), member("member3", downstream, 4)]
    )


def head(w: Weights) -> nn.Module:
    """From a twin's logits to probabilities."""
    name = w.card["architecture"]["name"]
    sigmoids = Apply(lambda x: x.sigmoid() / x.sigmoid().sum(1, keepdim=True))
    if name == "ensemblesplice":
        return Sequential(Apply(lambda x: (x[:, 0::2] > x[:, 1::2]).float()), w.dense("combiner"), sigmoids)
    if name == "splice2deep":
        members = Apply(lambda x: x.reshape(-1, 3, 2).softmax(2).flatten(1))
        both = Apply(lambda x: torch.cat([x, -x], 1).sigmoid())
        return Sequential(members, w.dense("combiner.hidden"), relu(), w.dense("combiner.output"), both)
    return sigmoids if name in ("lstm", "gru", "irnn") else nn.Softmax(1)


def spliceai(w: Weights) -> nn.Module:
    """SpliceAI-10k as it was published, with padded convolutions, to each base's probabilities."""

    def tapped(x: Tensor, *parts: nn.Module) -> Tensor:
        total: Tensor = parts[0](x)
        for group, tap in zip(parts[1::2], parts[2::2], strict=True):
            x = group(x)
            total = total + tap(x)
        return total

    parts: list[nn.Module] = [w.conv("stem.skip")]
    for group, dilation in enumerate([1, 4, 10, 25], 1):
        names = [[f"group{group}.unit{unit}.{half}" for half in ("first", "second")] for unit in range(1, 5)]
        units = [residual(Sequential(*[w.unit(name, dilation=dilation) for name in unit])) for unit in names]
        parts += [Sequential(*units), w.conv(f"group{group}.skip")]
    return Sequential(Encoding(w.flat), w.conv("stem"), Apply(tapped, *parts), w.conv("output"), nn.Softmax(1))


TWINS: dict[str, Callable[[Weights], nn.Module]] = {
    "dranetsplicer": dranetsplicer,
    **dict.fromkeys(["resnet18", "resnet34", "resnet50"], resnet),
    "deep-splicer": deep_splicer,
    "bilstm-gru": bilstm_gru,
    **dict.fromkeys(["lstm", "gru", "irnn"], one_way),
    "splicefinder": splicefinder,
    "splice2deep": splice2deep,
    "ensemblesplice": ensemblesplice,
    "splicerover": splicerover,
}


def twin(w: Weights) -> nn.Module:
    return TWINS[w.card["architecture"]["name"]](w)
