"""Plain results."""

from typing import NamedTuple

from ._core import Expr


class CCode(NamedTuple):
    """C to splice into a kernel. Each piece but the expressions is whole lines, or empty."""

    includes: str
    helpers: str
    setup: str
    body: str
    expressions: list[str]
    symbols: dict[str, str]
    """What the code calls each symbol."""
    bits: int


class Frame(NamedTuple):
    """A line of the traced program."""

    file: str
    line: int
    function: str


class Guard(NamedTuple):
    """A condition that a trace relied on or asserted, and where; the outermost frame is first."""

    expr: Expr
    stack: list[Frame]
    message: str
