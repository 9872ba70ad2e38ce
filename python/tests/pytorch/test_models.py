"""Compiled models against eager ones, with the hook in its checking mode.

With SYMWALK_QUICK set, one small model is run, and not compared with stock PyTorch.
"""

import ctypes
import os
import pathlib
import sys
import unittest
import warnings

import models
import torch
from torch._dynamo.utils import counters

import symwalk.torch

QUICK = bool(os.environ.get("SYMWALK_QUICK"))
# Stock PyTorch takes many minutes over this one, with or without the checking mode.
TOO_SLOW_FOR_PYTORCH = {"shifted_swin_with_merging"}
FORWARD = [
    "windows",
    "slices_and_padding",
    "upsampling",
    "masked_rows",
    "few_unbacked",
    "swin_block",
    "resnet18",
    "llama",
    *TOO_SLOW_FOR_PYTORCH,
]
BACKWARD = ["pixel_shuffle", "rotary", "strided_convolutions", "encoder_layer", "windows"]


def setUpModule():
    # The kernels of conda-forge's PyTorch are not linked to the maths library that they call.
    for sleef in pathlib.Path(sys.prefix, "lib").glob("libsleef.so"):
        ctypes.CDLL(sleef, ctypes.RTLD_GLOBAL)
    warnings.simplefilter("ignore")
    # A cached graph would never reach the hook. Built kernels are still cached, by their text.
    torch._inductor.config.fx_graph_cache = False
    torch._functorch.config.enable_autograd_cache = False
    torch._inductor.config.compile_threads = 1
    torch._dynamo.config.capture_scalar_outputs = True
    torch._dynamo.config.capture_dynamic_output_shape_ops = True


def results(model, inputs, backward):
    if not backward:
        with torch.no_grad():
            return model(*inputs)
    x = inputs[0].clone().requires_grad_()
    output = model(x)
    weights = torch.linspace(-1, 1, output.numel()).view(output.shape)
    return output, torch.autograd.grad(output, x, weights)


def run_compiled(model, all_inputs, backward, backend="inductor"):
    """The results at each input, and the number of compiles that they took."""
    torch._dynamo.reset()
    counters.clear()
    compiled = torch.compile(model, dynamic=True, fullgraph=True, backend=backend)
    found = [results(compiled, inputs, backward) for inputs in all_inputs]
    return found, counters["stats"]["unique_graphs"]


class Models(unittest.TestCase):
    def check(self, name, backward):
        torch.manual_seed(0)
        model, all_inputs = getattr(models, name)()
        comparable = name not in TOO_SLOW_FOR_PYTORCH
        with symwalk.torch.enabled(check=comparable) as summary:
            found, compiles = run_compiled(model, all_inputs, backward)
        expected = [results(model, inputs, backward) for inputs in all_inputs]
        torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-3)
        self.assertEqual([str(d) for d in summary.disagreements if not d.is_pytorch_fault], [])
        index_calls = summary.functions["_simplify_with_ranges"]
        self.assertGreater(index_calls.calls, 2 * index_calls.passed_on)
        # Stock PyTorch cannot do with less than one compile.
        if compiles > 1 and comparable and not QUICK:
            self.assertLessEqual(compiles, run_compiled(model, all_inputs, backward)[1])

    @unittest.skipIf(QUICK, "it builds another kernel")
    @torch._inductor.config.patch(fx_graph_cache=True)
    def test_a_cached_graph_is_found_again(self):
        def run(x, unused):
            ordered = x.size(0) < unused.size(0) < x.size(1)
            return x[:, : x.size(0)].sin() if ordered else x.cos()

        inputs = [(torch.randn(n, m), torch.ones(6)) for n, m in ((3, 9), (4, 11), (9, 3))]
        with symwalk.torch.enabled():
            for _ in range(2):
                found, _ = run_compiled(run, inputs, backward=False)
                torch.testing.assert_close(found, [run(*each) for each in inputs])
        self.assertGreater(counters["inductor"]["fxgraph_cache_hit"], 0)


def add_test(name, backward):
    setattr(Models, f"test_{name}{'_backward' * backward}", lambda self: self.check(name, backward))


for each in FORWARD[: 1 if QUICK else None]:
    add_test(each, False)
for each in [] if QUICK else BACKWARD:
    add_test(each, True)
