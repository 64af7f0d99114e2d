"""The `shap` package's DeepExplainer on a Keras twin of DRANetSplicer.

Its PyTorch explainer does not see the attention product, so this twin is needed beside the other.
"""

from __future__ import annotations

import json
import os
import time
import warnings
from typing import Any

import numpy as np
from safetensors import safe_open
from timing import Job, read, serve


def twin(path: str) -> Any:
    """From one-hot windows, in the order A, T, G, C, to probabilities."""
    import keras
    from keras import layers

    with safe_open(path, "np") as file:
        card = json.loads(file.metadata()["snurp"])["card"]
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

    def loaded(layer: Any, x: Any, name: str, *parts: str) -> Any:
        y = layer(x)
        layer.set_weights([tensors[f"{name}.{part}"] for part in parts])
        return y

    def norm_relu(x: Any, name: str) -> Any:
        return layers.ReLU()(
            loaded(layers.BatchNormalization(), x, f"{name}.norm", "gamma", "beta", "mean", "variance")
        )

    def conv(x: Any, name: str, padding: str = "same") -> Any:
        width, _, filters = tensors[f"{name}.conv.weight"].shape
        return loaded(layers.Conv1D(filters, width, padding=padding), x, f"{name}.conv", "weight", "bias")

    def unit(x: Any, name: str) -> Any:
        return conv(norm_relu(x, name), name)

    def attention(x: Any, name: str) -> Any:
        gate = layers.Conv1D(
            1, len(tensors[f"{name}.attention.weight"]), padding="same", use_bias=False, activation="sigmoid"
        )
        gates = loaded(gate, layers.Reshape((-1, 1))(layers.GlobalAveragePooling1D()(x)), f"{name}.attention", "weight")
        return layers.Multiply()([x, layers.Reshape((1, -1))(gates)])

    windows = keras.Input((card["window"]["length"], 4))
    x = conv(layers.Reshape((-1, 4))(norm_relu(layers.Reshape((-1, 1))(windows), "stem")), "stem", "valid")
    for number, stage in enumerate(card["architecture"]["stages"], 1):
        name, pool = f"conv_block{number}", layers.AveragePooling1D(stage["pool"])
        x = unit(pool(unit(attention(x, name), f"{name}.first")), f"{name}.second") + pool(unit(x, f"{name}.shortcut"))
        name = f"identity_block{number}"
        x = unit(unit(attention(x, name), f"{name}.first"), f"{name}.second") + x
    probabilities = loaded(
        layers.Dense(2, activation="softmax"), layers.GlobalAveragePooling1D()(x), "output", "weight", "bias"
    )
    # Only the site's own class, as snurp explains.
    return keras.Model(
        windows,
        layers.Dense(1, use_bias=False, kernel_initializer=keras.initializers.Constant([[1], [0]]))(probabilities),
    )


def explain(job: Job) -> Job:
    """Writes each position's score, and gives the windows a second once the graph is traced."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    import shap
    import tensorflow as tf
    from shap.explainers._deep import deep_tf

    tf.config.threading.set_intra_op_parallelism_threads(job["threads"])
    for linear in ("AddV2", "Rsqrt", "Neg"):
        deep_tf.op_handlers[linear] = deep_tf.passthrough
    one_hot = np.eye(5, dtype=np.float32)[:, [0, 3, 2, 1]]
    windows, references = one_hot[read(job["windows"])], one_hot[read(job["references"])]
    explainer = shap.DeepExplainer(twin(job["model"]), references)
    explainer.shap_values(windows[:1], check_additivity=False)
    start = time.perf_counter()
    scores = explainer.shap_values(windows, check_additivity=False)
    seconds = time.perf_counter() - start
    np.savetxt(job["output"], scores.sum((2, 3)).reshape(-1))
    return {"rate": len(windows) / seconds, "settings": f"shap {shap.__version__}"}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    serve({"explain": explain})
