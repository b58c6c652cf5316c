"""Saves small models with Keras 3 and Keras 2 in both of their formats, with their answers, in tests/data/keras.

Needs numpy, tensorflow-cpu, tf_keras and keras. Recorded with Keras 3.16.0 and 2.22.0.
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/keras"
random = np.random.default_rng(21)


def joined(library: Any, x: Any, results: list[Any]) -> Any:
    """All in one output, so that the file stays small."""
    return library.Model(x, library.layers.Concatenate(name="y")([library.layers.Flatten()(y) for y in results]))


def operations_of_keras_3() -> Any:
    ops, x = keras.ops, keras.Input((4, 6), name="x")
    rows, picture = x[:, 1:3], x[..., None]
    slices = [x[:, -1, ::-2], ops.split(x, 2, -1)[1], ops.split(x, [1, 4], 2)[1], ops.unstack(x, axis=1)[2]]
    moves = ops.concatenate([ops.tile(rows, [1, 2, 1]), ops.pad(rows, [(0, 0), (1, 2), (0, 0)], "symmetric")], 1)
    moves = ops.pad(ops.take(moves, [0, 7, 3], axis=1), [(0, 0), (0, 1), (1, 0)], constant_values=2.0)
    sums = (2.0 - x) * np.arange(6, dtype="float32") / (x**2 + 1) + ops.mean(x, 1, keepdims=True) - ops.max(x)
    curves = ops.gelu(x) + ops.gelu(x, False) + ops.softmax(x, 1) + ops.leaky_relu(x, 0.1) + ops.hard_sigmoid(-x)
    choices = ops.where(x > 0, ops.clip(x, 0, 0.5), ops.cast(ops.argmax(x, 1), "float32")[:, None])
    products = ops.einsum("abc,adc->abd", x, rows) + x @ ops.transpose(rows, (0, 2, 1))
    shapes = ops.squeeze(ops.expand_dims(ops.stack([ops.reshape(x, (-1, 8, 3))] * 2, -1), 1), 1)
    resized = [ops.image.resize(picture, (3, 7), interpolation=how) for how in ("bilinear", "nearest")]
    return joined(keras, x, [*slices, moves, sums + curves + choices, products, shapes, *resized])


def operations_of_keras_2() -> Any:
    x = tf_keras.Input((4, 6), name="x")
    shape, rows = tf.shape(x), x[:, 1:3]
    slices = [x[:, -1, ::-2], tf.split(x, 2, -1)[1], tf.split(x, [1, 3, 2], 2)[1], tf.unstack(x, axis=1)[2]]
    moves = tf.concat([tf.tile(rows, [1, 2, 1]), tf.pad(rows, [[0, 0], [1, 1], [0, 0]], "REFLECT")], 1)
    moves = tf.pad(tf.gather(moves, [0, 7, 3], axis=1), [[0, 0], [0, 1], [1, 0]])
    sums = (2.0 - x) * [1.0, 2, 3, 4, 5, 6] / (x**2 + 1) + tf.reduce_mean(x, 1, keepdims=True) - tf.reduce_max(x)
    curves = tf.nn.gelu(x) + tf.nn.softmax(x, 1) + tf.nn.leaky_relu(x, 0.1) + tf.math.l2_normalize(x, -1)
    choices = tf.where(x > 0, tf.clip_by_value(x, 0, 0.5), tf.cast(tf.argmax(x, 1), "float32")[:, None])
    products = tf.matmul(x, rows, transpose_b=True) + x @ tf.transpose(rows, (0, 2, 1))
    shapes = tf.ensure_shape(tf.reshape(x[: shape[0]], [shape[0], 8, shape[2] // 2]), [None, 8, 3])
    shapes = tf.squeeze(tf.expand_dims(tf.stack([shapes, -shapes], -1), 1), 1)
    resized = [tf.image.resize(tf.expand_dims(x, -1), (3, 7), how) for how in ("bilinear", "nearest")]
    return joined(tf_keras, x, [*slices, moves, sums + curves + choices, products, shapes, *resized])


def layers_of(library: Any) -> Any:
    """Those whose weights lie in layers within layers, and attention."""
    layers, x = library.layers, library.Input((4, 6), name="x")
    shared, other = layers.Dense(6), layers.Dense(6, use_bias=False)(x)
    inner = library.Sequential([library.Input((4, 6)), shared, layers.PReLU(), layers.BatchNormalization(scale=False)])
    results = [
        inner(shared(x)),
        layers.Bidirectional(layers.LSTM(2))(layers.TimeDistributed(layers.Dense(2))(x)),
        layers.RNN([layers.GRUCell(2), layers.GRUCell(3)])(x),
        layers.MultiHeadAttention(2, 2)(x, other, use_causal_mask=True),
        layers.Attention(use_scale=True)([x, other], use_causal_mask=True),
        layers.Attention(score_mode="concat")([x, other]),
        layers.AdditiveAttention()([x, other, x]),
    ]
    if library is keras:
        results += [layers.GroupQueryAttention(2, 4, 2)(x, other), layers.RMSNormalization()(x)]
    return joined(library, x, results)


def masks_of(library: Any) -> Any:
    """An encoder's block, after which Keras 3 has lost the mask of the residual."""
    layers, x = library.layers, library.Input((4, 6), name="x")
    masked = layers.Masking()(x)
    steps = [layers.Dense(6)(masked) for _ in range(2)]
    attended = layers.MultiHeadAttention(2, 2)(steps[0], steps[0])
    results = [attended, layers.Add()([steps[0], attended]), layers.Attention()([steps[1], steps[1]])]
    return joined(library, x, [layers.GlobalAveragePooling1D()(each) for each in results])


def write(name: str, model: Any, steps: int = 4, extensions: tuple[str, ...] = ("keras", "h5")) -> None:
    model.set_weights([random.uniform(0.1, 0.6, each.shape) * sign(each) for each in model.weights])
    x = random.normal(size=(2, 4, 6)).astype("float32")
    x[:, steps:] = 0
    for extension in extensions:
        model.save(FOLDER / f"{name}.{extension}")
    np.savez(FOLDER / f"{name}.npz", **{"input/x": x, "output/y": np.asarray(model(x))})


def sign(weight: Any) -> Any:
    return 1 if "variance" in weight.name else random.choice([-1, 1], weight.shape)


def write_refused() -> None:
    x = keras.Input((3,), name="x")
    results = [keras.layers.Lambda(lambda v: v * 2, name="twice")(x), keras.ops.average(x, axis=1)]
    model = keras.Model(x, [*results, keras.layers.Dense(2, name="small")(x)])
    model.save_weights(FOLDER / "alone.weights.h5")
    model.get_layer("small").quantize("int8")
    model.save(FOLDER / "refused.keras")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    write("keras3-operations", operations_of_keras_3())
    write("keras2-operations", operations_of_keras_2())
    write("keras3-layers", layers_of(keras))
    write("keras2-layers", layers_of(tf_keras))
    write("keras3-masks", masks_of(keras), 3, ("keras",))
    write("keras2-masks", masks_of(tf_keras), 3, ("h5",))
    write_refused()


if __name__ == "__main__":
    main()
