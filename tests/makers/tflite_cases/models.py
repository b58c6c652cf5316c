"""Small models for what one operator cannot show. Most come from TensorFlow's converter, with its defaults."""

import tempfile
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from flatbuffers import flexbuffers

from tests.makers.tflite_cases import notation
from tests.makers.tflite_cases.notation import Operator, Subgraph, floats, options, random, result, stored
from tools.models.tflite_metadata import with_metadata


def converted(source: Any, signatures: Any = None, **settings: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(source, keras.Model):
            source.export(folder, verbose=False)
        else:
            tf.saved_model.save(source, folder, signatures=signatures)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        for name, value in settings.items():
            setattr(converter, name, value)
        return bytes(converter.convert())


def of_function(function: Any, *shape: int, module: Any = None, **settings: Any) -> bytes:
    module = module or tf.Module()
    module.call = tf.function(function, input_signature=[tf.TensorSpec(shape, name="x")])
    return converted(module, module.call, **settings)


def classifier() -> Any:
    keras.utils.set_random_seed(1)
    x = keras.Input((8, 8, 3), name="picture")
    y = keras.layers.Conv2D(8, 3, strides=2, padding="same", use_bias=False, name="stem")(x)
    y = keras.layers.ReLU(6)(keras.layers.BatchNormalization(beta_initializer="random_normal")(y))
    z = keras.layers.DepthwiseConv2D(3, padding="same", activation="hard_swish", name="mix")(y)
    y = y + keras.layers.Conv2D(8, 1, bias_initializer="random_normal", name="project")(z)
    y = keras.layers.GlobalAveragePooling2D()(y)
    return keras.Model(x, keras.layers.Dense(4, "softmax", name="classes")(y), name="net")


def quantised(model: Any, pictures: Any, **settings: Any) -> bytes:
    settings |= {"optimizations": [tf.lite.Optimize.DEFAULT]}
    return converted(model, representative_dataset=lambda: ([each[None]] for each in pictures), **settings)


def looping(x: Any) -> Any:
    """Doubles until it is large, and then takes one of two branches."""
    grown = tf.while_loop(lambda v: tf.reduce_sum(v * v) < 50, lambda v: [v * [2.0, 1.5, 1.25]], [x])[0]
    return tf.cond(tf.reduce_sum(grown) > 0, lambda: tf.sin(grown), lambda: tf.cos(grown) * 3)


def looping_products() -> Any:
    """Its weights are large enough to be quantised, and its loop has a result that nothing reads."""
    weights, shift = floats(32, 32, low=-0.3, high=0.3).values, floats(1).values

    def step(turn: Any, state: Any) -> Any:
        return turn + 1, tf.tanh(state @ weights)

    return lambda x: tf.while_loop(lambda turn, _: turn < 3, step, [0, x])[1] + shift


def remembering() -> bytes:
    module = tf.Module()
    module.total = tf.Variable([1.0, 2.0, 3.0])

    def step(x: Any) -> Any:
        module.total.assign_add(x)
        return module.total * x

    return of_function(step, 3, module=module)


def two_signatures() -> bytes:
    module, weights = tf.Module(), tf.constant(floats(3, 3).values)
    module.encode = tf.function(lambda x: tf.tanh(x @ weights), input_signature=[tf.TensorSpec((1, 3), name="x")])
    module.decode = tf.function(lambda z: z @ weights + 1, input_signature=[tf.TensorSpec((1, 3), name="z")])
    return converted(module, {"encode": module.encode, "decode": module.decode})


def sparse() -> bytes:
    """The converter stores one weight by blocks of four, and the other cell by cell."""
    blocks = np.repeat(random.random((4, 8)) < 0.2, 4, 0) * floats(16, 8).values
    cells = (random.random((1, 2, 2, 4)) < 0.15) * floats(1, 2, 2, 4).values

    def call(x: Any) -> Any:
        return tf.reshape(tf.nn.conv2d(x, cells, 1, "SAME"), (1, 16)) @ blocks

    return of_function(call, 1, 2, 2, 2, optimizations=[tf.lite.Optimize.EXPERIMENTAL_SPARSITY])


def composite() -> bytes:
    x, y, inner_x, inner_y = floats(4), result(), floats(4), result()
    call = Operator("STABLEHLO_COMPOSITE", [x], [y])
    call.options = options("StableHLOComposite", name="odml.example", decompositionSubgraphIndex=1)
    call.options.compositeAttributes = list(flexbuffers.Dumps({}))
    body = Subgraph([Operator("MUL", [inner_x, stored(floats(4))], [inner_y], options("Mul"))], [inner_x], [inner_y])
    return notation.packed(notation.model_of([Subgraph([call], [x], [y]), body]))


def runnable(model: Any, pictures: Any) -> Iterator[tuple[str, bytes, list[Any]]]:
    """Each with its inputs."""
    picture, triple = pictures[:1], np.float32([0.5, -1, 2])
    names = ["cat", "???", "cup, mug", "7"]
    yield "classifier", with_metadata(converted(model), "Four things.", names, [127.5], [51, 102, 255]), [picture]
    yield "classifier-int8", quantised(model, pictures), [picture]
    ends = {"inference_input_type": tf.int8, "inference_output_type": tf.int8}
    yield "classifier-all-int8", quantised(model, pictures, **ends), [np.int8(picture * 127)]
    yield "classifier-outside", converted(model, _experimental_use_buffer_offset=True), [picture]
    yield "composite", composite(), [floats(4).values]
    yield "control-flow", of_function(looping, 3), [triple]
    loop, row, smaller = looping_products(), random.normal(size=(1, 32)).astype("float32"), [tf.lite.Optimize.DEFAULT]
    yield "loop", of_function(loop, 1, 32), [row]
    yield "loop-dynamic", of_function(loop, 1, 32, optimizations=smaller), [row]
    halves = tf.lite.TargetSpec(supported_types=[tf.float16])
    yield "loop-float16", of_function(loop, 1, 32, optimizations=smaller, target_spec=halves), [row]
    yield "sparse", sparse(), [floats(1, 2, 2, 2).values]
    yield "spectrum", of_function(lambda x: tf.abs(tf.signal.stft(x, 6, 3, 8)), 15), [floats(15).values]
    yield "variable", remembering(), [triple]


def flex() -> bytes:
    both = tf.lite.TargetSpec([tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS])
    return of_function(lambda x: tf.raw_ops.MatrixInverse(input=x * 2) + 1, 3, 3, target_spec=both)
