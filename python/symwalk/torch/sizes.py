"""Arithmetic on SymInts: each result is simplified as it is made, and remembered."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import sympy
import torch
from torch.fx.experimental.proxy_tensor import get_proxy_mode
from torch.fx.experimental.sym_node import SymNode

Method = Callable[[Any, Any], Any]

#: SymNode's methods, and what each does to hints.
METHODS: dict[str, Method] = {
    "_add": operator.add,
    "_sub": operator.sub,
    "_mul": operator.mul,
    "_int_floordiv": operator.floordiv,
    "_mod": operator.mod,
    "_sym_min": min,
    "_sym_max": max,
    "_eq": operator.eq,
    "_ne": operator.ne,
    "_lt": operator.lt,
    "_le": operator.le,
    "_gt": operator.gt,
    "_ge": operator.ge,
}


def _is_plain(env: Any) -> bool:
    """Export turns guards into assertions in the graph and solves them by their form, and the other
    two modes want to see each operation."""
    return not (
        env.prefer_deferred_runtime_asserts_over_guards
        or torch.compiler.is_exporting()
        or env._translation_validation_enabled
        or torch._logging._internal.GET_DTRACE_STRUCTURED
    )


def hooked_method(
    name: str,
    results_of: Callable[[Any], dict[Any, Any] | None],
    simplify: Callable[[Any, Any], Any],
) -> Method:
    """`results_of` gives a ShapeEnv's store of results, or None if PyTorch is to be left alone."""
    method = getattr(SymNode, name)
    on_hints = METHODS[name]

    @functools.wraps(method)
    def hooked(left: Any, right: Any) -> Any:
        env = left.shape_env
        # Sizes that depend on data have no hint. Run-time assertions on them are traced as sizes
        # too, and must not be folded by their own truth. A tracer calls again, with itself off.
        if (
            type(left._hint) is not int
            or type(getattr(right, "_hint", None)) is not int
            or env is None
            or get_proxy_mode()
            or not _is_plain(env)
            or (results := results_of(env)) is None
        ):
            return method(left, right)
        key = name, id(left._expr), id(right._expr)
        if (known := results.get(key)) is not None:
            hint = on_hints(left._hint, right._hint)
            return SymNode(known[0], env, type(hint), hint, optimized_summation=known[1])
        node = method(left, right)
        if node.pytype is int and isinstance(node._expr, sympy.Expr) and not node._expr.is_Atom:
            simpler = simplify(env, node._expr)
            if simpler != node._expr:
                node = SymNode(simpler, env, int, node._hint)
        # The entry holds the operands, so that no other objects can take their addresses.
        results[key] = node._expr, node._optimized_summation, left._expr, right._expr
        return node

    return hooked
