"""CPU time of `torch.compile`, stock, with `sympy.expand` for `sympy.simplify`, and with the hook.

Each compile runs in a fresh fork of one warmed-up process. PyTorch's caches are off, and kernels
are generated but never built.
"""

import argparse
import json
import multiprocessing
import signal
import time
import warnings

import models
import sympy
import torch
from torch._inductor.async_compile import AsyncCompile

import symwalk.torch
from symwalk.torch.frames import with_room_for_frames

MODELS = ["swin_block", "resnet18", "unbacked", "llama", "shifted_swin_with_merging"]
CONTENDERS = ["stock", "expand", "symwalk"]


def compile_once(model, inputs):
    start = time.process_time()
    with torch.no_grad():
        torch.compile(model, dynamic=True, fullgraph=True)(*inputs[0])
    return time.process_time() - start


def warm_up():
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.compiler.config.force_disable_caches = True
    torch._inductor.config.compile_threads = 1
    torch._inductor.config.cpp.vec_isa_ok = True
    torch._dynamo.config.capture_scalar_outputs = True
    AsyncCompile.cpp_pybinding = lambda *source: lambda *arguments: None
    compile_once(lambda x: (x @ x.T).relu().sum(1), [(torch.ones(3, 4),)])
    torch._dynamo.reset()


def contend(contender, case, limit, results):
    signal.setitimer(signal.ITIMER_PROF, limit)
    if contender == "expand":
        sympy.simplify = sympy.expand
    if contender == "symwalk":
        symwalk.torch.enable()
    # The rivals get the hook's relief from CPython's frame chunks too, so that it wins by algebra.
    results.put(with_room_for_frames(compile_once)(*case))


def seconds(contender, case, limit):
    """None if it was stopped at the limit."""
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    process = context.Process(target=contend, args=(contender, case, limit, results))
    process.start()
    process.join()
    if process.exitcode == -signal.SIGPROF and contender != "symwalk":
        return None
    if process.exitcode != 0:
        raise SystemExit(f"the compile with {contender} failed")
    return results.get()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", default=",".join(MODELS))
    parser.add_argument("--limit", type=float, default=200, help="CPU seconds for one compile")
    args, _ = parser.parse_known_args()
    warm_up()
    ratios = {}
    for name in args.models.split(","):
        torch.manual_seed(0)
        case = getattr(models, name)()
        # Stock PyTorch would only run into the limit on that one.
        contenders = CONTENDERS[1:] if name.startswith("shifted") else CONTENDERS
        times = {contender: seconds(contender, case, args.limit) for contender in contenders}
        shown = {who: f"{t:.2f} s" if t else f"over {args.limit:g} s" for who, t in times.items()}
        print(name, *(f"{who} {text}" for who, text in shown.items()), sep="  ", flush=True)
        for rival in contenders[:-1]:
            if times[rival] is not None:
                ratios[f"torch_{name}_vs_{rival}"] = round(times[rival] / times["symwalk"], 2)
    print(json.dumps(ratios))


if __name__ == "__main__":
    main()
