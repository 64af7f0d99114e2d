"""Writes openspliceai.tsv: PyTorch's probabilities on the bundled excerpt, by padded convolutions.

Run it from the checkout's root, with the folder of OpenSpliceAI's checkpoints as its argument.
"""

import gzip
import sys
from pathlib import Path

import torch
from torch.nn import functional

START, END, SIDE = 1_000, 7_000, 5_000


def predict(weights, bases):
    def conv(name, x, dilation=1):
        return functional.conv1d(x, weights[f"{name}.weight"], weights[f"{name}.bias"], 1, "same", dilation)

    def rectify(name, x):
        parts = [weights[f"{name}.{part}"] for part in ("running_mean", "running_var", "weight", "bias")]
        return functional.leaky_relu(functional.batch_norm(x, *parts), 0.1)

    x = conv("initial_conv", torch.tensor([[[float(base == letter) for base in bases] for letter in "ACGT"]]))
    skip = conv("initial_skip.conv", x)
    for place in range(20):
        name, dilation = f"residual_units.{place}", (1, 4, 10, 25)[place // 5]
        if f"{name}.conv.weight" in weights:
            skip = skip + conv(f"{name}.conv", x)
        elif f"{name}.conv1.weight" in weights:
            y = conv(f"{name}.conv1", rectify(f"{name}.batchnorm1", x), dilation)
            x = x + conv(f"{name}.conv2", rectify(f"{name}.batchnorm2", y), dilation)
    return conv("final_conv", skip).softmax(1)[0, 1:, SIDE:-SIDE].T.tolist()


with gzip.open("examples/data/arabidopsis.fa.gz", "rt") as file:
    forward = "".join(line.strip() for line in file if not line.startswith(">")).upper()[START:END]
reverse = forward[::-1].translate(str.maketrans("ACGT", "TGCA"))
with Path(__file__).with_suffix(".tsv").open("w") as out:
    for path in sorted(Path(sys.argv[1]).glob("*.pt")):
        rows = predict(torch.load(path, "cpu", weights_only=True), "N" * SIDE + reverse + "N" * SIDE)
        for place, (acceptor, donor) in enumerate(rows):
            if max(acceptor, donor) > 0.01 or place % 500 == 1:
                print(path.name, place, f"{acceptor:.7f}", f"{donor:.7f}", sep="\t", file=out)
