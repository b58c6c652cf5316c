"""Keras's layers one at a time, with their inputs in the order of Tensorscope's operators."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras

from tests.makers.tfjs_cases.notation import Answer, as_attribute, flags, floats, ints, singles

INPUTS = {1: floats(2, 5, 2), 2: floats(1, 4, 5, 2), 3: floats(1, 2, 3, 3, 2)}
STEPS, PICTURE = INPUTS[1], INPUTS[2]
MASK = flags([[0, 1, 0, 1, 1], [1, 1, 1, 0, 0]])


def with_random_weights(layer: Any) -> list[np.ndarray]:
    """Gives a built layer or model weights that hide no mistake, as zeros and ones would."""
    for index, weight in enumerate(layer.weights):
        if "float" in str(weight.dtype):
            low = 0.5 if "variance" in weight.name else -1
            weight.assign(floats(*weight.shape, low=low, high=low + 2, seed=index))
    return [np.asarray(weight) for weight in layer.weights if "float" in str(weight.dtype)]


def case(op: str, x: Any, version: int = 3, call: dict[str, Any] | None = None, **settings: Any) -> Answer:
    """`call` has the named arguments. Those that are arrays follow the weights, and any other is an attribute."""
    layer = getattr((keras if version == 3 else tf_keras).layers, op)(**settings)
    named = call or {}
    tensors = tf.nest.map_structure(lambda v: tf.constant(v) if isinstance(v, np.ndarray) else v, (x, named))
    given = tensors[0] if op == "MultiHeadAttention" else [tensors[0]]
    layer(*given, **tensors[1])
    weights: list[np.ndarray | None] = [*with_random_weights(layer)]
    outputs = tf.nest.flatten(layer(*given, **tensors[1]))
    if settings.get("scale") is False:
        weights.insert(0, None)
    if named.get("training") and op == "BatchNormalization":
        outputs += [layer.moving_mean, layer.moving_variance]
    config = {**layer.get_config(), **named}
    if op == "RNN":
        config |= {**settings["cell"].get_config(), "cell": type(settings["cell"]).__name__}
    arrays = [each for each in tf.nest.flatten(list(named.values())) if isinstance(each, np.ndarray)]
    attributes = {
        name: as_attribute(value)
        for name, value in config.items()
        if isinstance(value, int | float | str | list | tuple)
        and name not in ("name", "dtype", "trainable", "initial_state")
        and not name.endswith(("_shape", "_axes"))
        and np.size(value) > 0
    }
    attributes |= {name: as_attribute(settings[name]) for name in ["target_shape"] if name in settings}
    inputs = tf.nest.flatten(x) + weights + arrays
    return Answer(f"keras.{op}", version, f"Keras {version}", attributes, inputs, [np.asarray(y) for y in outputs])


def operation(op: str, result: Any, *inputs: np.ndarray, **attributes: Any) -> Answer:
    return Answer(f"keras.{op}", 3, "Keras 3", {"function": "keras.ops"} | attributes, [*inputs], [np.asarray(result)])


def activations() -> Iterator[Answer]:
    x = floats(2, 6, low=-7, high=7)
    names = "celu elu exponential gelu hard_sigmoid hard_silu hard_tanh leaky_relu linear log_sigmoid log_softmax mish"
    names += " relu relu6 selu sigmoid silu softmax softplus softsign tanh"
    yield from (case("Activation", x, activation=name) for name in names.split())
    yield from (case("Activation", x, 2, activation=name) for name in ["hard_sigmoid", "swish"])
    yield case("ELU", x, alpha=0.5)
    yield case("LeakyReLU", x, negative_slope=0.1)
    yield case("LeakyReLU", x, 2, alpha=0.25)
    yield case("PReLU", PICTURE, shared_axes=[1, 2])
    yield case("ReLU", x)
    yield case("ReLU", x, max_value=6.0)
    yield case("ReLU", x, max_value=4.0, negative_slope=0.25, threshold=1.0)
    yield case("Softmax", STEPS, axis=1)
    yield case("Softmax", STEPS, axis=[1, 2])
    yield case("Softmax", floats(2, 5), call={"mask": MASK})
    yield case("ThresholdedReLU", x, 2, theta=1.5)


def products() -> Iterator[Answer]:
    yield case("Dense", STEPS, units=3, activation="tanh")
    yield case("Dense", floats(2, 3), units=2, use_bias=False)
    yield case("EinsumDense", STEPS, equation="abc,cde->abde", output_shape=(5, 2, 2), bias_axes="de")
    yield case("Embedding", ints([[3, 0, 3]]), input_dim=4, output_dim=2)
    for axes, x in INPUTS.items():
        yield case(f"Conv{axes}D", x, filters=3, kernel_size=2, strides=2, padding="same", activation="relu")
        yield case(f"Conv{axes}DTranspose", x, filters=1, kernel_size=2)
        if axes < 3:
            yield case(f"DepthwiseConv{axes}D", x, kernel_size=3, strides=2, padding="same", depth_multiplier=2)
            yield case(f"SeparableConv{axes}D", x, filters=3, kernel_size=2, dilation_rate=2, depth_multiplier=2)
    yield case("Conv1D", STEPS, filters=2, kernel_size=3, dilation_rate=2, padding="causal")
    yield case("Conv2D", floats(1, 3, 3, 4), filters=2, kernel_size=2, groups=2)
    # With as many filters as columns, Keras 3.15 would add the bias along the columns.
    yield case("SeparableConv2D", floats(1, 2, 3, 4), filters=4, kernel_size=2, data_format="channels_first")
    small = floats(1, 2, 3, 2)
    for padding in ["same", "valid"]:
        yield case("Conv2DTranspose", small, filters=1, kernel_size=(3, 2), strides=(2, 3), padding=padding)
        yield case("Conv2DTranspose", small, 2, filters=1, kernel_size=3, strides=2, padding=padding, output_padding=1)


def moves() -> Iterator[Answer]:
    for axes, x in INPUTS.items():
        for kind in ["Average", "Max"]:
            yield case(f"{kind}Pooling{axes}D", x, pool_size=2, padding="same")
            yield case(f"Global{kind}Pooling{axes}D", x, keepdims=axes == 3)
        ends = [(1, 0), (0, 2), (1, 1)][:axes] if axes > 1 else (1, 2)
        yield case(f"ZeroPadding{axes}D", x, padding=ends)
        yield case(f"Cropping{axes}D", x, cropping=ends)
        yield case(f"UpSampling{axes}D", x, size=(2, 1, 2)[:axes] if axes > 1 else 2)
    yield case("MaxPooling2D", PICTURE, pool_size=(3, 2), strides=1, data_format="channels_first")
    yield case("GlobalAveragePooling1D", STEPS, call={"mask": MASK})
    yield case("UpSampling2D", floats(1, 2, 3, 2), size=(2, 3), interpolation="bilinear")
    yield case("Flatten", PICTURE)
    yield case("Flatten", PICTURE, data_format="channels_first")
    yield case("Permute", PICTURE, dims=(3, 1, 2))
    yield case("RepeatVector", floats(2, 3), n=2)
    yield case("Reshape", STEPS, target_shape=(-1, 5))
    pair = [STEPS, floats(2, 5, 2, seed=1)]
    yield from (
        case(op, pair) for op in ["Add", "Average", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract"]
    )
    yield case("Multiply", [STEPS, floats(2, 2)])
    yield case("Dot", [floats(2, 3), floats(2, 3, seed=1)], axes=1, normalize=True)
    yield case("Dot", [STEPS, floats(2, 3, 5)], axes=(1, 2))
    yield operation("Add", keras.ops.add(STEPS, floats(5, 2)), STEPS, floats(5, 2))
    yield operation("TrueDivide", keras.ops.true_divide(STEPS, 4.0), STEPS, singles(4))
    yield operation("NotEqual", keras.ops.not_equal(ints([0, 2]), 0), ints([0, 2]), singles(0))
    yield operation("Any", keras.ops.any(MASK, axis=0), MASK, axis=0)
    yield operation("LogicalAnd", keras.ops.logical_and(MASK, MASK[::-1]), MASK, MASK[::-1])
    yield operation("LogicalOr", keras.ops.logical_or(MASK, MASK[::-1]), MASK, MASK[::-1])


def normalisations() -> Iterator[Answer]:
    yield case("BatchNormalization", PICTURE)
    yield case("BatchNormalization", PICTURE, axis=1, scale=False, epsilon=0.1)
    yield case("BatchNormalization", STEPS, call={"training": True}, momentum=0.75)
    yield case("LayerNormalization", floats(2, 2, 4))
    yield case("LayerNormalization", PICTURE, axis=[1, 3], center=False)
    yield case("LayerNormalization", floats(2, 4), rms_scaling=True)
    yield case("GroupNormalization", floats(2, 3, 4), groups=2)
    yield case("UnitNormalization", STEPS, axis=1)
    yield case("Normalization", STEPS, mean=[0.5, -1.0], variance=[4.0, 0.25])
    yield case("Normalization", STEPS, axis=None, mean=0.5, variance=4.0, invert=True)


def preprocessing() -> Iterator[Answer]:
    yield case("Rescaling", PICTURE, scale=[0.5, 2.0], offset=-1.0)
    yield case("Resizing", PICTURE, height=3, width=7)
    yield case("Resizing", PICTURE, height=3, width=2, interpolation="nearest", crop_to_aspect_ratio=True)
    yield case("CenterCrop", PICTURE, height=3, width=2)
    for mode in ["multi_hot", "count"]:
        yield case("CategoryEncoding", ints([[0, 2, 2], [1, 1, 1]]), num_tokens=3, output_mode=mode)
    yield case("CategoryEncoding", ints([2, 0]), num_tokens=3, output_mode="one_hot")
    yield case("Masking", np.where(MASK[..., None], STEPS, singles(9)), mask_value=9.0)
    x = floats(1, 2, 2, 3)
    yield from (case(op, x) for op in ["ActivityRegularization", "Identity"])
    yield case("RandomFlip", x, 2, {"training": False})
    yield from (case(op, x, rate=0.5) for op in ["AlphaDropout", "Dropout", "GaussianDropout"])
    yield from (case(f"SpatialDropout{axes}D", each, rate=0.5) for axes, each in INPUTS.items())
    yield case("GaussianNoise", x, stddev=0.5)
    at_rest = {"training": False}
    for op in ["Brightness", "Contrast", "Height", "Rotation", "Width"]:
        yield case(f"Random{op}", x, 2, at_rest, factor=0.2)
    yield from (
        case(f"Random{op}", x, 2, at_rest, height_factor=0.2, width_factor=0.2) for op in ["Translation", "Zoom"]
    )


def sequences() -> Iterator[Answer]:
    for op in ["GRU", "LSTM", "SimpleRNN"]:
        yield case(op, STEPS, units=3)
        yield case(op, STEPS, units=2, return_sequences=True, return_state=True, go_backwards=True)
        states = [floats(2, 3), floats(2, 3, seed=1)][: 2 if op == "LSTM" else 1]
        yield case(op, STEPS, call={"mask": MASK, "initial_state": states}, units=3, return_sequences=True)
        yield case("RNN", STEPS, cell=getattr(keras.layers, f"{op}Cell")(2))
    yield case("GRU", STEPS, 2, units=3, reset_after=False, recurrent_activation="hard_sigmoid")
    yield case("LSTM", STEPS, call={"mask": MASK}, units=2, return_sequences=True, zero_output_for_mask=True)
    yield case("ConvLSTM2D", floats(1, 2, 3, 3, 1), filters=1, kernel_size=2, return_sequences=True)
    heads: dict[str, Any] = {"num_heads": 2, "key_dim": 3}
    others = [floats(2, 3, 4), floats(2, 3, 2)]
    yield case("MultiHeadAttention", [STEPS, *others], call={"return_attention_scores": True}, value_dim=2, **heads)
    yield case("MultiHeadAttention", [STEPS, STEPS, STEPS], call={"use_causal_mask": True}, **heads)


def answers() -> list[Answer]:
    families = [activations, products, moves, normalisations, preprocessing, sequences]
    return [each for family in families for each in family()]
