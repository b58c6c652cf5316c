"""Recurrent layers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tests.makers.operator_cases.notation import Case, case, integers, sample


def recurrent(op: str, directions: int, given: int) -> list[np.ndarray | None]:
    """The first so many inputs, for 3 steps of a batch of 2, with 3 values in and 2 hidden."""
    rows = 2 * {"RNN": 1, "GRU": 3, "LSTM": 4}[op]
    weights = [sample(directions, rows, 3) / 4, sample(directions, rows, 2) / 4, sample(directions, 2 * rows) / 4]
    states = [sample(directions, 2, 2, seed=seed) / 4 for seed in (1, 2)]
    return [sample(3, 2, 3), *weights, integers([3, 2], "int32"), *states, sample(directions, 6) / 4][:given]


def recurrences() -> Iterator[Case]:
    for op, inputs, outputs in (("RNN", 6, 2), ("GRU", 6, 2), ("LSTM", 8, 3)):
        usual: dict[str, Any] = {"outputs": outputs, "hidden_size": 2}
        yield case(op, *recurrent(op, 1, 3), **usual)
        yield case(op, *recurrent(op, 1, 4), direction="reverse", clip=0.6, **usual)
        yield case(op, *recurrent(op, 2, inputs), direction="bidirectional", **usual)
        weights = recurrent(op, 1, 4)[1:]
        yield case(op, sample(2, 3, 3), *weights, layout=1, reference=True, **usual)
    yield case("GRU", *recurrent("GRU", 1, 6), outputs=2, hidden_size=2, linear_before_reset=1)
    yield case("LSTM", *recurrent("LSTM", 1, 4), outputs=3, hidden_size=2, input_forget=1)
    yield case("LSTM", *recurrent("LSTM", 1, 4), integers([0, 1], "int32"), outputs=3, hidden_size=2)
    yield case(
        "LSTM",
        *recurrent("LSTM", 2, 4),
        hidden_size=2,
        direction="bidirectional",
        activations=["HardSigmoid", "Relu", "LeakyRelu", "Softsign", "Elu", "ScaledTanh"],
        activation_alpha=[0.25, 0.5, 0.75, 1.5],
        activation_beta=[0.375, 0.5],
    )
