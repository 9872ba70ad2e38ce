"""Times every feature through each interface, on a small input and on large ones."""

import argparse
import importlib
import importlib.util
import json
import resource
import subprocess
import time
from collections.abc import Callable
from typing import Any

import inputs

Times = dict[str, float]
SIZES = (10, 10_000, 100_000)


def make_input(seed: int, nodes: int) -> dict[str, Any]:
    index = inputs.index(seed, nodes)
    return {
        "index": index,
        "goal": f"({index}) % 64 < n + i",
        "guards": inputs.guards(seed, nodes),
        "ranges": inputs.RANGES,
        "point": inputs.POINT,
    }


def least_time(action: Callable[[], object], clock: Callable[[], float]) -> float:
    """The least nanoseconds of the calls that fill 50 ms; three at least, within a second."""
    times: list[float] = []
    while sum(times) < (1 if len(times) < 3 else 0.05):
        start = clock()
        action()
        times.append(clock() - start)
    return min(times) * 1e9


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command_features(command: str, given: dict[str, Any]) -> dict[str, Callable[[], object]]:
    """Each is a whole process, which also starts, parses and prints."""
    ranges = [f"--range={name}={lo}..{hi}" for name, (lo, hi) in given["ranges"].items()]
    point = [f"--at={name}={value}" for name, value in given["point"].items()]

    def run(name: str, text: str, *options: str) -> Callable[[], object]:
        def action() -> None:
            done = subprocess.run(
                [command, name, "-", *options], input=text, text=True, capture_output=True
            )
            if done.returncode in (1, 2):
                raise RuntimeError(done.stderr[:1000])

        return action

    index = given["index"]
    return {
        "evaluate": run("eval", index, *point),
        "range": run("range", index, *ranges),
        "counterexample": run("prove", given["goal"], *ranges),
        "simplify": run("simplify", index, *ranges),
        "expand": run("simplify", index, "--expand", *ranges),
        "symbolic_bounds": run("range", index, "--loop=i", "--loop=j", *ranges),
        "check_width": run("range", index, "--bits=32", *ranges),
        "print_c": run("c", index, *ranges),
        "tabulate": run("table", index, "--loop=i=32", "--loop=j=32", *point[2:]),
        "guards": run("guards", "\n".join(given["guards"])),
    }


class Depth:
    def constant(self, value: object) -> int:
        return 0

    def otherwise(self, name: str, *operands: int) -> int:
        return 1 + max(operands)


def python_features(given: dict[str, Any]) -> dict[str, Callable[[], object]]:
    symwalk: Any = importlib.import_module("symwalk")
    index, goal = symwalk.parse(given["index"]), symwalk.parse(given["goal"])
    ranges, point = given["ranges"], given["point"]
    sizes = {name: point[name] for name in "nw"}
    analyzer = symwalk.Analyzer()

    def in_scope(question: Callable[..., object], *arguments: object) -> Callable[[], object]:
        def action() -> object:
            with analyzer.assuming(ranges=ranges):
                return question(*arguments)

        return action

    return {
        "parse": lambda: symwalk.parse(given["index"]),
        "to_text": lambda: str(index),
        "evaluate": lambda: index.evaluate(point),
        "substitute": lambda: index.subs({"i": "j"}),
        "interp": lambda: symwalk.interp(Depth(), dict.fromkeys(point, 0), index),
        "range_of": lambda: symwalk.range_of(index, ranges),
        "range": in_scope(analyzer.range, index),
        "prove": in_scope(analyzer.prove, goal),
        "counterexample": in_scope(analyzer.counterexample, goal),
        "simplify": in_scope(analyzer.simplify, index),
        "expand": in_scope(analyzer.expand, index),
        "multiple_of": in_scope(analyzer.multiple_of, index, 4),
        "solve": in_scope(analyzer.solve, goal, "i"),
        "symbolic_bounds": in_scope(analyzer.symbolic_bounds, index, ["i", "j"]),
        "stride": in_scope(analyzer.stride, index, "i"),
        "vector_stride": in_scope(analyzer.vector_stride, index, "i", 8),
        "check_width": in_scope(analyzer.fits, index, 32),
        "print_c": in_scope(symwalk.print_c_function, index, analyzer),
        "print_python": lambda: symwalk.print_python_function(index),
        "smt": in_scope(analyzer.smt_proof, goal),
        "compile": in_scope(symwalk.compile, index, analyzer),
        "tabulate": lambda: symwalk.compile(index).tabulate({"i": 32, "j": 32}, sizes),
    }


def measure(args: argparse.Namespace, nodes: int) -> dict[str, Times]:
    given = make_input(args.seed, nodes)
    native = subprocess.check_output(
        [args.native, f"--feature={args.feature}"] if args.feature else [args.native],
        input=json.dumps(given),
        text=True,
    )
    times: dict[str, Times] = json.loads(native)
    interfaces = {"command": (command_features(args.command, given), children_time)}
    if importlib.util.find_spec("symwalk"):
        interfaces["Python"] = (python_features(given), time.perf_counter)
    for interface, (features, clock) in interfaces.items():
        times[interface] = {
            name: least_time(action, clock)
            for name, action in features.items()
            if args.feature in (None, name)
        }
    return times


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("native", help="the program that times Program and ex")
    parser.add_argument("command", help="the symwalk command")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--feature", help="time this one alone")
    args = parser.parse_args()

    small, middle, large = (measure(args, nodes) for nodes in SIZES)
    counts = [times["Program"].pop("nodes") for times in (small, middle, large)]
    print("nodes:", *counts)
    print("Each cell is microseconds on the smallest / milliseconds on the largest.")
    print("| feature |", " | ".join(small), "| growth |")
    print("| --- " * (len(small) + 2) + "|")
    worst = 0.0
    for name in small["Program"]:
        cells = [
            f"{rounded(times[name] / 1e3)} / {rounded(large[interface][name] / 1e6)}"
            if name in times
            else ""
            for interface, times in small.items()
        ]
        growth = max(large[i][name] / middle[i][name] for i in small if name in small[i])
        worst = max(worst, growth)
        print(f"| `{name}` |", " | ".join(cells), f"| {growth:.0f} |")
    print(json.dumps({"width_worst_growth": round(worst, 1)}))


if __name__ == "__main__":
    main()
