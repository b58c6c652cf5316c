"""Trains the bundled samples on Fashion-MNIST and writes their models, pictures and expected outputs.

Needs torch, onnx, onnxruntime and pillow.
"""

import argparse
import io
import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from PIL import Image

from tools.models import onnx_export
from tools.samples import fashion_files, fashion_mnist, networks, training

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "resources/samples"
EXPECTED = ROOT / "tests/data/samples"

# Indices into the test set.
PICTURES = {"boot": 39, "shirt": 7, "bag": 30, "dress": 162, "sneaker": 104, "trouser": 2}

DESCRIPTIONS = {
    "fashion-cnn": "A convolutional classifier with local response normalisation and one residual block.",
    "fashion-broken": "A classifier whose normalisation has lost its epsilon, so black pixels make 0/0.",
    "fashion-vae": "A convolutional variational autoencoder that decodes the mean of its eight latent values.",
    "fashion-transformer": "A classifier with two transformer blocks of four heads over 49 patches.",
}


def save_array(path: Path, tensor: torch.Tensor) -> None:
    stream = io.BytesIO()
    np.save(stream, tensor.numpy())
    onnx_export.write_atomically(path, stream.getvalue())


def save_picture(path: Path, image: torch.Tensor) -> None:
    stream = io.BytesIO()
    Image.fromarray((image[0] * 255).round().byte().numpy()).save(stream, "PNG", optimize=True)
    onnx_export.write_atomically(path, stream.getvalue())


def trained(name: str, data: Path, checkpoints: Path) -> torch.nn.Module:
    checkpoint = checkpoints / f"{name}.pt"
    if checkpoint.exists():
        print(f"{name}: reusing {checkpoint}")
        network = training.RECIPES[name].build()
        network.load_state_dict(torch.load(checkpoint))
        return network.eval()
    network = training.train(name, fashion_mnist.read_split(data, "train"))
    stream = io.BytesIO()
    torch.save(network.state_dict(), stream)
    onnx_export.write_atomically(checkpoint, stream.getvalue())
    return network


def name_folded_weights(graph: onnx.GraphProto) -> None:
    """The exporter calls a weight that it has transposed "onnx::MatMul_12"; this names it after its module."""
    weights = {weight.name: weight for weight in graph.initializer}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1].startswith("onnx::"):
            name = ".".join([*node.name.split("/")[1:-1], "weight"])
            weights[node.input[1]].name = name
            node.input[1] = name


def publish(name: str, network: torch.nn.Module, boot: torch.Tensor) -> None:
    """Writes the model and PyTorch's outputs for the boot, and checks that ONNX Runtime gets the same."""
    is_classifier = not isinstance(network, networks.Vae)
    outputs = ["logits"] if is_classifier else ["reconstruction", "mean", "log_variance"]
    metadata = {"mean": "[0]", "std": "[1]"}
    if is_classifier:
        metadata["labels"] = json.dumps(fashion_files.LABELS)
    with torch.no_grad():
        expected = [network(boot)] if is_classifier else network(boot)

    model = onnx_export.export(network, {"image": boot}, outputs)
    model.graph.name = name
    model.doc_string = f"{DESCRIPTIONS[name]} Trained on Fashion-MNIST (Zalando Research, MIT licence)."
    name_folded_weights(model.graph)
    for declared, tensor in zip(model.graph.output, expected, strict=True):
        for axis in range(1, tensor.dim()):  # The exporter makes up names for sizes that it could not infer.
            declared.type.tensor_type.shape.dim[axis].dim_value = tensor.shape[axis]
    actual = onnxruntime.InferenceSession(model.SerializeToString()).run(outputs, {"image": boot.numpy()})
    for output, ours, theirs in zip(outputs, expected, actual, strict=True):
        np.testing.assert_allclose(theirs, ours.numpy(), rtol=1e-4, atol=1e-4, err_msg=f"{name}: {output}")
        save_array(EXPECTED / f"{name}.{output}.npy", ours)
    onnx_export.save(model, MODELS / f"{name}.onnx", metadata)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"), help="the IDX files")
    parser.add_argument(
        "--checkpoints", type=Path, default=ROOT / "build/checkpoints", help="weights found here are not trained again"
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # The order of sums, and so the weights, depends on the number of threads.
    try:
        test = fashion_mnist.read_split(arguments.data, "t10k")
    except OSError as error:
        parser.error(f"cannot read Fashion-MNIST in {arguments.data} (install dataset-fashion-mnist): {error}")

    for picture, index in PICTURES.items():
        save_picture(MODELS / f"pictures/{picture}.png", test.images[index])
    np.save(MODELS / "fashion-images.npy", (test.images[:300] * 255).round().byte().numpy())
    np.save(MODELS / "fashion-labels.npy", test.classes[:300].byte().numpy())
    boot = test.images[PICTURES["boot"]].unsqueeze(0)
    save_array(EXPECTED / "boot.npy", boot)
    for name in training.RECIPES:
        network = trained(name, arguments.data, arguments.checkpoints)
        parameters = sum(weight.numel() for weight in network.parameters())
        print(f"{name}: {parameters:,} parameters, test {training.score(network, test)}")
        for module in network.modules():
            if isinstance(module, networks.PixelNorm):
                module.epsilon = 0.0  # The broken sample's deliberate fault.
        publish(name, network, boot)
    return 0


if __name__ == "__main__":
    sys.exit(main())
