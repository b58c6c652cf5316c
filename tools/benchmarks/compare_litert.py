"""Times tensorscope-cli beside LiteRT, with its default XNNPACK delegate, on TensorFlow Lite models on the CPU.

Without files it converts Keras's MobileNet V1, V2 and V3 to int8, with seeded random weights. The sides take turns,
and a figure is the fastest run of all, which other programs disturb least. Exits 1 if a model takes more than `--most`
times LiteRT's time, and 2 if something could not be run. Needs ai-edge-litert, and to convert tensorflow-cpu.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from tools.command_line import CannotRunError, Engine

NETWORKS = ("MobileNet", "MobileNetV2", "MobileNetV3Small")
PICTURE = (1, 224, 224, 3)


def converted_networks(folder: Path) -> Iterator[Path]:
    import keras
    import tensorflow as tf

    for name in NETWORKS:
        file = folder / f"{name}.tflite"
        if not file.exists():
            keras.utils.set_random_seed(0)
            pictures = np.random.default_rng(0).uniform(-1, 1, (4, *PICTURE)).astype("float32")
            model = getattr(keras.applications, name)(weights=None, input_shape=PICTURE[1:])
            # Without statistics of their own, random layers would shrink every value to nothing.
            for layer in model.layers:
                layer.momentum = 0.0
            model(pictures[:, 0], training=True)
            converter = tf.lite.TFLiteConverter.from_keras_model(model)
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.representative_dataset = lambda pictures=pictures: ([each] for each in pictures)
            converter.inference_input_type = converter.inference_output_type = tf.int8
            file.write_bytes(converter.convert())
        yield file


def litert_milliseconds(file: Path, threads: int, runs: int) -> float:
    interpreter = Interpreter(model_path=str(file), num_threads=threads)
    interpreter.allocate_tensors()
    for each in interpreter.get_input_details():
        values = np.random.default_rng(0).uniform(0, 100, each["shape"])
        interpreter.set_tensor(each["index"], values.astype(each["dtype"]))
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        interpreter.invoke()
        times.append(1000 * (time.perf_counter() - start))
    return min(times)


def contest(engine: Engine, file: Path, rounds: int, runs: int) -> tuple[float, float]:
    turns = [
        (engine.call("bench", file, "--runs", str(runs))["min_ms"], litert_milliseconds(file, engine.threads, runs))
        for _ in range(rounds)
    ]
    return min(ours for ours, _ in turns), min(theirs for _, theirs in turns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--most", type=float, default=1.5)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the converted networks")
    arguments = parser.parse_args()
    engine, ratios = Engine(arguments.cli, "cpu", arguments.threads), []
    print("| model | Tensorscope, ms | LiteRT, ms | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for file in arguments.files or converted_networks(arguments.keep or Path(folder)):
            try:
                ours, theirs = contest(engine, file, arguments.rounds, arguments.runs)
            except (CannotRunError, RuntimeError, ValueError) as error:
                print(f"{file}: {error}", file=sys.stderr)
                return 2
            ratios.append(ours / theirs)
            print(f"| {file} | {ours:.3g} | {theirs:.3g} | {ratios[-1]:.2f} |", flush=True)
    return int(max(ratios) > arguments.most)


if __name__ == "__main__":
    sys.exit(main())
