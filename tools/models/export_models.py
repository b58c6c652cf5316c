"""Exports well-known networks to ONNX, for comparisons and benchmarks.

Pretrained weights come from the Hugging Face hub; the MobileNets are always random. Beside the models go
imagenet.txt (class names) and operators.txt (what each model in the folder uses).
Needs torch, torchvision, timm, transformers and onnx, and onnxscript for the dynamo exporter.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import huggingface_hub
import onnx
import timm
import torch
import torchvision
import transformers
from torch import Tensor, nn

from tools.models import onnx_export
from tools.models.random_weights import randomise

NAMES = ("resnet18", "resnet50", "vit", "minilm", "mobilenet_v2", "mobilenet_v3")
IMAGENET_NORMALISATION = {"mean": "[0.485, 0.456, 0.406]", "std": "[0.229, 0.224, 0.225]"}
VIT_NORMALISATION = {"mean": "[0.5, 0.5, 0.5]", "std": "[0.5, 0.5, 0.5]"}


class Logits(nn.Module):
    """A transformers classifier that returns a plain tensor."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, image: Tensor) -> Tensor:
        return self.model(pixel_values=image).logits


class HiddenStates(nn.Module):
    """A BERT with the inputs and output of the published MiniLM."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> Tensor:
        return self.model(input_ids, attention_mask=attention_mask, token_type_ids=token_type_ids).last_hidden_state


def imagenet_labels() -> list[str]:
    return list(torchvision.models.ResNet18_Weights.DEFAULT.meta["categories"])


def classifier(name: str, pretrained: bool) -> nn.Module:
    match name:
        case "resnet18":
            return timm.create_model("resnet18.a1_in1k", pretrained=pretrained)
        case "resnet50" if pretrained:
            return Logits(transformers.ResNetForImageClassification.from_pretrained("microsoft/resnet-50"))
        case "resnet50":
            return Logits(transformers.ResNetForImageClassification(transformers.ResNetConfig(num_labels=1000)))
        case "vit" if pretrained:
            return Logits(transformers.ViTForImageClassification.from_pretrained("google/vit-base-patch16-224"))
        case "vit":
            return Logits(transformers.ViTForImageClassification(transformers.ViTConfig(num_labels=1000)))
        case "mobilenet_v2":
            return torchvision.models.mobilenet_v2()
        case _:
            return torchvision.models.mobilenet_v3_large()


def export_classifier(name: str, path: Path, exporter: str, pretrained: bool) -> None:
    network = classifier(name, pretrained)
    metadata = dict(VIT_NORMALISATION if name == "vit" else IMAGENET_NORMALISATION)
    if pretrained:
        metadata["labels"] = json.dumps(imagenet_labels())
    else:
        randomise(network)
    # The dynamo exporter takes an axis of size one to be fixed.
    model = onnx_export.export(network, {"image": torch.randn(2, 3, 224, 224)}, ["logits"], exporter)
    onnx_export.save(model, path, metadata)


def export_minilm(path: Path, exporter: str, pretrained: bool) -> None:
    if pretrained and exporter == "torchscript":
        published = huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
        onnx_export.write_atomically(path, Path(published).read_bytes())
        return
    if pretrained:
        bert = transformers.BertModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    else:
        bert = transformers.BertModel(
            transformers.BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
        )
        randomise(bert)
    mask = torch.ones(2, 16, dtype=torch.int64)
    mask[1, 12:] = 0  # Without padding, tracing would drop the mask from the graph.
    inputs = {
        "input_ids": torch.randint(1000, 2000, mask.shape),
        "attention_mask": mask,
        "token_type_ids": torch.zeros_like(mask),
    }
    model = onnx_export.export(HiddenStates(bert), inputs, ["last_hidden_state"], exporter, ("batch", "sequence"))
    onnx_export.save(model, path, {})


def describe_operators(path: Path) -> str:
    model = onnx.load(path, load_external_data=False)
    opsets = ", ".join(f"{opset.domain or 'ai.onnx'} {opset.version}" for opset in model.opset_import)
    counts = sorted(Counter(node.op_type for node in model.graph.node).items())
    return f"{path.name} ({opsets}): " + ", ".join(f"{operator} {count}" for operator, count in counts)


def write_lines(path: Path, lines: list[str]) -> None:
    onnx_export.write_atomically(path, "".join(f"{line}\n" for line in lines).encode())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder to write to")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)")
    parser.add_argument("--random", action="store_true", help="seeded random weights; needs no network")
    parser.add_argument(
        "--exporter", choices=onnx_export.EXPORTERS, default="torchscript", help="dynamo writes NAME-dynamo.onnx"
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.names if name not in NAMES]:
        parser.error(f"no model is called {', '.join(unknown)}; choose from {', '.join(NAMES)}")

    for name in arguments.names or NAMES:
        torch.manual_seed(0)
        path = arguments.out / (f"{name}-dynamo.onnx" if arguments.exporter == "dynamo" else f"{name}.onnx")
        pretrained = not arguments.random and not name.startswith("mobilenet")
        try:
            if name == "minilm":
                export_minilm(path, arguments.exporter, pretrained)
            else:
                export_classifier(name, path, arguments.exporter, pretrained)
        except OSError as error:
            parser.exit(2, f"cannot make {path}: {error}\n")
        print(f"{path}: {path.stat().st_size / 1e6:.1f} MB, {'pretrained' if pretrained else 'random'}", flush=True)
    write_lines(arguments.out / "imagenet.txt", imagenet_labels())
    write_lines(arguments.out / "operators.txt", [describe_operators(p) for p in sorted(arguments.out.glob("*.onnx"))])
    return 0


if __name__ == "__main__":
    sys.exit(main())
