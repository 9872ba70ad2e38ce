"""Puts symwalk's answers in the place of PyTorch's functions."""

import contextlib
import functools
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy
from torch._dynamo import convert_frame
from torch._guards import ShapeGuard, SLoc
from torch._inductor import compile_fx, sizevars
from torch.fx.experimental import _size_hinting
from torch.fx.experimental.sym_node import SymNode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._sympy import value_ranges

from ..errors import Error, UnsupportedError
from . import checking, decisions, shortcuts, sizes
from .bounds import bound
from .frames import with_room_for_frames
from .indexing import Indices
from .mirror import Mirror
from .patches import Patches
from .report import Summary, Usage

Function = Callable[..., Any]

# Converted nodes that are kept for all graphs, before they are dropped to bound the memory.
_MOST_NODES = 500_000


class _ThreadState(threading.local):
    #: Whether PyTorch is to answer everything itself.
    aside = False
    #: Whether the questions come from `ShapeEnv.simplify`.
    simplifying = False


def _as_guards(claims: Iterable[Any]) -> list[Any]:
    where = SLoc("symwalk", None)
    return [ShapeGuard(claim, where, False) for claim in claims]


class Hook:
    """Replaces PyTorch's functions from `install` to `uninstall`."""

    def __init__(self, check: bool) -> None:
        self.check = check
        self.summary = Summary()
        self._patches = Patches()
        self._mirrors: weakref.WeakKeyDictionary[Any, Mirror] = weakref.WeakKeyDictionary()
        self._shared = Indices()
        self._state = _ThreadState()
        # A Mirror is changed in many steps, and Python may switch threads between any two.
        self._lock = threading.RLock()

    def install(self) -> None:
        self._install_static_evaluation()
        self._install_sizes()
        self._install_indexing()
        shortcuts.install(self._patches)
        # A backward graph is compiled later, outside the first of these.
        for module, name in ((convert_frame, "_compile"), (compile_fx, "fx_codegen_and_compile")):
            self._patches.attribute(module, name, with_room_for_frames(getattr(module, name)))

    def uninstall(self) -> None:
        self._patches.undo()
        for env, mirror in list(self._mirrors.items()):
            env.guards.extend(_as_guards(decisions.guards_to_leave(mirror, env)))
        self._mirrors.clear()
        self._shared = Indices()

    @contextlib.contextmanager
    def _standing_aside(self) -> Iterator[None]:
        before, self._state.aside = self._state.aside, True
        try:
            yield
        finally:
            self._state.aside = before

    def _mirror(self, env: Any) -> Mirror:
        return self._mirrors.get(env) or self._mirrors.setdefault(env, Mirror())

    def _indices(self) -> Indices:
        if self._shared.size() > _MOST_NODES:
            self._shared = Indices()
        return self._shared

    def _answering(
        self, name: str, original: Function, ours: Function, judge: Function
    ) -> Function:
        """`ours`, except where that raises an Error: PyTorch answers those."""
        usage = self.summary.functions.setdefault(name, Usage())

        @functools.wraps(original)
        def hooked(*args: Any, **kwargs: Any) -> Any:
            if self._state.aside:
                return original(*args, **kwargs)
            usage.calls += 1
            start = time.perf_counter()
            try:
                with self._lock:
                    answer = ours(*args, **kwargs)
            except Error:
                answer = NotImplemented
            middle = time.perf_counter()
            usage.seconds += middle - start
            if answer is NotImplemented:
                usage.passed_on += 1
                answer = original(*args, **kwargs)
                usage.pytorch_seconds += time.perf_counter() - middle
            elif self.check:
                with self._standing_aside():
                    checking.compare(self.summary, name, original, judge, answer, args, kwargs)
            return answer

        for method in ("cache_clear", "cache_info"):
            if hasattr(original, method):
                setattr(hooked, method, getattr(original, method))
        return hooked

    def _install_static_evaluation(self) -> None:
        def evaluate(
            env: Any,
            expr: Any,
            *,
            unbacked_only: bool = False,
            compute_hint: bool = False,
            size_oblivious: bool = False,
            axioms: Any = None,
            var_to_range: Any = None,
        ) -> Any:
            # The first wants an expression, and the second pretends that sizes are at least 2.
            if unbacked_only or size_oblivious or env.real_tensor_prop_unbacked_vals:
                return NotImplemented
            mirror = self._mirror(env)
            if compute_hint:
                expr = env.replace(expr).xreplace(env.backed_var_to_val)
            if axioms is None and var_to_range is None:
                if self._state.simplifying:
                    return decisions.evaluate_for_simplify(mirror, env, expr)
                return decisions.evaluate_static(mirror, env, expr)
            return decisions.evaluate_static_under(mirror, env, expr, axioms, var_to_range)

        name = "_maybe_evaluate_static"
        self._patches.attribute(
            ShapeEnv,
            name,
            self._answering(name, getattr(ShapeEnv, name), evaluate, checking.judge_static),
        )

        simplify = ShapeEnv.simplify

        @functools.wraps(simplify)
        def simplifying(*args: Any, **kwargs: Any) -> Any:
            before, self._state.simplifying = self._state.simplifying, True
            try:
                return simplify(*args, **kwargs)
            finally:
                self._state.simplifying = before

        self._patches.attribute(ShapeEnv, "simplify", simplifying)

        specialize = ShapeEnv.patch_source_specialization

        @contextlib.contextmanager
        def specializing(*args: Any, **kwargs: Any) -> Iterator[None]:
            # The facts of this block are in no guard, and are taken back at its end.
            with self._standing_aside(), specialize(*args, **kwargs):
                yield

        self._patches.attribute(ShapeEnv, "patch_source_specialization", specializing)

        prune = ShapeEnv.get_pruned_guards

        def guards_for_cache(env: Any, symints: Any) -> Any:
            symbols = {each.node.expr for each in symints if each.node.expr.is_Symbol}
            claims = decisions.conclusions_to_guard(self._mirror(env), env, symbols)
            return prune(env, symints) + _as_guards(claims)

        self._patches.attribute(ShapeEnv, "get_pruned_guards", guards_for_cache)

        def bound_sympy(expr: Any, ranges: Any = None) -> Any:
            if isinstance(expr, sympy.Number):
                return value_ranges.ValueRanges.wrap(expr)
            return bound(self._indices().bounds, expr, ranges)

        original = value_ranges.bound_sympy
        self._patches.function(
            original, self._answering("bound_sympy", original, bound_sympy, checking.judge_bounds)
        )

    def _install_sizes(self) -> None:
        simplify = self._answering(
            "sizes",
            lambda env, size: size,
            lambda env, size: decisions.simplify_size(self._mirror(env), env, size),
            checking.judge_size,
        )

        def results_of(env: Any) -> dict[Any, Any] | None:
            return None if self._state.aside else self._mirror(env).results(env)

        for name in sizes.METHODS:
            self._patches.attribute(SymNode, name, sizes.hooked_method(name, results_of, simplify))

        def hint(
            shape_env: Any, expr: Any, precomputed_replacements: Any, fallback: int | None = None
        ) -> Any:
            if type(expr) is int:
                return expr
            return decisions.optimization_hint(self._mirror(shape_env), shape_env, expr, fallback)

        original = _size_hinting._optimization_hint_base
        self._patches.function(
            original, self._answering("optimization_hint", original, hint, checking.judge_hint)
        )

    def _install_indexing(self) -> None:
        def simplify(allocator: Any, expr: Any, var_ranges: Any) -> Any:
            return self._indices().simplify(allocator, expr, var_ranges)

        def stride(index: Any, var: Any, vec_length: int | None = None) -> Any:
            if not var.is_Symbol:
                raise UnsupportedError(f"{var} is no variable")
            return self._indices().stride(index, var, vec_length)

        name = "_simplify_with_ranges"
        allocator = sizevars.SizeVarAllocator
        self._patches.attribute(
            allocator,
            name,
            self._answering(name, getattr(allocator, name), simplify, checking.judge_index),
        )
        for original in (sizevars.stride_at, sizevars.stride_at_vec_range):
            hooked = self._answering(original.__name__, original, stride, checking.judge_stride)
            self._patches.function(original, functools.lru_cache(1024)(hooked))
