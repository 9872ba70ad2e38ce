"""Seeded inputs of a given number of distinct nodes, as text."""

import math
import random

RANGES = {"i": (0, 1023), "j": (0, 63), "n": (1, 512), "w": (8, 64)}
POINT = {"i": 700, "j": 9, "n": 48, "w": 14}

# Each takes subexpressions a and b, a constant k and a size s. Beside it is about how many nodes
# it adds that no other part of the expression has.
UNARY = [
    ("({a} + {k}) // {s}", 2),
    ("({a} + {k}) % {s}", 2),
    ("{c}*({a}) // {d}", 2),
    ("ModularIndexing({a} + {k}, {c}, {s})", 2),
    ("Min({a}, {s} + {k})", 2),
]
BINARY = [
    ("({a}) + ({b})", 1),
    ("Max({a}, {b})", 1),
    ("({a}) % {s}*{s} + ({b})", 3),
    ("Where(j < {c}, {a}, {b})", 1),
]


def tree(draw: random.Random, nodes: int) -> str:
    words = {"k": draw.randrange(1, 1000), "c": draw.randint(2, 9), "d": draw.randint(2, 16)}
    size = draw.choice("nw")
    if nodes <= 2:
        return f"{draw.choice('ij')} + {words['k']}*{size}"
    if nodes < 6 or draw.random() < 0.4:
        form, own = draw.choice(UNARY)
        return form.format(a=tree(draw, nodes - own), s=size, **words)
    form, own = draw.choice(BINARY)
    left = round((nodes - own) * draw.uniform(0.3, 0.7))
    return form.format(a=tree(draw, left), b=tree(draw, nodes - own - left), s=size, **words)


def index(seed: int, nodes: int) -> str:
    """A sum of about the square root of `nodes` trees."""
    draw = random.Random(seed)
    if nodes <= 20:
        return f"i*w + {tree(draw, nodes // 3)}"
    # Equal subexpressions are one node, and a larger expression has more of those.
    nodes += nodes * nodes // 290_000
    count = math.isqrt(nodes)
    return " + ".join(f"({tree(draw, nodes // count)})" for _ in range(count))


def guards(seed: int, nodes: int) -> list[str]:
    """What a trace asks of many sizes, three guards to a size. All hold where each size is 720."""
    draw = random.Random(seed)
    sizes = max(nodes // 10, 1)
    lines = []
    for size in range(sizes):
        other, k = draw.randrange(sizes), draw.randint(2, 6)
        lines += [
            f"(s{size} + {k}) // {k} > {draw.randint(1, 9)}",
            f"s{size} % {k} == 0",
            f"s{size} <= {k}*s{other}",
        ]
    return lines
