"""ONNX Runtime as a peer. It never imports PyTorch, which would slow its start."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from timing import CONTEXT, Job, rate, read, serve


def session(job: Job, path: str) -> Callable[[NDArray[np.int64]], Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job["threads"]
    runtime = onnxruntime.InferenceSession(path, options)
    return lambda codes: runtime.run(None, {"codes": codes})[0]


def best(job: Job, inputs: list[NDArray[np.int64]], items: Callable[[NDArray[np.int64]], int]) -> Job:
    """The fastest form of the twin on the first input, and then that form's fastest input."""

    def speed(path: str, codes: NDArray[np.int64], share: float = 1 / 6) -> float:
        return rate(partial(sessions[path], codes), items(codes), share * job["seconds"])

    sessions = {path: session(job, path) for path in job["onnx"]}
    path = max(sessions, key=lambda path: speed(path, inputs[0]))
    codes = max(inputs, key=partial(speed, path))
    return {
        "rate": speed(path, codes, 1),
        "settings": f"{path.removesuffix('.onnx')}, {' x '.join(map(str, codes.shape))}",
    }


def classify(job: Job) -> Job:
    codes = read(job["windows"])
    return best(job, [codes[:batch] for batch in job["batches"]], len)


def scan(job: Job) -> Job:
    """Bases a second on both strands. The context at each end of a chunk is not held against it."""
    chunks = [np.random.default_rng(0).integers(0, 4, (1, length)) for length in (20_000, 50_000)]
    return best(job, chunks, lambda codes: codes.size // 2)


def classify_file(job: Job) -> None:
    np.savetxt(job["output"], session(job, job["onnx"][0])(read(job["windows"])), "%.6f", "\t")


def scan_file(job: Job) -> None:
    run, codes = session(job, job["onnx"][0]), read(job["windows"])[0]
    strands = np.stack([codes, np.where(codes < 4, 3 - codes, 4)[::-1]])
    probabilities = run(np.pad(strands, [(0, 0), (CONTEXT, CONTEXT)], constant_values=4))[:, 1:, ..., CONTEXT:-CONTEXT]
    np.savetxt(job["output"], np.argwhere(probabilities > 0.9), "%d", "\t")


if __name__ == "__main__":
    serve({"classify": classify, "scan": scan, "classify_file": classify_file, "scan_file": scan_file})
