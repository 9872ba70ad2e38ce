"""Runs the symwalk command that the build made."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

SYMWALK = os.environ["SYMWALK"]


def symwalk(*arguments, stdin=b""):
    """The exit status, the output and the messages."""
    done = subprocess.run([SYMWALK, *arguments], input=stdin, capture_output=True)
    return done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace")


def batch(*lines, options=()):
    """The exit status and the answers. A line is a query, or bytes to send as they are."""
    text = b"\n".join(q if isinstance(q, bytes) else json.dumps(q).encode() for q in lines)
    status, output, messages = symwalk("batch", *options, "-", stdin=text)
    assert messages == "", messages
    return status, [json.loads(line) for line in output.splitlines()]


def run_c(source, *libraries):
    """The words that a C program prints."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-include", "stdio.h"]
        compiler = ["cc", *flags, "-x", "c", "-", "-o", program, *libraries]
        subprocess.run(compiler, input=source, text=True, check=True)
        return subprocess.check_output([program], text=True).split()
