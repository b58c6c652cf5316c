"""Records the step at which the walkthrough's loop reaches NaN. Needs torch and tensorscope."""

import contextlib
import io
import runpy
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

import tensorscope

ROOT = Path(__file__).resolve().parents[2]
LOOP = ROOT / "docs/example/train.py"


def rewritten(archive: bytes, change: Callable[[str, bytes], bytes]) -> bytes:
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), change(name, source.read(name)))
    return copy.getvalue()


def without_folders(name: str, content: bytes) -> bytes:
    """Source lines keep their files' names, and lose the places where those were installed."""
    if name.endswith(".pt2.npy"):
        array = io.BytesIO()
        np.save(array, np.frombuffer(rewritten(np.load(io.BytesIO(content)).tobytes(), without_folders), np.uint8))
        return array.getvalue()
    for folder in (Path(torch.__file__).parents[1], ROOT) if name.endswith(".json") else ():
        content = content.replace(f"{folder}/".encode(), b"")
    return content


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        try:
            runpy.run_path(str(LOOP))
        except tensorscope.NonFinite as error:
            print(error)
        recording = rewritten(Path("nan.tsrun").read_bytes(), without_folders)
    (ROOT / "resources/samples/training-step.tsrun").write_bytes(recording)


if __name__ == "__main__":
    main()
