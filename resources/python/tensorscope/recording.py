"""Writes a capture as a .tsrun: a NumPy archive whose arrays are the bytes of a workspace's files."""

from __future__ import annotations

import json
import os
import re
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import torch

from tensorscope import pt2


def npy_header(kind: str, width: int, shape: Sequence[int]) -> bytes:
    text = f"{{'descr': '{'<' if width > 1 else '|'}{kind}{width}', 'fortran_order': False, 'shape': {tuple(shape)}}}"
    text += " " * (-(len(text) + 11) % 64) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode()


def as_npy(tensor: Any) -> bytes:
    x = pt2.dense(tensor.float() if tensor.dtype == torch.bfloat16 else tensor)
    whole = "b" if x.dtype == torch.bool else "i" if x.dtype.is_signed else "u"
    kind = "c" if x.is_complex() else "f" if x.is_floating_point() else whole
    return npy_header(kind, x.element_size(), x.shape) + pt2.bytes_of(x)


def member(archive: zipfile.ZipFile, name: str, size: int) -> IO[bytes]:
    stream = archive.open(f".tensorscope/{name}.npy", "w", force_zip64=True)
    stream.write(npy_header("u", 1, [size]))
    return stream


def write(path: Path, capture: pt2.Capture) -> None:
    """Replaces the file in one step."""
    model = re.sub(r"\W", "_", capture.name) + ".pt2"
    inputs = {name: f"{index}/{re.sub(r'[^A-Za-z0-9_]', '_', name)}.npy" for index, name in enumerate(capture.inputs)}
    workspace = {"format": "tensorscope-workspace", "version": 2, "model": model, "precision": "f32", "run": True}
    # Behind a loss that is not finite, the gradients would only draw the eye away from where it began.
    workspace["backward"] = capture.loss is not None and bool(capture.recorder.values[capture.loss].isfinite())
    workspace["inputs"] = [{"name": name, "file": file} for name, file in inputs.items()]
    files = {file: as_npy(capture.inputs[name]) for name, file in inputs.items()}
    files["workspace.tensorscope"] = json.dumps(workspace).encode()
    files["run.json"] = json.dumps({"format": "tensorscope-run", "version": 2}).encode()
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(f"{path} is read-only")
    with tempfile.TemporaryDirectory(prefix=".tensorscope-", dir=path.parent) as folder:
        program, draft = Path(folder) / "model.pt2", Path(folder) / "draft"
        pt2.write(program, capture)
        with draft.open("wb") as stream:
            with zipfile.ZipFile(stream, "w") as archive:
                for name, content in files.items():
                    with member(archive, name, len(content)) as target:
                        target.write(content)
                with member(archive, model, program.stat().st_size) as target, program.open("rb") as source:
                    shutil.copyfileobj(source, target)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
