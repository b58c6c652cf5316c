"""Records what ONNX Runtime gives for the cases of operator_cases/ and *_cases.py, in tests/data.

PyTorch or ONNX's reference evaluator answers what ONNX Runtime lacks. Needs numpy, onnx, onnxruntime, torch and
torchvision.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from tests.makers import microsoft_cases, quantised_cases
from tests.makers.case_encoding import encoded, encoded_attribute
from tests.makers.operator_cases import Case, all_cases

FOLDER = Path(__file__).resolve().parents[2] / "tests/data"


def by_onnxruntime(case: Case) -> list[np.ndarray]:
    names = [f"x{index}" if array is not None else "" for index, array in enumerate(case.inputs)]
    feeds = {name: array for name, array in zip(names, case.inputs, strict=True) if array is not None}
    outputs = [f"y{index}" for index in range(case.outputs)]
    attributes = {
        name: numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value
        for name, value in case.attributes.items()
    }
    domain, _, op = case.op.rpartition(".")
    graph = helper.make_graph(
        [helper.make_node(op, names, outputs, domain=domain, **attributes)],
        case.op,
        [helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape) for n, a in feeds.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid(domain, case.version)], ir_version=10)
    if case.reference:
        return list(ReferenceEvaluator(model).run(None, feeds))
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return list(onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds))


def record(case: Case) -> str:
    outputs = [case.pytorch(*map(torch.from_numpy, case.inputs)).numpy()] if case.pytorch else by_onnxruntime(case)
    line = {
        "op": case.op,
        "version": case.version,
        "by": "PyTorch" if case.pytorch else "ONNX's reference" if case.reference else "ONNX Runtime",
        "attributes": {name: encoded_attribute(value) for name, value in case.attributes.items()},
        "inputs": [encoded(array) for array in case.inputs],
        "outputs": [encoded(array) for array in outputs],
    }
    return json.dumps(line, separators=(",", ":"), allow_nan=False) + "\n"


def write(target: Path, cases: list[Case]) -> bool:
    lines = []
    for case in cases:
        try:
            lines.append(record(case))
        except Exception as error:  # ONNX Runtime's errors have no common base.
            print(f"{case.op} {case.version} {case.attributes}: {error}", file=sys.stderr)
    if len(lines) < len(cases):
        return False
    target.write_text("".join(lines))
    print(f"{target}: {len(lines)} cases, by ONNX Runtime {onnxruntime.__version__} and PyTorch {torch.__version__}")
    return True


def main() -> int:
    files = {"operators": all_cases, "quantised": quantised_cases.all_cases, "microsoft": microsoft_cases.all_cases}
    written = [write(FOLDER / f"{name}.jsonl", cases()) for name, cases in files.items()]
    return 0 if all(written) else 1


if __name__ == "__main__":
    sys.exit(main())
