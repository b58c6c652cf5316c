"""python3 -m tests.python NAME… runs these tests in the interpreter that the product would use."""

import os
import subprocess
import sys
from pathlib import Path

NEEDED = ["torch", "numpy", "onnx", "onnxruntime", "onnxscript", "expecttest", "transformers"]
SKIPPED = 77

python = os.environ.get("TENSORSCOPE_PYTHON", "python3")
finding = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
if subprocess.run([python, "-c", finding, *NEEDED]).returncode != 0:
    print(f"TENSORSCOPE_PYTHON (or python3) lacks one of {', '.join(NEEDED)}")
    sys.exit(1 if os.environ.get("TENSORSCOPE_REQUIRE_PYTHON") else SKIPPED)
os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[2] / "resources/python")
os.execvp(python, [python, "-B", "-W", "ignore", "-m", "unittest", *(f"tests.python.{name}" for name in sys.argv[1:])])
