#!/usr/bin/env python3
"""Merges 64 made-up shards of 100,000 and of 1,000,000 tests in all, and prints the time and memory of each."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SHARDS = 64
BATCH = 1000


def journal_records(shard: int, count: int) -> Iterator[dict[str, object]]:
    """One process for each batch, whose last test leaks."""
    yield {"journal": "sanrun", "format": 1}
    yield {"event": "run", "run_id": str(shard), "shard": shard, "shard_count": SHARDS, "tests_in_all_shards": count * SHARDS}
    yield {"event": "binary", "name": "gemm-test", "path": "/build/gemm-test"}
    names = [f"Sizes/Gemm.Split/f32_r_NN_{shard}_{test}_128_128_alpha_1_beta_0" for test in range(count)]
    yield {"event": "tests", "file": "gemm.cpp", "names": names, "lines": [1] * count}
    yield {"event": "finding", "finding": {"id": "9f2c41d07be3", "tool": "lsan", "kind": "memory-leak"}}
    for process, first in enumerate(range(0, count, BATCH), 1):
        *green, red = range(first, min(first + BATCH, count))
        yield {"event": "process", "process": process, "purpose": "batch", "tests": [[first, red]]}
        columns = {"processes": [process] * len(green), "microseconds": [1500] * len(green)}
        yield {"event": "passes", "tests": green, "verdicts": green, **columns}
        failed = {"status": "failed", "findings": ["9f2c41d07be3"]}
        yield {"event": "sighting", "id": "9f2c41d07be3", "process": process, "test": red, "bytes": 64, "objects": 1}
        yield {"event": "attempt", "test": red, "attempt": {"process": process, **failed}}
        yield {"event": "verdict", "test": red, "verdict": failed}
    yield {"event": "run_end", "seconds": 1}


def measure(sanrun: Path, tests: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, f"shard-{shard}") for shard in range(1, SHARDS + 1)]
        for shard, folder in enumerate(folders, 1):
            folder.mkdir()
            lines = (json.dumps(record) + "\n" for record in journal_records(shard, tests // SHARDS))
            (folder / "journal.jsonl").write_text("".join(lines))
        with subprocess.Popen([sanrun, "merge", *folders, "--out", Path(scratch, "merged")], stdout=subprocess.DEVNULL) as merge:
            _, status, usage = os.wait4(merge.pid, 0)
        if os.waitstatus_to_exitcode(status) != 1:
            sys.exit("the merge did not report the leak")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{tests:>9,} tests: {seconds:.1f} s of CPU time, {usage.ru_maxrss // 1024} MiB", flush=True)
    return seconds


if __name__ == "__main__":
    executable = Path(sys.argv[1] if len(sys.argv) > 1 else "build/bin/sanrun")
    small = measure(executable, 100_000)
    print(f"ten times the tests: {measure(executable, 1_000_000) / small:.1f} times the time")
