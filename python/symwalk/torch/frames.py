"""Keeps CPython from mapping and unmapping memory on every call deep in a compile.

CPython keeps frames in chunks of 16 KB, and frees a chunk when its first frame returns. A hot call
that happens to cross into a new chunk so costs two system calls and a page fault, which has taken
half of a compile's time. Our wrappers move those crossings, and so could bring that on.
"""

import functools
from collections.abc import Callable
from typing import Any

# A chunk's size is a power of two. A frame of just over 512 KB leaves as much for those above it.
_SLOTS = 66_000


def with_room_for_frames(function: Callable[..., Any]) -> Callable[..., Any]:
    def roomy(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    roomy.__code__ = roomy.__code__.replace(co_stacksize=_SLOTS)
    return functools.wraps(function)(roomy)
