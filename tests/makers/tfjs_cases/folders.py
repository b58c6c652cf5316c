"""Writes a model's folder as TensorFlow.js's converter does, with the answers beside it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]
SHARD_BYTES = 1001


def quantised(array: np.ndarray, kind: str) -> tuple[np.ndarray, dict[str, Any], np.ndarray]:
    """What is stored, what the manifest says of it, and the values that it stands for."""
    if kind == "float16":
        return array.astype(kind), {"dtype": kind}, array.astype(kind).astype(np.float32)
    least = float(array.min())
    scale = (float(array.max()) - least) / np.iinfo(kind).max
    stored = np.round((array - least) / scale).astype(kind)
    return stored, {"dtype": kind, "min": least, "scale": scale}, (least + scale * stored).astype(np.float32)


def write_folder(
    folder: Path,
    document: dict[str, Any],
    weights: list[tuple[str, np.ndarray]],
    answers: dict[str, Arrays],
    quantisation: dict[str, str] | None = None,
) -> None:
    """`answers` has arrays by kind and name: input, output, seed and gradient."""
    entries, stored = [], b""
    for name, given in weights:
        array = given.astype(np.int32) if given.dtype == np.int64 else given
        entry = {"name": name, "shape": array.shape, "dtype": "string" if array.dtype == object else array.dtype.name}
        if kind := (quantisation or {}).get(name):
            array, entry["quantization"], _ = quantised(array, kind)
        if array.dtype == object:
            stored += b"".join(len(text).to_bytes(4, "little") + text for text in array.flat)
        else:
            stored += array.tobytes()
        entries.append(entry)
    shards = [stored[start : start + SHARD_BYTES] for start in range(0, len(stored), SHARD_BYTES)]
    paths = [f"group1-shard{index + 1}of{len(shards)}.bin" for index in range(len(shards))]
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.bin"):
        old.unlink()
    for path, shard in zip(paths, shards, strict=True):
        (folder / path).write_bytes(shard)
    manifest = {"weightsManifest": [{"paths": paths, "weights": entries}]}
    (folder / "model.json").write_text(json.dumps(document | manifest, separators=(",", ":")))
    arrays = {f"{kind}/{name}": np.asarray(array) for kind, named in answers.items() for name, array in named.items()}
    np.savez_compressed(folder / "answers.npz", **arrays)
    print(f"{folder}: {len(entries)} weights, {len(arrays)} arrays")
