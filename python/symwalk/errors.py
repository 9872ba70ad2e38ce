"""The library's errors. Each is an `Error`, and the built-in exception that fits it."""


class Error(Exception):
    """Any error of symwalk's. The object that raised it remains usable."""


class ParseError(Error, ValueError):
    """Text that is not an expression."""


class UnknownFunctionError(ParseError):
    """A call of a name that is no operation."""


class ArityError(Error, TypeError):
    """The wrong number of operands or arguments."""


class OperandTypeError(Error, TypeError):
    """An operand or a value of the wrong type."""


class UnboundSymbolError(Error, LookupError):
    """A symbol with no value."""


class NameClashError(Error, ValueError):
    """Two different things with one name."""


class UndefinedError(Error, ArithmeticError):
    """Evaluation at a point where the expression has no value."""


class UnsupportedError(Error, NotImplementedError):
    """A node that the handler, or the library, has no meaning for."""


class LimitError(Error, OverflowError):
    """An expression or an integer past one of the library's limits."""


class ContradictionError(Error, ValueError):
    """Ranges or facts that no point satisfies."""


class WidthError(Error, OverflowError):
    """A value that does not fit the machine type asked for."""


class UndecidedError(Error, TypeError):
    """A decision that the known facts do not settle."""


class ArgumentError(Error, ValueError):
    """Any other misuse."""
