"""Quantises the convolutional sample with ONNX Runtime in both of its formats, for the tests of `diff`."""

import sys
from pathlib import Path

import numpy as np
from onnxruntime import quantization

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "resources/samples"


class Pictures:
    """Calibration data, as ONNX Runtime's CalibrationDataReader gives it."""

    def __init__(self) -> None:
        self.left = iter(np.load(SAMPLES / "fashion-images.npy")[:100, None].astype(np.float32) / 255)

    def get_next(self) -> dict[str, np.ndarray] | None:
        picture = next(self.left, None)
        return None if picture is None else {"image": picture}


def main() -> int:
    for name, form in {"qdq": quantization.QuantFormat.QDQ, "qlinear": quantization.QuantFormat.QOperator}.items():
        target = ROOT / f"tests/data/samples/fashion-cnn.{name}.onnx"
        quantization.quantize_static(SAMPLES / "fashion-cnn.onnx", target, Pictures(), quant_format=form)
    return 0


if __name__ == "__main__":
    sys.exit(main())
