"""Records small models of low-bit types, sequences and optionals in tests/data/low_bits, in ONNX's test layout.

ONNX's reference evaluator, which rounds with ml_dtypes, and ONNX Runtime answer them. Needs onnx, onnxruntime,
safetensors and torch.
"""

import shutil
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import safetensors.torch
import torch
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/low_bits"
FLOATS = ("FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ", "FLOAT4E2M1")
RANDOM = np.random.default_rng(0)
Arrays = dict[str, np.ndarray]


def declared(name: str, array: np.ndarray) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)


def model_of(nodes: list[onnx.NodeProto], inputs: Arrays, outputs: list[str], weights: Arrays) -> onnx.ModelProto:
    graph = helper.make_graph(
        nodes,
        "case",
        [declared(*entry) for entry in inputs.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    opsets = [helper.make_opsetid("", 24), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=11)


def by_onnxruntime(model: onnx.ModelProto, inputs: Arrays) -> Any:
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)


def write(name: str, model: onnx.ModelProto, inputs: Arrays, outputs: Any = None) -> None:
    data = FOLDER / name / "test_data_set_0"
    data.mkdir(parents=True)
    onnx.save(model, FOLDER / name / "model.onnx")
    for kind, arrays in (
        ("input", inputs.values()),
        ("output", outputs or ReferenceEvaluator(model).run(None, inputs)),
    ):
        for index, array in enumerate(arrays):
            onnx.save_tensor(numpy_helper.from_array(array), data / f"{kind}_{index}.pb")


def casts() -> None:
    """Every value of each type, every tie between two, and the floats on either side of that."""
    for name in FLOATS:
        number = getattr(TensorProto, name)
        dtype = helper.tensor_dtype_to_np_dtype(number)
        values = np.arange(16 if name == "FLOAT4E2M1" else 256, dtype="uint8").view(dtype).astype("float32")
        values = np.unique(values[np.isfinite(values) & (values >= 0)])
        values = np.append(values, 2 * values[-1] - values[-2])
        ties = (values[1:] + values[:-1]) / 2
        beyond = np.float32([3e38, np.inf, -np.inf, *([] if name == "FLOAT4E2M1" else [np.nan])])
        x = {"x": np.concatenate([values, ties, -np.nextafter(ties, np.inf), np.nextafter(ties, 0), beyond])}
        nodes = [helper.make_node("Cast", ["x"], [f"y{flag}"], to=number, saturate=flag) for flag in (0, 1)]
        write(name.lower(), model_of(nodes, x, ["y0", "y1"], {}), x)
    powers = np.exp2(np.arange(-126, 128, 11, dtype="float32"))
    x = {"x": np.concatenate([powers * np.float32(factor) for factor in (1, 1.0001, 1.4999, 1.5)])}
    modes = ["up", "down", "nearest"]
    nodes = [helper.make_node("Cast", ["x"], [mode], to=TensorProto.FLOAT8E8M0, round_mode=mode) for mode in modes]
    write("float8e8m0", model_of(nodes, x, modes, {}), x)


def hidden_zero_point() -> None:
    """Its type is stated only by a Constant, and reaches the quantiser through a reshape, inside a branch."""
    zero = numpy_helper.from_array(np.array([3], ml_dtypes.int4))
    inner = [
        helper.make_node("QuantizeLinear", ["x", "scale", "scalar"], ["q"]),
        helper.make_node("DequantizeLinear", ["q", "scale", "scalar"], ["real"]),
    ]
    branch = helper.make_graph(inner, "branch", [], [helper.make_empty_tensor_value_info("real")])
    nodes = [
        helper.make_node("Constant", [], ["zero"], value=zero),
        helper.make_node("Reshape", ["zero", "none"], ["scalar"]),
        helper.make_node("If", ["yes"], ["y"], then_branch=branch, else_branch=branch),
    ]
    weights = {"scale": np.array(0.5, "float32"), "none": np.zeros(0, "int64"), "yes": np.array(True)}
    x = {"x": np.linspace(-9, 9, 13, dtype="float32")}
    write("hidden_zero_point", model_of(nodes, x, ["y"], weights), x)
    weights = {"scale": weights["scale"], "scalar": np.array(3, ml_dtypes.int4)}
    write("int4_quantiser", model_of(inner, x, ["real"], weights), x)
    weights["scalar"] = np.array(0, ml_dtypes.float8_e4m3fn)
    write("float8_quantiser", model_of(inner, x, ["real"], weights), x)


def gathers() -> None:
    ids = {"ids": np.array([[0, -1], [17, 99]])}
    for dtype, blocked in ((ml_dtypes.int4, 1), (ml_dtypes.uint4, 0), (ml_dtypes.float8_e4m3fn, 1)):
        blocks = (20, 3) if blocked else (2, 35)
        weights = {
            "table": RANDOM.integers(0, 16, (20, 35)).astype(dtype),
            "scales": RANDOM.uniform(0.1, 1, blocks).astype("float32"),
        }
        weights |= {} if blocked else {"zeros": RANDOM.integers(0, 16, blocks).astype(dtype)}
        reads = ["table", "ids", *list(weights)[1:]]
        settings = {"block_size": 16, "quantize_axis": blocked, "domain": "com.microsoft"}
        model = model_of([helper.make_node("GatherBlockQuantized", reads, ["y"], **settings)], ids, ["y"], weights)
        write(f"gather_{np.dtype(dtype).name}", model, ids, by_onnxruntime(model, ids))


def normalised_attention() -> None:
    """ONNX Runtime's CPU kernel does not normalise, so it answers the layers that its optimiser fuses into this."""
    inputs = {
        name: RANDOM.normal(size=(1, 3, size)).astype("float32") for name, size in (("q", 32), ("k", 16), ("v", 16))
    }
    angles = RANDOM.uniform(0, 3, (3, 8)).astype("float32")
    weights = {name: RANDOM.uniform(0.5, 2, 16).astype("float32") for name in ("q_weight", "k_weight")}
    weights |= {"last": np.int32([2]), "total": np.array(3, "int32"), "cos": np.cos(angles), "sin": np.sin(angles)}
    rest = ["v", "", "", "last", "total", "cos", "sin"]
    settings: dict[str, Any] = {"num_heads": 2, "kv_num_heads": 1, "do_rotary": 1, "domain": "com.microsoft"}
    outputs = ["y", "keys", "values"]
    apart = []
    for name in "qk":
        apart += [
            helper.make_node("Reshape", [name, "heads"], [f"{name}1"]),
            helper.make_node("RMSNormalization", [f"{name}1", f"{name}_weight"], [f"{name}2"], epsilon=0.1),
            helper.make_node("Reshape", [f"{name}2", "flat"], [f"{name}3"]),
        ]
    apart.append(helper.make_node("GroupQueryAttention", ["q3", "k3", *rest], outputs, **settings))
    shapes = {"heads": np.array([1, 3, -1, 16]), "flat": np.array([1, 3, -1])}
    reads = ["q", "k", *rest, *[""] * 5, "q_weight", "k_weight"]
    fused = helper.make_node("GroupQueryAttention", reads, outputs, qk_norm_epsilon=0.1, **settings)
    answers = by_onnxruntime(model_of(apart, inputs, outputs, weights | shapes), inputs)
    write("normalised_attention", model_of([fused], inputs, outputs, weights), inputs, answers)


def containers() -> None:
    text = """<ir_version: 10, opset_import: ["" : 21]>
        case (seq(float[n, 2]) items, optional(float[2]) extra) => (float[m, 2] rows, bool given) {
            rows = ConcatFromSequence <axis = 0> (items)
            given = OptionalHasElement (extra)
        }"""
    onnx.save(onnx.parser.parse_model(text), FOLDER / "containers.onnx")
    items = [np.float32([[1, 2]]), np.float32([[3, 4], [5, 6]])]
    (FOLDER / "items.pb").write_bytes(numpy_helper.from_list(items).SerializeToString())


def weights() -> None:
    values = torch.tensor([0.5, 1, 2, 64])
    types = ("float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu")
    tensors = {name: values.to(getattr(torch, name)) for name in types}
    # By the microscaling specification, these codes are 0.5, 1, 2 and -6.
    tensors["float4"] = torch.tensor([0x21, 0xF4], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    safetensors.torch.save_file(tensors, FOLDER / "weights.safetensors")


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    for record in (casts, hidden_zero_point, gathers, normalised_attention, containers, weights):
        record()


if __name__ == "__main__":
    main()
