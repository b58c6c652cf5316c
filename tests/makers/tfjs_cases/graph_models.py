"""Small graph models for what one operator cannot show: loops, branches, functions, lists and quantised weights."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf import json_format

from tests.makers.tfjs_cases.folders import Arrays, quantised, write_folder
from tests.makers.tfjs_cases.notation import floats, longs

v1 = tf.compat.v1
raw = tf.raw_ops
Tensors = dict[str, Any]
QUANTISATION = {"conv/kernel": "uint8", "depthwise/kernel": "uint16", "dense/kernel": "float16"}


def weight(name: str, *shape: int, low: float = -1) -> Any:
    values = floats(*shape, low=low, high=low + 2, seed=name)
    tensor = tf.constant(quantised(values, QUANTISATION[name])[2] if name in QUANTISATION else values, name=name)
    v1.add_to_collection("weights", tensor)
    return tensor


def classifier(image: Any) -> Tensors:
    x = tf.nn.conv2d(image, tf.identity(weight("conv/kernel", 3, 3, 3, 8), "conv/read"), 2, "SAME", name="conv/Conv2D")
    parameters = [weight(f"norm/{name}", 8, low=0.5) for name in ["gamma", "beta", "mean", "variance"]]
    x = tf.nn.relu6(v1.nn.fused_batch_norm(x, *parameters, is_training=False, name="norm/FusedBatchNorm")[0])
    x = tf.nn.depthwise_conv2d(x, weight("depthwise/kernel", 3, 3, 8, 1), [1, 1, 1, 1], "SAME", name="depthwise/Conv")
    x = tf.reduce_mean(tf.tanh(x / 8), [1, 2])
    return {"scores": tf.nn.softmax(tf.nn.bias_add(x @ weight("dense/kernel", 8, 3), weight("dense/bias", 3)))}


def loops(x: Any) -> Tensors:
    """A recurrence over an array, with a loop and a branch inside it, and a loop inside each side of a branch."""
    w, b = weight("w", 3, 3), weight("b", 3)

    def repeated(h: Any, times: Any) -> Any:
        return tf.while_loop(lambda j, _: j < times, lambda j, g: (j + 1, tf.tanh(g @ w)), (0, h))[1]

    def step(i: Any, h: Any, states: Any) -> tuple[Any, Any, Any]:
        h = repeated(h + steps.read(i), i)
        h = tf.cond(i % 2 > 0, lambda: h * b, lambda: tf.cond(i > 0, lambda: h + b, lambda: tf.constant([[1.0, 2, 3]])))
        return i + 1, h, states.write(i, h)

    steps = tf.TensorArray(tf.float32, 4).unstack(x)
    _, last, states = tf.while_loop(lambda i, *_: i < 4, step, (0, tf.zeros([1, 3]), tf.TensorArray(tf.float32, 4)))
    chosen = tf.cond(tf.reduce_sum(x * x) > 0, lambda: repeated(last, 2), lambda: repeated(-last, 3))
    return {"states": states.stack(), "chosen": chosen}


def arrays(x: Any) -> Tensors:
    parts = tf.TensorArray(tf.float32, 2, infer_shape=False, clear_after_read=False).split(x, [3, 1])
    grown = tf.TensorArray(tf.float32, 0, dynamic_size=True).write(0, x[0]).write(1, x[3])
    positive = tf.reduce_sum(x * x) > 0

    def checked(holds: Any) -> Any:
        with tf.control_dependencies([tf.group(raw.Assert(condition=holds, data=["a message"]))]):
            return x * tf.constant(3.0)

    guarded = tf.cond(positive, lambda: checked(positive), lambda: checked(tf.logical_not(positive)) * 2)
    uniform, normal = tf.random.uniform([4000]), tf.random.normal([4000])
    moments = tf.stack([tf.reduce_mean(uniform) * 4, tf.reduce_mean(normal * normal) * 3])
    return {
        "joined": parts.concat() + parts.read(1),
        "grown": grown.stack(),
        "guarded": guarded,
        "moments": tf.cast(tf.round(moments), tf.int32),
    }


def functions(x: Any) -> Tensors:
    @tf.function  # type: ignore[untyped-decorator]
    def ranked(y: Any) -> Any:
        values, places = tf.math.top_k(y * tf.constant([1.0, -2, 3], name="factors"), 2)
        return values * tf.cast(places, tf.float32)

    y = x[:, 0]
    specification = tf.TensorSpec(y.shape)
    double, square = (tf.function(f).get_concrete_function(specification) for f in [lambda a: a * 2, lambda b: b * b])
    small = tf.function(lambda a: tf.reduce_sum(tf.abs(a)) < 100).get_concrete_function(specification)
    types = {"input": [y], "Tout": [tf.float32]}
    results = [
        *raw.While(input=[y], cond=small, body=double),
        *raw.If(cond=False, then_branch=double, else_branch=square, **types),
        *raw.Case(branch_index=0, branches=[double, square], **types),
        *raw.StatelessCase(branch_index=7, branches=[double, square], **types),
        *raw.StatefulPartitionedCall(args=[y], Tout=[tf.float32], f=square),
    ]
    return {"ranked": ranked(y), "called": tf.stack(results)}


def lists(x: Any) -> Tensors:
    item: dict[str, Any] = {"element_shape": [1, 3], "element_dtype": tf.float32}
    pushed = raw.TensorListPushBack(input_handle=raw.EmptyTensorList(max_num_elements=-1, **item), tensor=x[2])
    rest, popped = raw.TensorListPopBack(input_handle=raw.TensorListPushBack(input_handle=pushed, tensor=x[1]), **item)
    scattered = raw.TensorListScatterV2(tensor=x, indices=[5, 0, 2, 1], element_shape=[1, 3], num_elements=7)
    turned = raw.TensorListScatter(tensor=x, indices=[3, 2, 1, 0], element_shape=[1, 3])
    split = raw.TensorListSplit(tensor=x, element_shape=[-1, 1, 3], lengths=longs([1, 3]))
    joined = raw.TensorListConcatV2(
        input_handle=split, element_shape=[-1, 1, 3], leading_dims=longs([]), element_dtype=tf.float32
    )
    return {
        "popped": popped,
        "length": raw.TensorListLength(input_handle=rest),
        "gathered": raw.TensorListGather(input_handle=scattered, indices=[5, 3, 1], **item),
        "shortened": raw.TensorListStack(input_handle=raw.TensorListResize(input_handle=turned, size=2), **item),
        "joined": joined[0] + raw.TensorListConcat(input_handle=split, element_dtype=tf.float32)[0],
    }


def sentences(indices: Any, values: Any) -> Tensors:
    """The outline of the Universal Sentence Encoder: sparse token ids, a padding mask, attention and pooling."""
    shape = tf.reduce_max(indices, 0) + 1
    ids = raw.SparseToDense(sparse_indices=indices, output_shape=shape, sparse_values=values, default_value=longs(0))
    mask = tf.sequence_mask(tf.reduce_sum(tf.cast(ids > 0, tf.int32), 1), tf.shape(ids)[1])
    angles = tf.cast(tf.range(tf.shape(ids)[1]), tf.float32)[:, None] * tf.exp(-tf.range(2.0))
    x = tf.gather(weight("embeddings", 9, 4), ids) + tf.concat([tf.sin(angles), tf.cos(angles)], 1)
    centre, variance = tf.nn.moments(x, [-1], keepdims=True)
    x = (x - centre) * tf.math.rsqrt(variance + 1e-6)
    q, k, v = tf.split(tf.tensordot(x, weight("qkv", 4, 12), 1), 3, -1)
    x += tf.nn.softmax(tf.matmul(q, k, transpose_b=True) - 1e9 * tf.cast(~mask, tf.float32)[:, None]) @ v
    places = tf.cast(tf.where(mask), tf.int32)
    x = tf.scatter_nd(places, tf.nn.relu(tf.gather_nd(x, places) @ weight("feed", 4, 4)), tf.shape(x))
    return {"encoding": tf.nn.l2_normalize(tf.reduce_sum(x, 1), 1)}


def stripped(nodes: Any, prefix: str = "") -> list[tuple[str, np.ndarray]]:
    """Takes the values out of the constants. Those of a function get its name before theirs."""
    weights = []
    for node in nodes:
        if node.op == "Const":
            tensor = node.attr["value"].tensor
            weights.append((prefix + node.name, tf.make_ndarray(tensor)))
            for field, _ in tensor.ListFields():
                if field.name not in ("dtype", "tensor_shape"):
                    tensor.ClearField(field.name)
        for note in [name for name in node.attr if name.startswith("_")]:
            del node.attr[note]
    return weights


def document_of(definition: Any, outputs: Tensors) -> tuple[dict[str, Any], list[tuple[str, np.ndarray]]]:
    weights = stripped(definition.node)
    for function in definition.library.function:
        prefix = function.signature.name + "/"
        constants = {node.name for node in function.node_def if node.op == "Const"}
        weights += stripped(function.node_def, prefix)
        for node in function.node_def:
            node.input[:] = [prefix + name if name.split(":")[0] in constants else name for name in node.input]
            node.name = prefix + node.name if node.name in constants else node.name
        for name, port in function.ret.items():
            function.ret[name] = prefix + port if port.split(":")[0] in constants else port
        function.ClearField("attr")
        function.ClearField("arg_attr")
    signature = {"outputs": {name: {"name": tensor.name} for name, tensor in outputs.items()}}
    topology = json_format.MessageToDict(definition)
    return {"format": "graph-model", "signature": signature, "modelTopology": topology}, weights


def write(folder: Path, build: Callable[..., Tensors], inputs: Arrays, frames: bool = False) -> None:
    """With `frames`, control flow is spelt out in nodes as TensorFlow 1 did."""
    (v1.disable_control_flow_v2 if frames else v1.enable_control_flow_v2)()
    graphs = []
    # Asking for gradients rewrites loops, so the graph that is saved is built apart.
    for _ in range(2):
        with tf.Graph().as_default() as graph:
            given = {name: v1.placeholder(a.dtype, [None, *a.shape[1:]], name) for name, a in inputs.items()}
            graphs.append((graph, given, {name: tf.identity(y, name) for name, y in build(**given).items()}))
    document, weights = document_of(graphs[0][0].as_graph_def(), graphs[0][2])

    graph, given, outputs = graphs[1]
    with graph.as_default(), v1.Session() as session:
        feeds = {given[name]: array for name, array in inputs.items()}
        answers = {"input": inputs, "output": session.run(outputs, feeds)}
    if sources := graph.get_collection("weights"):
        sources += [tensor for tensor in given.values() if tensor.dtype == tf.float32]
        # TensorFlow has no gradient for the statistics of a fused normalisation.
        sources = [tensor for tensor in sources if not tensor.op.name.endswith(("/mean", "/variance"))]
        answers["seed"] = {name: floats(*y.shape) for name, y in answers["output"].items()}
        with graph.as_default(), v1.Session() as session:
            slopes = tf.gradients(list(outputs.values()), sources, list(answers["seed"].values()))
            named = {x.op.name: tf.convert_to_tensor(slope) for x, slope in zip(sources, slopes, strict=True)}
            answers["gradient"] = session.run(named, feeds)
    v1.enable_control_flow_v2()
    write_folder(folder, document, weights, answers, QUANTISATION)


def write_all(root: Path) -> None:
    steps = {"x": floats(4, 1, 3)}
    write(root / "graph-classifier", classifier, {"image": floats(2, 6, 8, 3)})
    write(root / "graph-frames", loops, steps, frames=True)
    write(root / "graph-arrays", arrays, steps, frames=True)
    write(root / "graph-loops", loops, steps)
    write(root / "graph-functions", functions, steps)
    write(root / "graph-lists", lists, steps)
    tokens = {"indices": longs([[0, 0], [0, 1], [0, 2], [1, 0], [1, 1]]), "values": longs([3, 8, 1, 5, 3])}
    write(root / "graph-sentences", sentences, tokens)
