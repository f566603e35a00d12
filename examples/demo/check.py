"""Checks that sanrun found the demo's planted bugs, and nothing else: check.py RESULT_FOLDER EXIT_CODE."""

import json
import sys
from pathlib import Path

# Each red test, with the kind and the function of its findings.
PLANTED = {
    "Gemm.TakesMoreSplitsThanColumns": ["memory-leak in make_workspace"],
    "Shape.RepeatsTheLastRow": ["heap-use-after-free in repeat_last_row"],
    "Norm.OfNegativeValues": [],
}


def main(folder: Path, exit_code: int) -> int:
    if exit_code != 1:
        print(f"sanrun should have exited with 1, for red tests, but exited with {exit_code}.", file=sys.stderr)
        return 1
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    findings = {finding["id"]: f"{finding['kind']} in {finding['function']}" for finding in results["findings"]}
    found = {
        test["name"]: [findings[id] for id in test["findings"]]
        for test in results["tests"]
        if test["status"] != "passed"
    }
    if found != PLANTED or len(findings) != sum(map(len, PLANTED.values())):
        print(f"Planted: {PLANTED}\nFound:   {found}\nAll findings: {findings}", file=sys.stderr)
        return 1
    for name, kinds in found.items():
        print(f"  {name}: {', '.join(kinds) or 'a failed assertion'}")
    print(f"sanrun found the {len(found)} planted bugs; the other {len(results['tests']) - len(found)} tests passed.")
    print(f"The reports are in {folder}.")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
