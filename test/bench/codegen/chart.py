"""Draws docs/compile.svg: `./dev bench --json codegen | python3 chart.py > docs/compile.svg`."""

import json
import math
import sys

LABELS = {
    "jit_vs_exprtk": "JIT call / ExprTk",
    "jit_vs_gcc": "JIT call / gcc -O2",
    "vm_vs_exprtk": "VM call / ExprTk",
    "compile_vs_symengine": "compile / SymEngine's LLVM",
    "batch_vs_numpy": "loop nest / NumPy",
    "batch_vs_gcc": "loop nest / gcc -O3",
    "arrays_vs_numpy": "arrays / NumPy",
    "arrays_vs_gcc": "arrays / gcc -O3",
    "c_vs_inductor": "kernel C / Inductor's C++",
}
ROW_HEIGHT = 26
TOP = 40


def place(ratio: float) -> int:
    return round(330 + 130 * math.log10(ratio))


def text(x: int, y: int, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def main() -> None:
    ratios = json.loads(sys.stdin.readlines()[-1])
    bottom = TOP + ROW_HEIGHT * len(LABELS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 28}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(360, 20, "Times faster: geometric mean (bar) and worst case (dot)", "middle"),
    ]
    for tick in (0.1, 1, 10, 100):
        colour = "black" if tick == 1 else "#ccc"
        parts.append(f'<path d="M{place(tick)} {TOP - 6}V{bottom}" stroke="{colour}"/>')
        parts.append(text(place(tick), bottom + 18, f"{tick}x", "middle"))
    for row, (key, label) in enumerate(LABELS.items()):
        y = TOP + ROW_HEIGHT * row + 10
        start, end = sorted((place(1), place(ratios[key])))
        parts += [
            text(190, y + 4, label, "end"),
            f'<path d="M{start} {y}H{end}" stroke="#7aa6d6" stroke-width="16"/>',
            f'<circle cx="{place(ratios[key + "_worst"])}" cy="{y}" r="3.5"/>',
            text(end + 6, y + 4, f"{ratios[key]:.3g}", "start"),
        ]
    print("\n".join([*parts, "</svg>"]))


if __name__ == "__main__":
    main()
