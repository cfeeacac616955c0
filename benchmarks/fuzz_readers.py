"""Feed the readers damaged scores: each must end in a piece or in one of our own errors.

    python -m benchmarks.fuzz_readers [--cases 20000] [--seed 0]

The cases run in a child process under a memory cap, each with a time cap, so that a crash or a
hang is reported too. A failing input is saved in the current folder.
"""

import argparse
import json
import random
import re
import resource
import signal
import subprocess
import sys
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

from m21nets.errors import M21NetsError
from m21nets.readers.files import read_bytes
from m21nets.score.packing import pack_pieces, unpack_pieces
from tests.readers import mei_samples, musescore_samples, samples

SAMPLES = samples.SAMPLES | {
    "movements.musicxml": samples.work().encode(),
    "movements.krn": samples.KERN_WORK.encode(),
    "unreleased.mid": samples.UNTIDY_MIDI,
    "sample.mei": mei_samples.MEI.encode(),
    "second.mscx": musescore_samples.MSCX2.encode(),
    "fourth.mscx": musescore_samples.MSCX4.encode(),
    "sample.mscz": musescore_samples.mscz(musescore_samples.MSCX4),
}
SECONDS_PER_CASE = 10
MEMORY_BYTES = 2 << 30
_NUMBERS = (
    b"0 -1 1 7 255 32768 999999 2147483648 1e308 nan inf 0.5 1/0 99999999999999999999".split()
)


def damaged(seed: int) -> tuple[str, bytes]:
    """A sample's name, and its bytes after one to four accidents."""
    rng = random.Random(seed)
    name = rng.choice(sorted(SAMPLES))
    data = SAMPLES[name]
    for _ in range(rng.choice((1, 1, 2, 4))):
        at, other = (rng.randrange(len(data) + 1) for _ in range(2))
        span, lines = rng.choice((1, 2, 5, 20, 200)), data.split(b"\n")
        numbers = list(re.finditer(rb"[0-9]+", data))
        match rng.randrange(9):
            case 0:
                data = data[:at]
            case 1:
                data = data[:at] + data[at + span :]
            case 2 | 3:
                data = data[:at] + rng.randbytes(1) + data[at + 1 :]
            case 4:
                data = data[:at] + data[other : other + span] * rng.choice((1, 2, 300)) + data[at:]
            case 5 | 6 if numbers:
                number = rng.choice(numbers)
                data = data[: number.start()] + rng.choice(_NUMBERS) + data[number.end() :]
            case 7:
                del lines[rng.randrange(len(lines))]
                data = b"\n".join(lines)
            case _:
                lines.insert(rng.randrange(len(lines)), rng.choice(lines))
                data = b"\n".join(lines)
    return name, data


def outcome(name: str, data: bytes) -> str:
    """``"read"`` or ``"refused"``; anything else, a table that makes no sense included, raises."""
    try:
        with warnings.catch_warnings(action="error"):
            for piece in read_bytes(data, name):
                notes = piece.notes
                assert (np.diff(notes["onset"]) >= 0).all()
                assert (np.diff(piece.bars["start"]) >= 0).all()
                assert (piece.timing.end >= piece.timing.onset).all()
                assert np.isfinite(notes["beat"]).all()
                assert set(notes["part"].tolist()) <= set(piece.parts)
                assert len(piece.to_rows()) == len(notes)
                assert np.isfinite(piece.seconds(piece.end))
                records, tables = pack_pieces([piece])
                saved = json.loads(json.dumps(records, allow_nan=False))
                assert unpack_pieces(saved, tables)[0].notation == piece.notation
    except M21NetsError as error:
        return "refused" if name in str(error) else "nameless"
    return "read"


def _work(first: int, stop: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    for seed in range(first, stop):
        signal.alarm(SECONDS_PER_CASE)
        try:
            result = outcome(*damaged(seed))
        except Exception:
            traceback.print_exc(limit=-2)
            result = "failed"
        print(result, flush=True)


def run(first: int, count: int) -> list[str]:
    """The outcome of each case; where the child dies, another takes over from the next."""
    results: list[str] = []
    while len(results) < count:
        span = ["--work", str(first + len(results)), str(first + count)]
        child = subprocess.run(
            [sys.executable, "-m", "benchmarks.fuzz_readers", *span],
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(__file__).parents[1],
        )
        results += child.stdout.split()
        if child.returncode > 0:
            raise SystemExit("the child process could not start")
        if child.returncode:
            results.append(f"ended by {signal.Signals(-child.returncode).name}")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--work", type=int, nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        _work(*options.work)
        return
    results = run(options.seed, options.cases)
    print(dict(Counter(results)))
    faults = [(s, r) for s, r in enumerate(results, options.seed) if r not in ("read", "refused")]
    for seed, result in faults[:20]:
        name, data = damaged(seed)
        Path(f"fuzz-{seed}-{name}").write_bytes(data)
        print(f"fuzz-{seed}-{name}: {result}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
