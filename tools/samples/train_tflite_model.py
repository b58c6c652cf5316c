"""Trains a small Keras classifier, and converts it to TensorFlow Lite in float32 and in int8.

Needs tensorflow, ai-edge-litert, and Fashion-MNIST as Debian's dataset-fashion-mnist has it.
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from tools.models.tflite_metadata import with_metadata
from tools.samples.fashion_files import LABELS, read_arrays

SAMPLES = Path(__file__).resolve().parents[2] / "resources/samples"
DATA = Path("/usr/share/datasets/fashion-mnist")


def read_split(prefix: str) -> tuple[Any, Any]:
    images, classes = read_arrays(DATA, prefix)
    return images[..., None], classes


def network() -> Any:
    layers = keras.layers
    return keras.Sequential(
        [
            keras.Input((28, 28, 1), name="image"),
            layers.Conv2D(16, 3, 2, "same", activation="relu", name="stem"),
            layers.DepthwiseConv2D(3, padding="same", name="depthwise"),
            layers.BatchNormalization(momentum=0.9),
            layers.ReLU(name="depthwise_relu"),
            layers.Conv2D(24, 1, activation="relu", name="pointwise"),
            layers.MaxPool2D(name="pool"),
            layers.Conv2D(32, 3, 2, activation="relu", name="narrow"),
            layers.Conv2D(10, 3, name="classify"),
            layers.GlobalAveragePooling2D(name="logits"),
            layers.Softmax(),
        ]
    )


def save(name: str, content: bytes) -> None:
    (SAMPLES / name).write_bytes(
        with_metadata(content, "A classifier with a depthwise convolution.", LABELS, [0], [255])
    )


def accuracy(file: Path, images: Any, classes: Any) -> float:
    interpreter = Interpreter(str(file))
    interpreter.allocate_tensors()
    [given], [taken] = interpreter.get_input_details(), interpreter.get_output_details()
    scale, zero_point = given["quantization"]
    right = 0
    for image, wanted in zip(np.round(images / scale + zero_point) if scale else images, classes, strict=True):
        interpreter.set_tensor(given["index"], image[None].astype(given["dtype"]))
        interpreter.invoke()
        right += int(interpreter.get_tensor(taken["index"]).argmax() == wanted)
    return right / len(classes)


def main() -> None:
    keras.utils.set_random_seed(0)
    images, classes = read_split("train")
    model = network()
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(images, classes, batch_size=64, epochs=3, verbose=0)

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    save("fashion-float.tflite", converter.convert())
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image[None]] for image in images[:200])
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    save("fashion-int8.tflite", converter.convert())
    for name in ("fashion-float.tflite", "fashion-int8.tflite"):
        print(f"{name}: {model.count_params():,} parameters, {accuracy(SAMPLES / name, *read_split('t10k')):.2%}")


if __name__ == "__main__":
    main()
