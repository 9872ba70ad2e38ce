"""Times PyTorch on the work of main.cpp: peer.py FOLDER MODEL...

It leaves each torchvision model's guard log in FOLDER, and prints nanoseconds as JSON.
"""

import inspect
import json
import logging
import math
import sys
import time
import timeit
from pathlib import Path
from typing import Any

import sympy
import torch
import torchvision
from torch._dynamo.source import ConstantSource
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

INPUT = (2, 3, 224, 192)
LAYERS = 20
OPERATIONS_PER_LAYER = 11


def new_sizes() -> list[Any]:
    """Symbols of a new trace. As in a first compilation, SymPy has no results of an earlier one."""
    sympy.core.cache.clear_cache()
    env = ShapeEnv()
    symbols = [
        env.create_symbol(size, ConstantSource(f"size{i}"), DimDynamic.DYNAMIC)
        for i, size in enumerate(INPUT)
    ]
    return [env.create_symintnode(symbol, hint=size) for symbol, size in zip(symbols, INPUT)]


def network(x: list[Any]) -> list[tuple[Any, Any, Any]]:
    layers = []
    height, width = x[2:]
    for i in range(LAYERS):
        kernel = 3 + 2 * (i % 2)
        padding = kernel // 2
        stride = 2 if i % 4 == 0 else 1
        height = (height + 2 * padding - kernel) // stride + 1
        width = (width + 2 * padding - kernel) // stride + 1
        layers.append((height, width, x[0] * (16 + 8 * i) * height * width))
    return layers


def time_arithmetic() -> float:
    x = new_sizes()
    start = time.thread_time_ns()
    network(x)
    return (time.thread_time_ns() - start) / (LAYERS * OPERATIONS_PER_LAYER)


def time_evaluate() -> float:
    questions = []
    for height, width, elements in network(new_sizes()):
        questions += [height == 1, width == 1, height * width > 1]
        questions += [elements == 0, elements < 2**31 - 1, width % 2 == 0]
    start = time.thread_time_ns()
    for question in questions:
        bool(question)
    return (time.thread_time_ns() - start) / len(questions)


class Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.texts.append(record.getMessage())


def guard_log(name: str, x: torch.Tensor) -> list[str]:
    """The messages of TORCH_LOGS=guards for the model, compiled with dynamic sizes."""
    torch._dynamo.reset()
    torch._logging.set_logs(guards=True)
    messages = Messages()
    logger = logging.getLogger("torch._dynamo.guards.__guards")
    logger.handlers = [messages]
    logger.propagate = False
    model = torchvision.models.get_model(name).eval()
    with torch.no_grad():
        torch.compile(lambda x: model(x), backend="aot_eager", dynamic=True)(x)
    return messages.texts


def shape_guard_function(messages: list[str]) -> Any:
    """The Python function that PyTorch generated to check the shape guards."""
    heading = "Python shape guard function:\n"
    source = next(text for text in messages if text.startswith(heading) and ".size" in text)
    scope: dict[str, Any] = {}
    exec(source.removeprefix(heading), scope)
    make = scope["___make_guard_fn"]
    modules = {"math": math, "torch": torch}
    return make(*(modules.get(name) for name in inspect.signature(make).parameters))


class Layout:
    """A tensor's sizes and strides, already read out as the compiled checker's inputs are."""

    def __init__(self, x: torch.Tensor) -> None:
        self.size = list(x.size()).copy
        self.stride = list(x.stride()).copy
        self.storage_offset = int


def time_guards(guard: Any, x: object) -> float:
    frame = {"x": x}
    if not guard(frame):
        raise RuntimeError("the guards reject the traced input")
    calls = 5000
    timer = timeit.Timer("guard(frame)", timer=time.thread_time_ns, globals=locals())
    return min(timer.repeat(5, calls)) / calls


def main() -> None:
    torch.set_num_threads(1)
    # Otherwise each layer's epsilon and momentum would add a guard that is not about shapes.
    torch._dynamo.config.specialize_float = True
    figures = {
        "pytorch/arithmetic": min(time_arithmetic() for _ in range(3)),
        "pytorch/evaluate": min(time_evaluate() for _ in range(3)),
    }
    x = torch.zeros(INPUT)
    for name in sys.argv[2:]:
        messages = guard_log(name, x)
        Path(sys.argv[1], name).write_text("\n".join(messages))
        guard = shape_guard_function(messages)
        figures[f"pytorch/guards/{name}"] = time_guards(guard, x)
        figures[f"pytorch/int_guards/{name}"] = time_guards(guard, Layout(x))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
