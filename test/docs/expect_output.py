"""expect_output.py FILE COMMAND... fails unless the command prints what the file holds."""

import difflib
import subprocess
import sys
from pathlib import Path

want = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
got = subprocess.check_output(sys.argv[2:], encoding="utf-8").splitlines()
sys.exit("\n".join(difflib.unified_diff(want, got, sys.argv[1], "printed", lineterm="")) or 0)
