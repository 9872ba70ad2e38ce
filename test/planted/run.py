"""Plants each fault in a copy of the checkout, one at a time, and sees that its suite fails."""

import argparse
import subprocess
import sys
from pathlib import Path

from faults import FAULTS


def build(root: Path, suite: str) -> None:
    command = ["ninja", "-C", "build", f"test/test_{suite}"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout)


def passes(root: Path, suite: str) -> bool:
    build(root, suite)
    command = ["timeout", "120", f"build/test/test_{suite}", "--abort"]
    return subprocess.run(command, cwd=root, capture_output=True).returncode == 0


def survives(root: Path, suite: str, file: str, right: str, wrong: str) -> bool:
    path = root / file
    source = path.read_text()
    if source.count(right) != 1:
        sys.exit(f"{file} does not have this just once, so update faults.py: {right}")
    path.write_text(source.replace(right, wrong))
    try:
        return passes(root, suite)
    finally:
        path.write_text(source)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev plant", description=__doc__)
    parser.add_argument("root", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("numbers", type=int, nargs="*", help="the faults to plant; all by default")
    args = parser.parse_args()

    every = [
        (suite, file, right, wrong)
        for suite, files in FAULTS.items()
        for file, changes in files.items()
        for right, wrong in changes
    ]
    chosen = {number: every[number] for number in args.numbers or range(len(every))}
    for suite in {fault[0] for fault in chosen.values()}:
        if not passes(args.root, suite):
            sys.exit(f"the suite {suite} fails with no fault planted")
    survivors = 0
    for number, fault in chosen.items():
        survived = survives(args.root, *fault)
        survivors += survived
        print(number, "SURVIVED" if survived else "caught", fault[1], fault[2].strip(), flush=True)
    print(f"{len(chosen) - survivors} of {len(chosen)} caught")
    sys.exit(survivors != 0)


if __name__ == "__main__":
    main()
