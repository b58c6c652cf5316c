"""Exports the models of real_models.py, and compares tensorscope-cli with ONNX Runtime on them.

A model that is in the folder already is not made again. Exits 1 if one disagrees, and 2 if one could not be made or
run. Needs what export_models.py needs, and onnxruntime and pillow.

Outputs must be within 1e-3 of their largest value. A quantised model cannot be held to that: a last bit decides a
rounding, and the step grows through the later layers. So it is also cut at each 8-bit tensor, and every piece gets
ONNX Runtime's inputs. Then no integer may be more than one step off, and only one in a thousand of a tensor's.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tools.accuracy.compare_onnxruntime import TOLERANCE, relative_error
from tools.command_line import CannotRunError, Engine

Arrays = dict[str, np.ndarray]
SHARE_OFF = 1e-3
ROUNDING_OPERATORS = ("QuantizeLinear", "DynamicQuantizeLinear", "QLinear", "QGemm")


def by_onnxruntime(model: onnx.ModelProto, inputs: Arrays, threads: int, optimise: bool = False) -> Arrays:
    """Optimisation merges quantised layers, and so moves roundings."""
    options = onnxruntime.SessionOptions()
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
        return dict(zip((output.name for output in session.get_outputs()), session.run(None, inputs), strict=True))
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise CannotRunError(f"ONNX Runtime cannot run it: {error}") from error


def by_tensorscope(engine: Engine, model: Path, inputs: Arrays) -> Arrays:
    with tempfile.TemporaryDirectory() as folder:
        feed, results = Path(folder, "inputs.npz"), Path(folder, "outputs.npz")
        np.savez(feed, **inputs)
        engine.call("run", model, "--input", feed, "--out", results)
        return dict(np.load(results))


def greatest_error(actual: Arrays, expected: Arrays) -> float:
    return max(relative_error(actual[name], array) for name, array in expected.items())


def pieces_agree(engine: Engine, model: onnx.ModelProto, inputs: Arrays) -> bool:
    graph = model.graph
    outputs = [output.name for output in graph.output]
    rounded = [node.output[0] for node in graph.node if node.op_type.startswith(ROUNDING_OPERATORS)]
    graph.output.extend(onnx.helper.make_empty_tensor_value_info(name) for name in rounded if name not in outputs)
    expected = by_onnxruntime(model, inputs, engine.threads)

    given = {f"{name}.given": expected[name] for name in rounded}
    for name, array in given.items():
        element = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        graph.input.append(onnx.helper.make_tensor_value_info(name, element, array.shape))
    for node in graph.node:
        node.input[:] = [f"{name}.given" if f"{name}.given" in given else name for name in node.input]
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, Path(folder, "pieces.onnx"))
        actual = by_tensorscope(engine, Path(folder, "pieces.onnx"), inputs | given)

    steps = {name: np.abs(actual[name].astype(np.int64) - expected[name]) for name in rounded}
    faulty = [name for name, off in steps.items() if off.max(initial=0) > 1 or off.sum() > 1 + SHARE_OFF * off.size]
    error = greatest_error(actual, {name: expected[name] for name in outputs})
    wrong, count = sum(np.count_nonzero(off) for off in steps.values()), sum(off.size for off in steps.values())
    print(f"  in pieces: error {error:.1e}; {wrong} of {count} integers differ, in {len(steps)} tensors")
    for name in faulty:
        print(f"    {name}: {np.count_nonzero(steps[name])} of {steps[name].size}, by up to {steps[name].max()}")
    return not faulty and error <= TOLERANCE


def agrees(engine: Engine, path: Path) -> bool:
    model, inputs = onnx.load(path), dict(np.load(path.with_suffix(".npz")))
    actual = by_tensorscope(engine, path, inputs)
    expected = by_onnxruntime(model, inputs, engine.threads)
    error = greatest_error(actual, expected)
    print(f"  error {error:.1e}")
    if not any(node.op_type.endswith("QuantizeLinear") for node in model.graph.node):
        return error <= TOLERANCE
    own = greatest_error(by_onnxruntime(model, inputs, engine.threads, optimise=True), expected)
    print(f"  ONNX Runtime's optimisations change its own outputs by {own:.1e}")
    return pieces_agree(engine, model, inputs)


def make(name: str, path: Path) -> None:
    from tools.models.real_models import MAKERS

    if name not in MAKERS:
        raise CannotRunError(f"there is no such model; choose from {', '.join(MAKERS)}")
    try:
        np.savez(path.with_suffix(".npz"), **MAKERS[name](path))
    except Exception as error:  # The exporters' errors have no common base.
        raise CannotRunError(f"cannot make it: {error}") from error


def all_names() -> list[str]:
    from tools.models.real_models import MAKERS

    return list(MAKERS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cli", metavar="CLI", help="the tensorscope-cli program")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the models and their inputs are kept")
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as detr-dynamo or resnet18-qdq (default: all)")
    parser.add_argument("--backend", default="cpu", help="cpu (default) or vulkan[:N]")
    parser.add_argument("--threads", type=int, default=1, help="for both sides")
    arguments = parser.parse_intermixed_args()

    engine = Engine(arguments.cli, arguments.backend, arguments.threads)
    status = 0
    for name in arguments.names or all_names():
        print(name, flush=True)
        path = arguments.folder / f"{name}.onnx"
        try:
            if not path.with_suffix(".npz").exists():
                make(name, path)
            agreed = agrees(engine, path)
            print("  ok" if agreed else "  DIFFERENT", flush=True)
            status = max(status, 0 if agreed else 1)
        except CannotRunError as error:
            print(f"{name}: {error}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
