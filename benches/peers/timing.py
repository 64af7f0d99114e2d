"""What the peers' programs share: their job, their input and their clock."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Job = dict[str, Any]

# Bases that SpliceAI-10k reads on either side.
CONTEXT = 5000

CODES = np.array(["ACGTN".find(chr(byte).upper()) % 5 for byte in range(256)], dtype=np.int64)


def serve(tasks: dict[str, Callable[[Job], Any]]) -> None:
    """Does the task that the JSON on the command line names, and prints its answer as JSON."""
    job = json.loads(sys.argv[1])
    print(json.dumps(tasks[job["task"]](job)))


def read(path: str, most: int = 4096) -> NDArray[np.int64]:
    """`[records, length]` base codes, from FASTA with a line to a record."""
    with Path(path).open("rb") as file:
        lines = [line.strip() for _, line in zip(range(2 * most), file, strict=False)][1::2]
    return CODES[np.frombuffer(b"".join(lines), np.uint8)].reshape(len(lines), -1)


def rate(step: Callable[[], object], items: int, seconds: float) -> float:
    """Items a second, once two steps have warmed up."""
    step()
    step()
    start, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds or not steps:
        step()
        steps += 1
    return items * steps / elapsed
