"""The uses of ONNX Runtime's own floating operators whose results record_operator_cases.py records for the tests."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from tests.makers.operator_cases import Case, case, floats, integers, positive, sample


def microsoft(op: str, *inputs: np.ndarray | None, **attributes: Any) -> Case:
    return case(f"com.microsoft.{op}", *inputs, version=1, **attributes)


def small(*shape: int, seed: int = 0) -> np.ndarray:
    """Keeps a softmax away from its flat ends."""
    return sample(*shape, seed=seed) / 4


def int32(values: Any) -> np.ndarray:
    return integers(values, "int32")


def fused() -> Iterator[Case]:
    x = sample(2, 4)
    yield from (microsoft(op, x) for op in ("Gelu", "FastGelu", "QuickGelu"))
    yield from (microsoft(op, x, small(4)) for op in ("BiasGelu", "FastGelu"))
    yield microsoft("QuickGelu", x, alpha=1.0)
    conv = small(1, 2, 3, 3), small(2, 2, 2, 2), small(2)
    yield from (microsoft("FusedConv", *conv, activation=name) for name in ("Relu", "Tanh", "Sigmoid"))
    for name, parameters in (("LeakyRelu", [0.3]), ("Clip", [-0.4, 0.6]), ("HardSigmoid", [0.4, 0.3])):
        yield microsoft("FusedConv", *conv, activation=name, activation_params=parameters, pads=[1, 0, 0, 1])
    yield microsoft("FusedConv", *conv, small(1, 2, 2, 2), activation="Relu")
    yield microsoft("FusedGemm", x, small(3, 4), small(3), transB=1, alpha=0.5, beta=2.0, activation="Relu")
    yield microsoft("FusedGemm", x, small(4, 3), activation="LeakyRelu", activation_alpha=0.3)
    yield microsoft("FusedGemm", x, small(4, 3), activation="HardSigmoid", activation_alpha=0.1, activation_beta=0.4)
    yield microsoft("FusedMatMul", sample(2, 4, 3), sample(2, 4), transA=1, transB=1, alpha=0.25)
    yield microsoft("FusedMatMul", sample(3, 2, 4), sample(5, 2, 4), transBatchA=1, transBatchB=1, transB=1)
    yield microsoft("FusedMatMul", sample(4), sample(4, 3), transA=1)


def normalizations() -> Iterator[Case]:
    x, skip, gamma, beta, bias = sample(2, 2, 4), sample(2, 2, 4, seed=1), positive(4), small(4), sample(4, seed=1)
    yield microsoft("SkipLayerNormalization", x, skip, gamma, beta, bias, epsilon=0.01, outputs=4)
    yield microsoft("SkipLayerNormalization", x, skip[:1], gamma)
    yield microsoft("SkipSimplifiedLayerNormalization", x, skip, gamma, bias, epsilon=0.01, outputs=4)
    yield microsoft("SkipSimplifiedLayerNormalization", x[0], skip[0], gamma)
    yield case("SimplifiedLayerNormalization", x, gamma, epsilon=0.01)
    yield case("SimplifiedLayerNormalization", x, positive(2, 4), axis=1, outputs=2)
    ids, segments, mask = int32([[4, 0, 2], [1, 1, 3]]), int32([[0, 1, 1], [0, 0, 1]]), int32([[1, 1, 1], [1, 1, 0]])
    tables = sample(5, 4), sample(4, 4)
    op = "EmbedLayerNormalization"
    yield microsoft(op, ids, segments, *tables, sample(2, 4), gamma, beta, mask, epsilon=0.01, outputs=3)
    yield microsoft(op, ids, None, *tables, None, gamma, beta, None, int32([[3, 1, 0]]), outputs=2)


def masks() -> list[np.ndarray]:
    """Each form, for a batch of 2 with 3 queries and 3 keys."""
    return [int32([3, 2]), int32([3, 2, 1, 0]), int32([[1, 0, 1], [1, 1, 0]]), int32([np.eye(3), np.tri(3)])]


def attention() -> Iterator[Case]:
    given = small(2, 3, 4), small(4, 12), small(12)
    yield from (microsoft("Attention", *given, mask, num_heads=2) for mask in (None, *masks()))
    yield microsoft("Attention", *given, masks()[2], num_heads=1, scale=0.3, mask_filter_value=-2.0)
    yield microsoft("Attention", *given, None, None, small(1, 2, 3, 3), num_heads=2, unidirectional=1)
    yield microsoft("Attention", given[0], small(4, 10), small(10), num_heads=2, qkv_hidden_sizes=[2, 2, 6])
    for mask in (None, int32([[0, 1, 1, 1, 1], [1, 1, 1, 1, 1]])):
        yield microsoft("Attention", *given, mask, small(2, 2, 2, 2, 2), num_heads=2, unidirectional=1, outputs=2)

    op = "MultiHeadAttention"
    q, k, v = (small(2, 3, 4, seed=seed) for seed in range(3))
    yield from (microsoft(op, q, k, v, small(12), mask, num_heads=2) for mask in (None, masks()[0], *masks()[2:]))
    yield microsoft(op, q, small(2, 2, 4), small(2, 2, 6), small(14), None, small(2, 1, 3, 2), num_heads=2, scale=0.3)
    past = small(2, 2, 2, 2), small(2, 2, 2, 2, seed=1)
    yield microsoft(op, q, *past, small(12), num_heads=2)
    yield microsoft(op, q, k, v, None, None, None, *past, num_heads=2, unidirectional=1, outputs=3)


def beyond_the_cpu_provider() -> Iterator[Case]:
    """Forms that ONNX Runtime runs only on a GPU, for which PyTorch answers."""

    def attend(parts: list[torch.Tensor], mask: torch.Tensor | None = None) -> torch.Tensor:
        heads = [part.transpose(1, 2) for part in parts]
        return torch.nn.functional.scaled_dot_product_attention(*heads, mask).transpose(1, 2).flatten(2)

    def packed_together(qkv: torch.Tensor) -> torch.Tensor:
        return attend(list(qkv.unbind(3)))

    def packed_apart(q: torch.Tensor, kv: torch.Tensor) -> torch.Tensor:
        return attend([q.unflatten(2, (2, 2)), *kv.unbind(3)])

    def longest_mask(x: torch.Tensor, w: torch.Tensor, b: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return attend(list((x @ w + b).unflatten(2, (3, 2, 2)).unbind(2)), mask[:, :, :3, :3] > 0)

    yield microsoft("MultiHeadAttention", small(1, 3, 2, 3, 2), num_heads=2, pytorch=packed_together)
    yield microsoft("MultiHeadAttention", small(1, 2, 4), small(1, 3, 2, 2, 2), num_heads=2, pytorch=packed_apart)
    given = small(1, 3, 4), small(4, 12), small(12), int32([[np.tri(5)]])
    yield microsoft("Attention", *given, num_heads=2, pytorch=longest_mask)


def angles(positions: int, pairs: int) -> tuple[np.ndarray, np.ndarray]:
    turns = np.outer(np.arange(positions), 0.7 / np.arange(1, pairs + 1))
    return floats(np.cos(turns).round(2)), floats(np.sin(turns).round(2))


def rotations() -> Iterator[Case]:
    op, positions = "RotaryEmbedding", integers([[0, 3], [4, 1]])
    yield microsoft(op, sample(2, 2, 8), positions, *angles(5, 2))
    yield microsoft(op, sample(2, 2, 2, 4), integers([2]), *angles(5, 2), interleaved=1)
    yield microsoft(op, sample(2, 2, 12), positions, *angles(5, 2), num_heads=2, rotary_embedding_dim=4)


def grouped_attention() -> Iterator[Case]:
    def grouped(*inputs: np.ndarray | None, **attributes: Any) -> Case:
        return microsoft(
            "GroupQueryAttention", *inputs, **{"num_heads": 2, "kv_num_heads": 1, "outputs": 3} | attributes
        )

    def projections(batch: int, count: int, size: int = 8) -> tuple[np.ndarray, ...]:
        return small(batch, count, 2 * size), small(batch, count, size), small(batch, count, size, seed=1)

    def past(batch: int, count: int, size: int = 8) -> tuple[np.ndarray, ...]:
        return small(batch, 1, count, size), small(batch, 1, count, size, seed=1)

    prompt = None, None, int32([2]), int32(3)
    yield grouped(*projections(1, 3), *prompt)
    yield grouped(*projections(1, 3), *prompt, local_window_size=2, softcap=0.5, scale=0.7)
    yield grouped(*projections(1, 3), *prompt, smooth_softmax=1)
    yield grouped(*projections(1, 3), *prompt, None, None, None, small(1, 1, 3, 3), sample(2))
    yield grouped(small(1, 3, 64), None, None, *prompt, num_heads=4, kv_num_heads=2)
    yield grouped(*projections(2, 1), *past(2, 2), int32([2, 1]), int32(3))
    yield grouped(*projections(1, 1), *past(1, 4), int32([2]), int32(3))
    for interleaved in (0, 1):
        later = *projections(1, 2, 16), *past(1, 1, 16), int32([2]), int32(3)
        yield grouped(*later, *angles(3, 8), do_rotary=1, rotary_interleaved=interleaved)


def all_cases() -> list[Case]:
    return [*fused(), *normalizations(), *attention(), *beyond_the_cpu_provider(), *rotations(), *grouped_attention()]
