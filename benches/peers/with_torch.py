"""PyTorch as a peer, and as an independent check of snurp's forward passes and gradients."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from layers import Encoding, Weights
from timing import CONTEXT, Job, rate, read, serve
from torch import Tensor, nn
from twins import Peepholes, head, spliceai, twin


def export(model: nn.Module, codes: Tensor, path: str, varying: dict[int, str]) -> None:
    import onnx  # Only here, so that it does not count towards PyTorch's memory.

    torch.onnx.export(
        model.eval(), (codes,), path, input_names=["codes"], dynamic_axes={"codes": varying}, dynamo=False
    )
    if layers := [module for module in model.modules() if isinstance(module, Peepholes)]:
        exported = onnx.load(path)
        for node, layer in zip([node for node in exported.graph.node if node.op_type == "LSTM"], layers, strict=True):
            node.input.append(f"{node.name}/peepholes")
            in_onnx_order = layer.peepholes.detach()[[0, 2, 1]].reshape(1, -1).numpy()
            exported.graph.initializer.append(onnx.numpy_helper.from_array(in_onnx_order, node.input[-1]))
        onnx.save(exported, path)


def export_spliceai(job: Job) -> None:
    """Exports the twin, and writes each base's probabilities of an acceptor and a donor."""
    codes = nn.functional.pad(torch.from_numpy(read(job["windows"])), (CONTEXT, CONTEXT), value=4)
    for flat, path in zip([True, False], job["onnx"], strict=True):
        model = spliceai(Weights(job["model"], flat))
        export(model, codes, path, {0: "batch", 1: "length"})
    with torch.no_grad():
        np.savetxt(job["output"], model(codes).reshape(3, -1)[1:, CONTEXT:-CONTEXT].T.numpy(), "%.7f", "\t")


def check(job: Job) -> Job:
    """Exports the twin, writes its probabilities, and compares its gradients with snurp's."""
    codes = torch.from_numpy(read(job["windows"]))
    for flat, path in zip([True, False], job["onnx"], strict=True):
        weights = Weights(job["model"], flat)
        model = twin(weights)
        uses, whole = list(weights.uses), nn.Sequential(model, head(weights)).eval()
        export(whole, codes[:2], path, {0: "batch"})
    with torch.no_grad():
        np.savetxt(job["output"], whole(codes).numpy(), "%.7f", "\t")

    # The loss is the sum of each member's first logit over the even windows.
    model.train(job["training"])
    model(codes[: job["batch"]])[0::2, 0 :: len(weights.card["window"]["kinds"]) + 1].sum().backward()
    ours = Weights(job["gradients"]).tensors
    pairs = [(layout(ours[name]), parameter.grad) for name, parameter, layout in uses if parameter.grad is not None]
    length = sum(float(theirs.square().sum()) for _, theirs in pairs) ** 0.5
    return {"gradients": sum(float((ours - theirs).square().sum()) for ours, theirs in pairs) ** 0.5 / length}


def in_form(model: Any, flat: bool) -> Any:
    """Unless the twin is flat, makes its weights and its input channels-last."""
    if not flat:
        encoding = next(module for module in model.modules() if isinstance(module, Encoding))
        encoding.register_forward_hook(lambda _, __, x: x.contiguous(memory_format=torch.channels_last))
        model.to(memory_format=torch.channels_last)
    return model


def step(job: Job, settings: Job) -> Callable[[], object]:
    """Classifies one batch, or trains on it."""
    weights, device = Weights(job["model"], not settings["channels_last"]), job["device"]
    model: Any = twin(weights) if job["train"] else nn.Sequential(twin(weights), head(weights))
    classes = len(weights.card["window"]["kinds"]) + 1
    weights.tensors.clear()
    in_form(model.to(device).train(job["train"]), not settings["channels_last"])
    codes = torch.from_numpy(read(job["windows"], settings["batch"]))
    run = torch.compile(model, options={"freezing": not job["train"]}) if settings["compile"] else model
    if not job["train"]:
        return torch.no_grad()(lambda: run(codes.to(device)).cpu())

    optimiser: torch.optim.Optimizer = {
        "sgd": lambda: torch.optim.SGD(model.parameters(), 1e-3, 0.9, nesterov=True, fused=True),
        "adam": lambda: torch.optim.Adam(model.parameters(), fused=True),
        "nadam": lambda: torch.optim.NAdam(model.parameters(), 1e-5, foreach=True),
    }[job["optimiser"]]()

    def train() -> float:
        logits = run(codes.to(device)).reshape(-1, classes)
        loss = nn.functional.cross_entropy(logits, torch.randint(classes, (len(logits),), device=device))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        return loss.item()

    return train


def tune(job: Job) -> Job:
    """The fastest batch size and memory format, and then whether compiling helps."""

    def speed(settings: Job) -> float:
        return rate(step(job, settings), settings["batch"], job["seconds"] / 6)

    formats = [False, True] if any(tensor.dim() > 2 for tensor in Weights(job["model"]).tensors.values()) else [False]
    tried = [{"batch": batch, "channels_last": last, "compile": False} for batch in job["batches"] for last in formats]
    best = max(tried, key=speed) if len(tried) > 1 else tried[0]
    return max([best, best | {"compile": True}], key=speed) if job["compile"] else best


def time(job: Job) -> Job:
    settings = job["settings"]
    words = [f"batch {settings['batch']}", *(word for word in ("channels_last", "compile") if settings[word])]
    return {"rate": rate(step(job, settings), settings["batch"], job["seconds"]), "settings": ", ".join(words)}


def gradcam(job: Job) -> Job:
    """Writes Captum's maps on DRANetSplicer's last convolution, and times its fastest settings."""
    import captum
    from captum.attr import LayerAttribution, LayerGradCam

    def mapper(flat: bool) -> Callable[[Tensor], Tensor]:
        weights = Weights(job["model"], flat)
        model = in_form(nn.Sequential(twin(weights), head(weights)).eval(), flat).requires_grad_(False)
        layer = [module for module in model.modules() if isinstance(module, nn.Conv1d | nn.Conv2d)][-1]
        # With only this layer's weights to differentiate, nothing before it is recorded.
        method = LayerGradCam(model, layer.requires_grad_(True))

        def maps(codes: Tensor) -> Tensor:
            coarse = method.attribute(codes, target=0, relu_attributions=True).detach().flatten(2)
            fine: Tensor = LayerAttribution.interpolate(
                coarse / coarse.amax(2, keepdim=True).clamp(min=1e-30), (codes.shape[1],), "linear"
            )
            return fine

        return maps

    codes, mappers = torch.from_numpy(read(job["windows"])), [mapper(True), mapper(False)]
    np.savetxt(job["output"], mappers[0](codes).numpy().reshape(-1))
    tried = [(partial(maps, codes[:batch]), batch) for maps in mappers for batch in (8, 32)]
    best = max(tried, key=lambda choice: rate(choice[0], choice[1], job["seconds"] / 6))
    return {"rate": rate(*best, job["seconds"]), "settings": f"Captum {captum.__version__}"}


def versions(_: Job) -> str:
    import onnxruntime

    return f"PyTorch {torch.__version__.split('+')[0]} and ONNX Runtime {onnxruntime.__version__}"


def with_threads(task: Callable[[Job], object]) -> Callable[[Job], object]:
    def run(job: Job) -> object:
        torch.set_num_threads(job["threads"])
        torch.set_flush_denormal(True)
        torch.backends.cudnn.benchmark = True
        return task(job)

    return run


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    serve({task.__name__: with_threads(task) for task in (export_spliceai, check, tune, time, gradcam, versions)})
