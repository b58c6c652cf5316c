"""Saves the models of tests/data/models/cases.onnxtxt, each with seeded inputs and ONNX Runtime's outputs."""

import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/models"


def main() -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    for text in re.split(r"(?=<ir_version)", (FOLDER / "cases.onnxtxt").read_text())[1:]:
        model = onnx.parser.parse_model(text)
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        random = np.random.default_rng(0)
        arrays = {each.name: random.normal(size=each.shape).astype(np.float32) for each in session.get_inputs()}
        arrays |= zip((each.name for each in session.get_outputs()), session.run(None, arrays), strict=True)
        onnx.save(model, FOLDER / f"{model.graph.name}.onnx")
        np.savez_compressed(FOLDER / f"{model.graph.name}.npz", **arrays)


if __name__ == "__main__":
    main()
