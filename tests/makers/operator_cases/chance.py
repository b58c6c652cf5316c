"""Random draws."""

from collections.abc import Iterator

import torch

from tests.makers.operator_cases.notation import INF, Case, case, floats, integers, sample


def draws() -> Iterator[Case]:
    """Draws with only one possible outcome. DrawsTest.cpp checks the distributions."""
    yield case("RandomNormal", shape=[2, 1], mean=1.5, scale=0.0, reference=True)
    yield case("RandomUniform", shape=[3], low=2.0, high=2.0, dtype=11, reference=True)
    yield case("RandomNormalLike", sample(2), mean=-1.0, scale=0.0, reference=True)
    yield case("RandomUniformLike", sample(2), low=2.0, high=2.0, reference=True)
    yield case("Bernoulli", floats([0, 1, 1, 0]), pytorch=torch.bernoulli)
    yield case("Multinomial", floats([[-INF, 0, -INF], [-INF, -INF, 5]]), sample_size=3)
    yield case("Dropout", sample(3), floats(0), integers(1, "bool"), outputs=2)
