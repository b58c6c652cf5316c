"""Attention and rotary embeddings."""

from collections.abc import Iterator
from typing import Any

from tests.makers.operator_cases.notation import Case, case, integers, positive, sample


def attention() -> Iterator[Case]:
    q, k, v = sample(2, 2, 2, 2) / 2, sample(2, 1, 3, 2) / 2, sample(2, 1, 3, 3)
    past = sample(2, 1, 1, 2), sample(2, 1, 1, 3)
    yield from (case("Attention", q, k, v, version=23, is_causal=causal) for causal in (0, 1))
    packed = sample(1, 2, 8) / 2, sample(1, 3, 4) / 2, sample(1, 3, 2)
    yield case("Attention", *packed, version=23, q_num_heads=4, kv_num_heads=2, scale=0.5)
    yield case("Attention", q, k, v, sample(2, 4), *past, version=23, outputs=3, softcap=1.5)
    newest: dict[str, Any] = {"version": 25, "reference": True}
    yield case("Attention", q, k, v, sample(2, 4), *past, outputs=4, **newest)
    for mode in (1, 2, 3):
        yield case(
            "Attention", q, k, v, sample(2, 4), *past, outputs=4, softcap=1.5, qk_matmul_output_mode=mode, **newest
        )
    yield case("Attention", q, k, v, integers([[0, 0], [1, 1]], "bool"), **newest)
    yield case("Attention", q, k, v, None, None, None, integers([3, 1]), is_causal=1, **newest)
    yield case("Attention", q, k, v, None, *past, outputs=3, left_window_size=1, right_window_size=1, **newest)


def rotations() -> Iterator[Case]:
    tables, places = (sample(5, 2), sample(5, 2, seed=1)), integers([[4, 0, 2]])
    yield from (case("RotaryEmbedding", sample(1, 2, 3, 4), *tables, places, version=23, interleaved=i) for i in (0, 1))
    per_token = sample(1, 3, 2), sample(1, 3, 2, seed=1)
    yield case("RotaryEmbedding", sample(1, 3, 12), *per_token, version=23, num_heads=2, rotary_embedding_dim=4)


def linear_attention() -> Iterator[Case]:
    q, k, v, state = sample(1, 3, 8) / 4, sample(1, 3, 4) / 4, sample(1, 3, 6) / 4, sample(1, 2, 2, 3) / 4
    decay, rate = -positive(1, 3, 4), positive(1, 3, 2) / 4
    usual: dict[str, Any] = {"version": 29, "reference": True, "outputs": 3, "q_num_heads": 4, "kv_num_heads": 2}
    yield case("LinearAttention", q, k, v, state, decay, rate, **usual)
    yield case("LinearAttention", q, k, v, update_rule="linear", scale=0.5, **usual)
    yield case("LinearAttention", q, k, v, None, -rate, update_rule="gated", **usual)
    yield case("LinearAttention", q, k, v, None, None, rate[..., :1], update_rule="delta", **usual)
    usual |= {"q_num_heads": 2, "v_num_heads": 4}
    yield case("LinearAttention", k, k, q, None, decay, -decay / 4, **usual)
