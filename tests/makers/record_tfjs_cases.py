"""Records what TensorFlow, Keras 2 and Keras 3 give for the cases of tfjs_cases/, in tests/data.

Needs numpy, tensorflow-cpu, tf_keras and keras. Recorded with Keras 3.15.1: in 3.16.0 a recurrent layer loses its mask.
"""

import json
from pathlib import Path

from tests.makers.case_encoding import encoded, encoded_attribute
from tests.makers.parts import record_parts
from tests.makers.tfjs_cases import graph_models, keras_layers, layers_models, tensorflow_operators
from tests.makers.tfjs_cases.notation import Answer

FOLDER = Path(__file__).resolve().parents[2] / "tests/data"


def write(target: Path, answers: list[Answer]) -> None:
    lines = []
    for answer in answers:
        line = {
            "op": answer.op,
            "version": answer.version,
            "by": answer.by,
            "attributes": {name: encoded_attribute(value) for name, value in answer.attributes.items()},
            "inputs": [encoded(array) for array in answer.inputs],
            "outputs": [encoded(array) for array in answer.outputs],
        }
        lines.append(json.dumps(line, separators=(",", ":"), allow_nan=False) + "\n")
    target.write_text("".join(lines))
    print(f"{target}: {len(lines)} cases")


def main() -> None:
    parts = {
        "operators": lambda: write(FOLDER / "tensorflow.jsonl", tensorflow_operators.answers()),
        "layers": lambda: write(FOLDER / "keras.jsonl", keras_layers.answers()),
        "graph-models": lambda: graph_models.write_all(FOLDER / "tfjs"),
        "layers-models": lambda: layers_models.write_all(FOLDER / "tfjs"),
    }
    record_parts(__doc__, parts)


if __name__ == "__main__":
    main()
