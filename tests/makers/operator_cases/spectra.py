"""Fourier transforms and their windows."""

from collections.abc import Iterator

import torch

from tests.makers.operator_cases.notation import Case, case, floats, integers, positive, sample


def spectrum(x: torch.Tensor) -> torch.Tensor:
    return torch.view_as_real(torch.fft.fft(torch.view_as_complex(x)))


def signals() -> Iterator[Case]:
    x = sample(1, 5, 2, 2) / 4
    yield from (case("DFT", x, version=17), case("DFT", x), case("DFT", x, integers(3), integers(1), inverse=1))
    yield case("DFT", sample(2, 5, 1) / 4, integers(8), onesided=1)
    for length in (4, 7):
        yield case("DFT", sample(2, 4, 2), integers(length), inverse=1, onesided=1, reference=True)
    # A length that is split, and a prime one.
    yield from (case("DFT", sample(1, length, 2).astype("float64"), pytorch=spectrum) for length in (70, 67))
    yield case("STFT", sample(2, 9, 1) / 4, integers(2), positive(4))
    yield case("STFT", sample(1, 7, 2) / 4, integers(3), None, integers(3), onesided=0, reference=True)
    for op in ("HannWindow", "HammingWindow", "BlackmanWindow"):
        yield from (case(op, integers(6)), case(op, integers(5, "int32"), periodic=0))
    yield case("HammingWindow", integers(6), version=29, reference=True)
    yield case("MelWeightMatrix", integers(4), integers(32), integers(8000), floats(100), floats(3800))
