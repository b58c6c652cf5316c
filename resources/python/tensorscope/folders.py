"""Captures the model in a Hugging Face folder, with classes of transformers itself and never the folder's code."""

from __future__ import annotations

import inspect
import json
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.utils import _pytree as pytree

from tensorscope.capture import leaves_of
from tensorscope.reports import RefusalError

EXAMPLE_TOKENS = 9
EXAMPLE_SAMPLES = 16_000
EXAMPLE_SIDES = (480, 608)


def class_for(folder: Path) -> Any:
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] not in transformers.CONFIG_MAPPING:
        raise RefusalError(
            f"transformers {transformers.__version__} has no model of the type {config['model_type']}, "
            "and code in a model's folder is never run"
        )
    if config.get("quantization_config"):
        raise RefusalError("its setting quantization_config is not supported")
    name = next(iter(config.get("architectures") or []), "AutoModel")
    found = getattr(transformers, name, None)
    if name != "AutoModel" and not (inspect.isclass(found) and issubclass(found, transformers.PreTrainedModel)):
        raise RefusalError(f"transformers has no model called {name}, and code in a model's folder is never run")
    return found


def loaded(folder: Path) -> Any:
    # Any other attention could be a kernel from the hub, which the folder's settings may ask for.
    options = {
        "trust_remote_code": False,
        "local_files_only": True,
        "dtype": torch.float32,
        "output_loading_info": True,
    }
    try:
        model, report = class_for(folder).from_pretrained(folder, attn_implementation="sdpa", **options)
    except ValueError:
        model, report = class_for(folder).from_pretrained(folder, attn_implementation="eager", **options)
    # transformers would make them up at random. Older files lack some that do not count.
    missing = sorted(
        name for name in report["missing_keys"] if not name.endswith(("masked_spec_embed", "batches_tracked"))
    )
    if missing:
        raise RefusalError(f"it lacks the weight {missing[0]}" + (" and others" if missing[1:] else ""))
    return model.eval()


def examples_for(model: Any, picture: list[int] | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments of a call, and the axes of each that may vary.

    `picture` is the height and the width that the folder states, which are zeros if they go by the picture.
    """
    config, accepted = model.config, inspect.signature(model.forward).parameters
    varying = torch.export.Dim.AUTO
    given: dict[str, Any] = {}
    if "input_ids" in accepted:
        given = {name: torch.ones(1, EXAMPLE_TOKENS, dtype=torch.int64) for name in ("input_ids", "attention_mask")}
    if "input_values" in accepted:
        given["input_values"] = torch.zeros(1, EXAMPLE_SAMPLES)
    if config.is_encoder_decoder and "decoder_input_ids" in accepted:
        given["decoder_input_ids"] = torch.zeros(1, EXAMPLE_TOKENS - 4, dtype=torch.int64)
    given = {name: example for name, example in given.items() if name in accepted}
    axes: dict[str, Any] = {name: {1: varying} for name in given}
    if "pixel_values" in accepted:
        pictures = getattr(config, "vision_config", None) or getattr(config, "encoder", None) or config
        own = getattr(pictures, "image_size", 224)
        size: Any = picture or own
        if picture == [0, 0]:
            size, axes["pixel_values"] = EXAMPLE_SIDES, {2: varying, 3: varying}
        sides = size if isinstance(size, list | tuple) else (size, size)
        given["pixel_values"] = torch.zeros(1, getattr(pictures, "num_channels", 3), *sides)
    if "input_features" in accepted and hasattr(config, "max_source_positions"):
        given["input_features"] = torch.zeros(1, config.num_mel_bins, 2 * config.max_source_positions)
    if not given:
        raise RefusalError(f"its input {model.main_input_name} is of a kind that cannot be made up")
    given |= {"use_cache": False} if "use_cache" in accepted else {}
    return given, {name: axes.get(name) for name in given}


def name_outputs(program: Any) -> None:
    """As the fields of the model's result, such as `logits`, where they would be named after their operators."""
    nodes = {node.name: node for node in program.graph.nodes}
    structure = program.call_spec.out_spec
    result = pytree.tree_unflatten([torch.empty(0)] * structure.num_leaves, structure)
    for (key, _), name in zip(leaves_of(result, "output"), program.graph_signature.user_outputs, strict=True):
        if key not in nodes and name in nodes and nodes[name].op == "call_function":
            nodes[key] = nodes.pop(name)
            nodes[key].name = key
            program.graph_signature.replace_all_uses(name, key)


def export(folder: Path, out: Path, picture: list[int] | None) -> None:
    transformers.logging.disable_progress_bar()
    model = loaded(folder)
    given, axes = examples_for(model, picture)
    program = torch.export.export(model, (), given, dynamic_shapes=axes)
    name_outputs(program)
    torch.export.save(program, out)
