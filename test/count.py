"""Prints `N passed, N failed` for the test cases in the log of a run of `meson test`."""

import json
import re
import sys


def count(result: str, output: str) -> tuple[int, int]:
    """A test whose cases cannot be counted is one case."""
    passed, failed = 0, 0
    if catch := re.search(r"^All tests passed \(.* in (\d+) test case", output, re.M):
        passed = int(catch[1])
    elif catch := re.search(r"^test cases:.*?(?:(\d+) passed.*?)?(\d+) failed", output, re.M):
        passed, failed = int(catch[1] or 0), int(catch[2])
    elif unit := re.search(r"^Ran (\d+) tests? in .*\n\n(?:OK|FAILED)(.*)", output, re.M):
        others = {name: int(n) for name, n in re.findall(r"(\w+)=(\d+)", unit[2])}
        failed = others.get("failures", 0) + others.get("errors", 0)
        passed = max(0, int(unit[1]) - sum(others.values()))
    elif result == "OK":
        passed = 1
    return passed, failed if result in ("OK", "SKIP") else max(failed, 1)


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as log:
        tests = [json.loads(line) for line in log]
    counts = [count(t["result"], t.get("stdout", "") + t.get("stderr", "")) for t in tests]
    print(f"{sum(c[0] for c in counts)} passed, {sum(c[1] for c in counts)} failed")


if __name__ == "__main__":
    main()
