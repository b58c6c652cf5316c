"""Finds out which cells an operator's dropout is about to keep, by asking it with the same random numbers."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

import torch

DROPOUTS = ("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout", "native_dropout")
RECURRENT = ("lstm", "gru", "rnn_tanh", "rnn_relu")
ATTENTION = "scaled_dot_product_attention"
# They draw in train mode alone.
WITH_MODES = (*DROPOUTS, *RECURRENT, ATTENTION, "rrelu")


def same_numbers(devices: list[Any]) -> AbstractContextManager[None]:
    """What is drawn inside is drawn again afterwards."""
    others = [device for device in dict.fromkeys(devices) if device.type not in ("cpu", "meta")]
    forked: AbstractContextManager[None] = torch.random.fork_rng(
        others, device_type=(others or devices)[0].type if others else "cuda"
    )
    return forked


def of_dropout(name: str, x: Any, p: float) -> Any:
    results = []
    for probe in (torch.ones_like(x), torch.zeros_like(x)):
        with same_numbers([x.device]):
            result = getattr(torch.ops.aten, name)(probe, p, True)
        results.append(result[0] if name == "native_dropout" else result)
    kept = results[0] != results[1]
    return kept[(slice(None),) * 2 + (slice(1),) * (x.dim() - 2)] if name.startswith("feature") else kept


def of_attention(given: dict[str, Any]) -> Any:
    """Fused kernels hide their mask. With equal scores, and values that are rows of an identity, it is the result."""
    value, mask = given["value"], given.get("attn_mask")
    plain = given | {"query": torch.zeros_like(given["query"]), "key": torch.zeros_like(given["key"])}
    if mask is not None:
        plain["attn_mask"] = torch.ones_like(mask) if mask.dtype == torch.bool else torch.zeros_like(mask)
    keys, width = value.shape[-2:]
    parts = []
    for first in range(0, keys, width):
        probe = torch.zeros_like(value)
        probe[..., first:, :].diagonal(dim1=-2, dim2=-1).fill_(1)
        with same_numbers([value.device]):
            parts.append(torch.nn.functional.scaled_dot_product_attention(**plain | {"value": probe}) != 0)
    return torch.cat(parts, -1)[..., :keys]


def between_layers(given: dict[str, Any]) -> Any:
    """cuDNN has random numbers of its own, so this holds on the CPU alone."""
    x, state = given["input" if "input" in given else "data"], given["hx"]
    if x.device.type != "cpu":
        return None
    width = (state[0] if isinstance(state, list | tuple) else state).shape[-1] * (2 if given["bidirectional"] else 1)
    ones = torch.ones(x.shape[:-1].numel(), width, dtype=x.dtype)
    with same_numbers([x.device]):
        return torch.stack([torch.dropout(ones, given["dropout"], True) != 0 for _ in range(given["num_layers"] - 1)])


def slopes_of(given: dict[str, Any]) -> Any:
    """On the CPU, only the cells that are not positive draw one."""
    signs = torch.where(given["self"] > 0, 1, -1).to(given["self"].dtype)
    with same_numbers([signs.device]):
        return torch.ops.aten.rrelu(**given | {"self": signs}) * signs


def kept_by(name: str, given: dict[str, Any]) -> Any:
    """None if it drops nothing."""
    if name in DROPOUTS and given["train"] is not False and given["p"] > 0:
        return of_dropout(name, given.get("input", given.get("self")), given["p"])
    if name == ATTENTION and given.get("dropout_p", 0) > 0:
        return of_attention(given)
    if name in RECURRENT and given["train"] and given["dropout"] > 0 and given["num_layers"] > 1:
        return between_layers(given)
    return slopes_of(given) if name == "rrelu" and given.get("training") else None
