"""PyTorch networks with their ONNX files, for comparing gradients."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
import torchvision
import transformers
from torch import Tensor, nn

from tools.models import export_models, onnx_export
from tools.models.random_weights import randomise
from tools.samples import training

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ("fashion-cnn", "fashion-vae", "fashion-transformer")
NAMES = ("resnet18", "resnet50", "mobilenet_v2", "vit", "bert", "unet", *SAMPLES)


@dataclass(frozen=True)
class Subject:
    network: nn.Module
    file: Path
    inputs: dict[str, Tensor]
    output: str
    transposed: frozenset[str] = frozenset()
    """The weights that the file holds transposed."""


class UNet(nn.Module):
    """Goes up once by a transposed convolution and once by interpolation."""

    def __init__(self) -> None:
        super().__init__()
        self.down1 = self.block(3, 16)
        self.shrink = nn.MaxPool2d(2)
        self.down2 = self.block(16, 32)
        self.bottom = self.block(32, 64, dilation=2)
        self.spread = nn.ConvTranspose2d(64, 32, 2, stride=2)
        self.up2 = self.block(64, 32)
        self.up1 = self.block(48, 16)
        self.head = nn.Conv2d(16, 2, 1)

    @staticmethod
    def block(inputs: int, outputs: int, dilation: int = 1) -> nn.Module:
        first = nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation)
        second = nn.Conv2d(outputs, outputs, 3, padding=1, groups=2)
        return nn.Sequential(first, nn.BatchNorm2d(outputs), nn.ReLU(), second, nn.ReLU())

    def forward(self, image: Tensor) -> Tensor:
        fine = self.down1(image)
        middle = self.down2(self.shrink(fine))
        coarse = self.bottom(nn.functional.avg_pool2d(middle, 2))
        up = self.up2(torch.cat([middle, self.spread(coarse)], 1))
        return self.head(self.up1(torch.cat([fine, nn.functional.interpolate(up, scale_factor=2, mode="bilinear")], 1)))


def sample(name: str) -> Subject:
    """A built-in sample, whose weights are read back from its file."""
    file = ROOT / f"resources/samples/{name}.onnx"
    graph = onnx.load(file).graph
    weights = {weight.name: torch.tensor(onnx.numpy_helper.to_array(weight)) for weight in graph.initializer}
    transposed = frozenset(node.input[1] for node in graph.node if node.op_type == "MatMul")
    network = training.RECIPES[name].build().eval()
    network.load_state_dict({key: value.T if key in transposed else value for key, value in weights.items()})
    image = torch.tensor(np.load(ROOT / "tests/data/samples/boot.npy"))
    return Subject(network, file, {"image": image}, graph.output[0].name, transposed)


def subject(name: str, folder: Path, pretrained: bool) -> Subject:
    if name in SAMPLES:
        return sample(name)
    torch.manual_seed(0)
    inputs = {"image": torch.randn(1, 3, 224, 224)}
    pretrained = pretrained and name in ("resnet18", "vit")
    if name == "bert":
        size = transformers.BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536, pad_token_id=None)
        network = export_models.HiddenStates(transformers.BertModel(size, add_pooling_layer=False))
        mask = (torch.arange(128) < 120).long().unsqueeze(0)
        inputs = {"input_ids": torch.randint(1000, 1020, (1, 128)), "attention_mask": mask, "token_type_ids": 1 - mask}
    elif name == "resnet50":
        network = torchvision.models.resnet50()
    else:
        network = UNet() if name == "unet" else export_models.classifier(name, pretrained)
    if not pretrained:
        randomise(network)
    file = folder / f"{name}.onnx"
    onnx_export.save(onnx_export.export(network, inputs, ["output"], fold=False), file, {})
    return Subject(network.eval(), file, inputs, "output")


def first_output(network: nn.Module, *inputs: Tensor) -> Tensor:
    result = network(*inputs)
    return result[0] if isinstance(result, tuple) else result


def gradients(given: Subject, seed: Tensor, dtype: torch.dtype = torch.float32) -> dict[str, np.ndarray]:
    """Of every floating input and every parameter, as the file names and lays them out."""
    network = given.network.to(dtype)
    leaves = {key: x.to(dtype).detach().requires_grad_() for key, x in given.inputs.items() if x.is_floating_point()}
    output = first_output(network, *{**given.inputs, **leaves}.values())
    leaves.update(network.named_parameters())
    found = torch.autograd.grad(output, list(leaves.values()), seed.to(dtype), materialize_grads=True)
    network.float()
    return {key: (g.T if key in given.transposed else g).numpy() for key, g in zip(leaves, found, strict=True)}


@contextmanager
def deciding_as(given: Subject, tensors: Mapping[str, np.ndarray]) -> Iterator[None]:
    """Makes every ReLU, ReLU6 and max pool of the network choose as it did in another run, whose tensors are given.

    Where an input lies within rounding of a threshold or a tie, two correct runs choose differently, and their
    gradients then differ by far more than rounding.
    """
    nodes = [node for node in onnx.load(given.file).graph.node if node.op_type in ("Relu", "Clip", "MaxPool")]
    turns = itertools.cycle(nodes)

    def replay(module: nn.Module, inputs: tuple[Tensor], _output: Tensor) -> Tensor:
        node = next(turns)
        if isinstance(module, nn.MaxPool2d):
            window = (module.kernel_size, module.stride, module.padding)
            _, places = nn.functional.max_pool2d(torch.tensor(tensors[node.input[0]]), *window, return_indices=True)
            return inputs[0].flatten(2).gather(2, places.flatten(2)).view_as(places)
        theirs = torch.tensor(tensors[node.output[0]]).to(inputs[0].dtype)
        return torch.where((theirs > 0) & (theirs < (6 if node.op_type == "Clip" else torch.inf)), inputs[0], theirs)

    with ExitStack() as hooks:
        for module in given.network.modules():
            if isinstance(module, nn.ReLU | nn.ReLU6 | nn.MaxPool2d):
                module.inplace = False
                hooks.enter_context(module.register_forward_hook(replay))
        yield


def attributions(
    given: Subject, index: int, layer: nn.Module, dtype: torch.dtype = torch.float32
) -> dict[str, np.ndarray]:
    """Captum's, for one class of a classifier, with Grad-CAM at a layer."""
    from captum import attr

    image = given.inputs["image"].to(dtype).clone().requires_grad_()
    given.network.to(dtype)
    found = {
        "saliency": attr.Saliency(given.network).attribute(image, target=index),
        "integrated": attr.IntegratedGradients(given.network).attribute(image, target=index, internal_batch_size=1),
        "gradcam": attr.LayerGradCam(given.network, layer).attribute(image, target=index, relu_attributions=True),
    }
    given.network.float()
    return {name: values.detach().float().numpy() for name, values in found.items()}
