"""Runs the benchmarks of a build folder one after another, and merges their ratios."""

import argparse
import json
import os
import subprocess
import sys
from typing import Any


def ratios_of(benchmark: dict[str, Any], options: list[str]) -> dict[str, float]:
    """Shows a benchmark's output as it comes, and reads its last line."""
    with subprocess.Popen(
        benchmark["cmd"] + options,
        env=os.environ | benchmark["env"],
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdout is not None
        last = ""
        for line in process.stdout:
            print(last, end="", flush=True)
            last = line
    if process.returncode != 0:
        sys.exit(f"{last}the benchmark {benchmark['name']} failed")
    return dict(json.loads(last))


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="Other options, written --name=value, go to the benchmarks.",
    )
    parser.add_argument("--build", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--json", action="store_true", help="end with one line of all ratios")
    parser.add_argument("names", nargs="*", help="the benchmarks to run; all by default")
    args, options = parser.parse_known_args()

    listing = subprocess.check_output(["meson", "introspect", "--benchmarks", args.build])
    benchmarks = {benchmark["name"]: benchmark for benchmark in json.loads(listing)}
    for name in args.names:
        if name not in benchmarks:
            parser.error(f"there is no benchmark {name}; choose from {', '.join(benchmarks)}")

    ratios: dict[str, float] = {}
    for name in args.names or benchmarks:
        print(f"== {name}", flush=True)
        ratios |= ratios_of(benchmarks[name], options)
    if args.json:
        print(json.dumps(ratios))


if __name__ == "__main__":
    main()
