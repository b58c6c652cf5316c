"""Small layers models as Keras 2 and Keras 3 each write them: nesting, sharing, masks, wrappers and training."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras

from tests.makers.tfjs_cases.folders import Arrays, write_folder
from tests.makers.tfjs_cases.keras_layers import with_random_weights
from tests.makers.tfjs_cases.notation import floats, ints

Built = tuple[Any, Arrays, list[str]]
"""A model, its inputs, and the names of its outputs."""


def nested(k: Any) -> Built:
    """A layer and two models that are each called twice, and layers of one name inside and outside a model."""
    inside = k.Input((3,), name="inside")
    halves = [k.layers.Dense(3, "tanh", name="head")(inside), k.layers.PReLU(name="leak")(inside)]
    block = k.Model(inside, halves, name="block")
    tower = k.Sequential([k.Input((4,)), k.layers.Dense(3, name="low"), k.layers.BatchNormalization()], name="tower")
    shared = k.layers.Dense(3, "hard_sigmoid", name="shared")
    left, right = k.Input((4,), name="left"), k.Input((4,), name="right")
    first, second = block(shared(shared(tower(left)))), block(tower(right))
    joined = k.layers.Concatenate(name="join")([first[1], second[0] * 0.5 + first[0], (2.0 - second[1]) / 4.0])
    model = k.Model([left, right], [k.layers.Dense(2, name="head")(joined), second[1]], name="outer")
    return model, {"left": floats(2, 4), "right": floats(2, 4, seed=1)}, ["head", "block_call2:1"]


def text(k: Any) -> Built:
    """Masks through embeddings, attention, sums and recurrences, and states from one recurrence to another."""
    tokens, frames = k.Input((5,), name="tokens"), k.Input((5, 3), name="frames")
    x = k.layers.Embedding(7, 3, mask_zero=True)(tokens)
    x = k.layers.Add()([x, k.layers.MultiHeadAttention(2, 2)(x, x)])
    x = k.layers.Add()([x, k.layers.Masking()(frames)])
    both = k.layers.Bidirectional(k.layers.LSTM(2, return_sequences=True, return_state=True), "sum", name="both")(x)
    x = k.layers.LSTM(2, return_sequences=True)(k.layers.Dense(2)(both[0]), initial_state=both[3:])
    last = k.layers.Bidirectional(k.layers.GRU(2), name="last")(x, initial_state=both[1:3])
    # Arithmetic is no layer, and loses the mask.
    plain = k.layers.GlobalAveragePooling1D(name="plain")(x + x)
    model = k.Model([tokens, frames], [k.layers.GlobalAveragePooling1D(name="pooled")(x), last, both[0], plain])
    steps = floats(2, 5, 3) * np.float32([[1, 1, 1, 1, 0], [1, 0, 1, 0, 0]])[..., None]
    return (
        model,
        {"tokens": ints([[3, 1, 6, 0, 0], [2, 5, 0, 0, 0]]), "frames": steps},
        ["pooled", "last", "both", "plain"],
    )


def video(k: Any) -> Built:
    frame = k.Sequential([k.layers.DepthwiseConv2D(2), k.layers.Flatten(), k.layers.Dense(3)], name="frame")
    layers = [
        k.Input((3, 3, 3, 2), name="clip"),
        k.layers.Normalization(),
        k.layers.TimeDistributed(frame),
        k.layers.TimeDistributed(k.layers.Dense(2, use_bias=False)),
        k.layers.RNN([k.layers.GRUCell(2), k.layers.LSTMCell(2)], name="stack"),
    ]
    return k.Sequential(layers), {"clip": floats(2, 3, 3, 3, 2)}, ["stack"]


def classifier(k: Any) -> Built:
    layers = [
        k.Input((6, 8, 3), name="image"),
        k.layers.Conv2D(6, 3, name="conv"),
        k.layers.BatchNormalization(momentum=0.8, name="norm"),
        k.layers.ReLU(name="features"),
        k.layers.BatchNormalization(trainable=False, name="fixed"),
        k.layers.GlobalAveragePooling2D(),
        k.layers.Dense(3, "softmax", name="scores"),
    ]
    return k.Sequential(layers), {"image": floats(4, 6, 8, 3)}, ["scores"]


def manifest_names(model: Any) -> list[str]:
    return [getattr(weight, "path", weight.name).removesuffix(":0") for weight in model.weights]


def value_names(model: Any) -> list[str]:
    """Tensorscope numbers the later weights of one name."""
    uses: Counter[str] = Counter()
    names = []
    for name in manifest_names(model):
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return names


def trained(model: Any, image: np.ndarray) -> dict[str, Arrays]:
    """Five steps of plain gradient descent on one batch."""
    target = ints([0, 2, 1, 2])
    model.compile(keras.optimizers.SGD(0.1), "sparse_categorical_crossentropy", run_eagerly=True)
    losses = np.float32([])
    for _ in range(5):
        losses = np.append(losses, np.float32(model.fit(image, target, verbose=0, shuffle=False).history["loss"]))
    weights = dict(zip(value_names(model), map(np.asarray, model.weights), strict=True))
    return {"training": {"target": target, "losses": losses}, "trained": weights}


def grad_cam(model: Any, image: np.ndarray) -> np.ndarray:
    """Of the first picture's second class, at the last layer that has positions."""
    both = keras.Model(model.inputs[0], [model.get_layer("fixed").output, model.outputs[0]])
    with tf.GradientTape() as tape:
        features, scores = both(image)
        score = scores[0, 1]
    shares = tf.reduce_mean(tape.gradient(score, features), [1, 2], keepdims=True)
    return np.asarray(tf.nn.relu(tf.reduce_sum(shares * features, -1))[0])


def write(folder: Path, k: Any, built: Built) -> None:
    model, inputs, output_names = built
    with_random_weights(model)
    for layer in model.layers:
        if type(layer).__name__ == "Normalization":
            layer.finalize_state()
    given = {name: tf.constant(array) for name, array in inputs.items()}
    sources = {name: w for name, w in zip(value_names(model), model.weights, strict=True) if w.trainable}
    sources = {name: getattr(w, "_value", w) for name, w in sources.items()}
    with tf.GradientTape() as tape:
        results = tf.nest.flatten(model(list(given.values()) if len(given) > 1 else next(iter(given.values()))))
    outputs = dict(zip(output_names, results, strict=True))
    seeds = {name: floats(*y.shape) for name, y in outputs.items()}
    slopes = tape.gradient(results, sources, [tf.constant(seed) for seed in seeds.values()])
    gradients = {name: tf.convert_to_tensor(slope) for name, slope in slopes.items()}
    answers = {"input": inputs, "output": outputs, "seed": seeds, "gradient": gradients}

    weights = list(zip(manifest_names(model), map(np.array, model.weights), strict=True))
    # Before version 2.4, a Functional was called a Model.
    config = model.to_json() if k is keras else model.to_json().replace('"Functional"', '"Model"')
    topology = {"keras_version": keras.__version__ if k is keras else "2.15", "model_config": json.loads(config)}
    if folder.name == "keras3-classifier":
        answers["attribution"] = {"gradcam": grad_cam(model, inputs["image"])}
        answers |= trained(model, inputs["image"])
    write_folder(folder, {"format": "layers-model", "modelTopology": topology}, weights, answers)


def write_all(root: Path) -> None:
    for version, k in [(2, tf_keras), (3, keras)]:
        for build in [nested, text, video, classifier]:
            k.backend.clear_session()
            write(root / f"keras{version}-{build.__name__}", k, build(k))
