"""What the hook did."""

from dataclasses import dataclass, field


@dataclass
class Usage:
    """Of one hooked function. A call that was passed on is one that PyTorch answered."""

    calls: int = 0
    passed_on: int = 0
    seconds: float = 0.0
    pytorch_seconds: float = 0.0


@dataclass(frozen=True)
class Disagreement:
    """A question on which the checking mode found fault with one side."""

    function: str
    question: str
    ours: str
    pytorch: str
    #: "symwalk is wrong", "PyTorch is wrong" or "symwalk is weaker", with any point that shows it.
    finding: str

    @property
    def is_pytorch_fault(self) -> bool:
        return self.finding.startswith("PyTorch")

    def __str__(self) -> str:
        return (
            f"{self.function}({self.question}): symwalk gives {self.ours} and PyTorch gives "
            f"{self.pytorch}; {self.finding}"
        )


@dataclass
class Summary:
    """Calls and time by function, and the checking mode's findings. `str` gives a table."""

    functions: dict[str, Usage] = field(default_factory=dict)
    disagreements: list[Disagreement] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"{'function':<24}{'calls':>8}{'seconds':>9}{'passed on':>11}{'seconds':>9}"]
        lines += [
            f"{name:<24}{use.calls:>8}{use.seconds:>9.3f}{use.passed_on:>11}"
            f"{use.pytorch_seconds:>9.3f}"
            for name, use in self.functions.items()
        ]
        return "\n".join(lines + [str(each) for each in self.disagreements])
