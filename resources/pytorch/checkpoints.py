"""What torch.save writes. It is read with weights_only, so none of its code runs."""

import argparse
import pickle
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from reports import RefusalError, cause_of

# Where training scripts put the model's state_dict, among the optimiser's and their own.
STATE_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net", "module", "params")
DEEPEST = 32


def load(path: Path) -> Any:
    if hasattr(torch.serialization, "add_safe_globals"):
        torch.serialization.add_safe_globals([argparse.Namespace])
    try:
        # From a stream, as PyTorch would go by the file's name.
        with path.open("rb") as stream:
            return torch.load(stream, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        if "not in the zipfile" in str(error):
            raise RefusalError(
                f"it is in the format from before PyTorch 1.6, which {torch.__version__} cannot read without running "
                "its code; if you trust it, save it again: torch.save(torch.load(FILE, weights_only=False), NEW)"
            ) from None
        if not (found := re.search(r"(?:GLOBAL|Unsupported class) (\S+)", str(error))):
            raise RefusalError(f"it is damaged ({cause_of(error)}); download or save it again") from None
        raise RefusalError(
            f"it is a pickle of Python objects ({found[1]}), which cannot be read without running their code; save the "
            "model with torch.export.save or as TorchScript, or its weights with torch.save(model.state_dict(), FILE)"
        ) from None


def flattened(item: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if torch.is_tensor(item):
        yield name or "tensor", item
    elif isinstance(item, Mapping | list | tuple) and depth < DEEPEST:
        for key, inner in item.items() if isinstance(item, Mapping) else enumerate(item):
            yield from flattened(inner, f"{name}.{key}" if name else str(key), depth + 1)


def state_key(checkpoint: Any) -> str | None:
    keys = STATE_KEYS if isinstance(checkpoint, Mapping) else ()
    return next((key for key in keys if isinstance(checkpoint.get(key), Mapping)), None)


def state_of(checkpoint: Any) -> dict[str, Any]:
    """The model's own tensors."""
    key = state_key(checkpoint)
    return dict(flattened(checkpoint[key] if key else checkpoint))


def tensors_of(checkpoint: Any) -> dict[str, Any]:
    """The model's tensors under their own names, and then the rest."""
    tensors = state_of(checkpoint)
    if key := state_key(checkpoint):
        for name, tensor in flattened({other: item for other, item in checkpoint.items() if other != key}):
            tensors.setdefault(name, tensor)
    return tensors
