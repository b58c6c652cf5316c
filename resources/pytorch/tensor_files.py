"""Files of named tensors, written with nothing but PyTorch."""

import ctypes
import json
import os
import re
import shutil
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from reports import RefusalError

SAFETENSORS_TYPES = {
    torch.bool: "BOOL",
    torch.uint8: "U8",
    torch.int8: "I8",
    torch.int16: "I16",
    torch.int32: "I32",
    torch.int64: "I64",
    torch.float16: "F16",
    torch.bfloat16: "BF16",
    torch.float32: "F32",
    torch.float64: "F64",
}


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """A name beside the path, at which nothing is left afterwards."""
    draft = path.with_name(f".tensorscope-{os.urandom(4).hex()}.part")
    try:
        yield draft
    except OSError as error:
        raise RefusalError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()


def write_whole(path: Path, *parts: bytes) -> None:
    with draft_for(path) as draft:
        with draft.open("wb") as file:
            file.writelines(parts)
        draft.replace(path)


def tensors_in(result: Any) -> list[Any]:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [tensor for item in result for tensor in tensors_in(item)]
    return [result] if torch.is_tensor(result) else []


def plain(tensor: Any) -> Any:
    """Dense, and of a type that safetensors has."""
    tensor = tensor.detach().cpu()
    tensor = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
    tensor = torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor
    return (tensor if tensor.dtype in SAFETENSORS_TYPES else tensor.float()).contiguous()


def bytes_of(tensor: Any) -> bytes:
    size = tensor.numel() * tensor.element_size()
    return bytes((ctypes.c_char * size).from_address(tensor.data_ptr())) if size else b""


def write_safetensors(path: Path, tensors: Mapping[str, Any]) -> None:
    header, parts, size = {}, [], 0
    for name, stored in tensors.items():
        tensor = plain(stored)
        parts.append(bytes_of(tensor))
        offsets = [size, size := size + len(parts[-1])]
        header[name] = {"dtype": SAFETENSORS_TYPES[tensor.dtype], "shape": list(tensor.shape), "data_offsets": offsets}
    text = json.dumps(header).encode()
    write_whole(path, struct.pack("<Q", len(text)), text, *parts)


def read_safetensors(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", content)[0]
    types = {name: dtype for dtype, name in SAFETENSORS_TYPES.items()}
    tensors = {}
    for name, entry in json.loads(content[8:start]).items():
        if name != "__metadata__":
            values = bytearray(content[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]])
            tensors[name] = torch.frombuffer(values, dtype=types[entry["dtype"]]).reshape(entry["shape"])
    return tensors


def copy_into(state: Mapping[str, Any], changed: Mapping[str, Any]) -> None:
    for name, values in changed.items():
        if name not in state:
            raise RefusalError(f"it has no parameter or buffer called {name}, as if it were frozen; save as ONNX")
        with torch.no_grad():
            state[name].copy_(values)


def is_candle_folder(path: Path) -> bool:
    """Whether it holds nothing but what write_candle() writes, so that it can be replaced."""
    names = [entry.name for entry in path.iterdir()] if path.is_dir() else ["?"]
    if not all(re.fullmatch(r"model\.json|\d+\.bin", name) for name in names):
        return False
    return not names or ("model.json" in names and b'"chunks"' in (path / "model.json").read_bytes())


def write_candle(folder: Path, tensors: Mapping[str, Any], chunk_size: int) -> None:
    if chunk_size < 4 or chunk_size % 4:
        raise RefusalError(f"a chunk holds floats of 4 bytes, so it cannot have {chunk_size} bytes")
    folder = folder.resolve()
    if folder.exists() and not is_candle_folder(folder):
        raise RefusalError(f"{folder} is there already, and is no model-candle folder; choose another name")
    layers: dict[str, Any] = {}
    content = bytearray()
    for name, tensor in tensors.items():
        module, _, parameter = name.rpartition(".")
        if parameter != "num_batches_tracked":
            start = len(content) // 4
            content += bytes_of(plain(tensor).float())
            entry = {"size": list(tensor.shape), "start": start, "end": len(content) // 4}
            (layers.setdefault(module, {}) if module else layers)[parameter] = entry
    starts = range(0, len(content), chunk_size)
    with draft_for(folder) as draft:
        new, old = draft / "new", draft / "old"
        draft.mkdir()
        new.mkdir()
        for index, start in enumerate(starts):
            (new / f"{index}.bin").write_bytes(content[start : start + chunk_size])
        (new / "model.json").write_text(json.dumps({"chunksize": chunk_size, "chunks": len(starts), "layers": layers}))
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
