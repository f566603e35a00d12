"""Writes the journals of 64 shards that never ran, for the benchmark of `sanrun merge`."""

import json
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


def write_shards(parent: Path, tests: int) -> list[Path]:
    folders = [parent / f"shard-{shard}" for shard in range(1, SHARDS + 1)]
    for shard, folder in enumerate(folders, 1):
        folder.mkdir(parents=True)
        lines = (json.dumps(record) + "\n" for record in journal_records(shard, tests // SHARDS))
        (folder / "journal.jsonl").write_text("".join(lines))
    return folders
