"""The uses of ONNX's operators whose results record_operator_cases.py records for the tests, by family."""

from tests.makers.operator_cases import (
    attending,
    chance,
    elementwise,
    layers,
    moves,
    recurrent,
    reducing,
    sampling,
    spectra,
)
from tests.makers.operator_cases.notation import INF, NAN, Case, case, floats, integers, positive, sample

__all__ = ["INF", "NAN", "Case", "all_cases", "case", "floats", "integers", "positive", "sample"]


def all_cases() -> list[Case]:
    families = (
        elementwise.arithmetic,
        elementwise.activations,
        elementwise.withdrawn,
        layers.products,
        layers.pools,
        layers.normalizations,
        reducing.reductions,
        reducing.losses,
        moves.shapes,
        moves.slices,
        moves.packing,
        sampling.resizes,
        sampling.warps,
        sampling.regions,
        recurrent.recurrences,
        attending.attention,
        attending.rotations,
        attending.linear_attention,
        spectra.signals,
        chance.draws,
    )
    return [each for family in families for each in family()]
