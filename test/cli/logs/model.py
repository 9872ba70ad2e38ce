"""Made the logs beside it with PyTorch 2.13: TORCH_LOGS=guards python model.py 2> guards.log."""

import math

import torch
import torch.nn.functional as F


def upsample(x, scale, extra):
    x = F.interpolate(F.max_pool1d(x, 2), scale_factor=1.5)
    if x.size(0) % 4 == 0 and math.sqrt(x.size(1)) > 2.5:
        x = x + 1
    if scale > 0.5 and extra["a#b"].size(0) == 2 * x.size(0):
        x = x * 2
    return x


def select(x):
    count = x.nonzero().size(0)
    torch._check(count <= 100)
    return x.new_zeros(count) if x.size(0) > 4 else x


torch._dynamo.config.capture_dynamic_output_shape_ops = True
compiled = torch.compile(upsample, backend="eager", dynamic=True)
compiled(torch.ones(8, 10, 32), 0.75, {"a#b": torch.ones(16)})
compiled(torch.ones(5, 10, 32), 0.25, {})
torch.compile(select, backend="eager", dynamic=True, fullgraph=True)(torch.ones(9))
