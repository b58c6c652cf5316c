"""Records what LiteRT's reference kernels give for the cases of tflite_cases/, in tests/data.

Needs numpy, ai-edge-litert, tensorflow-cpu and keras. Recorded with LiteRT 2.4.1.
"""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.makers.case_encoding import encoded
from tests.makers.parts import record_parts
from tests.makers.tflite_cases import models, notation, operators

FOLDER = Path(__file__).resolve().parents[2] / "tests/data"


def write_operators(target: Path) -> None:
    """A line has a whole file of one operator, so that its options are read as a model's are."""
    lines = []
    for call in operators.calls():
        subgraphs = notation.alone(call)
        content, inputs = notation.packed(notation.model_of(subgraphs)), [each.values for each in subgraphs[0].inputs]
        # This one's reference kernel leaves out the last channel of each window, unlike its definition.
        kernels = OpResolverType.BUILTIN if call.name == "LOCAL_RESPONSE_NORMALIZATION" else OpResolverType.BUILTIN_REF
        line = {
            "op": call.name,
            "tflite": base64.b64encode(content).decode(),
            "inputs": [encoded(notation.in_parts(array)) for array in inputs],
            "outputs": [encoded(array) for array in notation.answers(content, inputs, kernels).values()],
        }
        lines.append(json.dumps(line, separators=(",", ":"), allow_nan=False) + "\n")
    target.write_text("".join(lines))
    print(f"{target}: {len(lines)} cases")


def write_model(file: Path, content: bytes, inputs: Any, outputs: Any, **more: Any) -> None:
    file.with_suffix(".tflite").write_bytes(content)
    arrays = {f"input/{name}": array for name, array in inputs.items()} | more
    np.savez(file.with_suffix(".npz"), **arrays, **{f"output/{name}": array for name, array in outputs.items()})


def write_signatures(file: Path) -> None:
    content, inputs = models.two_signatures(), {}
    outputs: dict[str, Any] = {}
    interpreter = Interpreter(model_content=content)
    for key in interpreter.get_signature_list():
        runner, x = interpreter.get_signature_runner(key), notation.floats(1, 3).values
        ((name, details),) = runner.get_input_details().items()
        inputs[details["name"]] = x
        outputs |= {runner.get_output_details()[own]["name"]: array for own, array in runner(**{name: x}).items()}
    write_model(file, content, inputs, outputs)


def write_models(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    model, pictures = models.classifier(), notation.floats(32, 8, 8, 3, low=-1, high=1).values
    model.save(folder / "classifier.keras")
    x = tf.constant(pictures[:1])
    with tf.GradientTape() as tape:
        tape.watch(x)
        first_class = model(x)[0, 0]
    for name, content, arrays in models.runnable(model, pictures):
        names = [each["name"] for each in Interpreter(model_content=content).get_input_details()]
        more = {"gradient/of_first_class": tape.gradient(first_class, x).numpy()} if name == "classifier" else {}
        inputs = dict(zip(names, arrays, strict=True))
        write_model(folder / name, content, inputs, notation.answers(content, arrays), **more)
    write_signatures(folder / "signatures")
    (folder / "flex.tflite").write_bytes(models.flex())
    kernel = model.get_layer("mix").kernel
    kernel.assign(kernel[::-1])
    (folder / "classifier-int8-spoilt.tflite").write_bytes(models.quantised(model, pictures))


def main() -> None:
    parts = {
        "operators": lambda: write_operators(FOLDER / "tflite.jsonl"),
        "models": lambda: write_models(FOLDER / "tflite"),
    }
    record_parts(__doc__, parts)


if __name__ == "__main__":
    main()
