"""Builds the model in a folder that timm saved, with timm's own code."""

from __future__ import annotations

import importlib
import json
from pathlib import Path
from typing import Any

import torch

from tensorscope.reports import RefusalError

# These would make timm read other files than the folder's.
REFUSED_ARGUMENTS = ("pretrained", "checkpoint", "cache_dir")


def weights_in(folder: Path) -> Any:
    if (folder / "model.safetensors").exists():
        return importlib.import_module("safetensors.torch").load_file(folder / "model.safetensors")
    return torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True)


def loaded(folder: Path, config: dict[str, Any]) -> Any:
    timm = importlib.import_module("timm")
    name, arguments = str(config["architecture"]), config.get("model_args") or {}
    if ":" in name or not timm.is_model(name):
        raise RefusalError(f"timm {timm.__version__} has no model called {name}")
    for argument in arguments:
        if argument.startswith(REFUSED_ARGUMENTS):
            raise RefusalError(f"its setting {argument} is not supported")
    stated = {key: config[key] for key in ("num_classes", "global_pool") if key in config}
    # The sizes and the normalisation that a network is built for are among its settings.
    model = timm.create_model(name, pretrained_cfg_overlay=settings_of(config), **(stated | arguments))
    report = model.load_state_dict(weights_in(folder), strict=False)
    missing = [name for name in report.missing_keys if not name.endswith("batches_tracked")]
    if missing:
        raise RefusalError(f"it lacks the weight {missing[0]}" + (" and others" if missing[1:] else ""))
    return model.float().eval()


def settings_of(config: dict[str, Any]) -> dict[str, Any]:
    own = config.get("pretrained_cfg", config)
    return {key: own[key] for key in ("input_size", "fixed_input_size") if key in own}


def class_names(config: dict[str, Any]) -> Any:
    """The folder's own. Without those, ImageNet's, if timm has a set of as many classes."""
    names = config.get("label_names") or config.get("labels")
    if names:
        descriptions = config.get("label_descriptions") or {}
        listed = names.values() if isinstance(names, dict) else names
        described = [descriptions.get(name, name) for name in listed]
        return dict(zip(names, described, strict=True)) if isinstance(names, dict) else described
    data = importlib.import_module("timm.data")
    subset = data.infer_imagenet_subset(config)
    if subset is None:
        return None
    imagenet = data.ImageNetInfo(subset)
    return [imagenet.index_to_description(index) for index in range(imagenet.num_classes())]


def export(folder: Path, out: Path, picture: list[int] | None) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    model = loaded(folder, config)
    channels, *sides = model.pretrained_cfg["input_size"]
    program = torch.export.export(model, (torch.zeros(1, channels, *(picture or sides)),))
    names = class_names(config)
    torch.export.save(program, out, extra_files={"labels.json": json.dumps(names)} if names else None)
