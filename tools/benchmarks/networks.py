"""The networks that are timed, with seeded random weights, and their files."""

from pathlib import Path
from typing import Any

import torch
import torchvision
import transformers
from torch import Tensor, nn

from tools.models import onnx_export
from tools.models.random_weights import randomise

TOKENS = 128
OF_PICTURES = (
    "mobilenet_v2", "mobilenet_v3_large", "efficientnet_b0", "regnet_y_800mf", "resnet18", "resnet50", "densenet121",
    "convnext_tiny", "vit_b_16", "swin_t",
)  # fmt: skip
# The last has the sizes of SmolLM2-135M.
OF_TEXT: dict[str, tuple[str, dict[str, Any]]] = {
    "bert": ("BertModel", {}),
    "gpt2": ("GPT2LMHeadModel", {"use_cache": False}),
    "llama": (
        "LlamaForCausalLM",
        {"use_cache": False, "hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30}
        | {"num_attention_heads": 9, "num_key_value_heads": 3, "vocab_size": 49152},
    ),
}
NAMES = (*OF_PICTURES, *OF_TEXT)
EXPORTS = (*onnx_export.EXPORTERS, "pt2")


class FirstOutput(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor) -> Tensor:
        # Without a mask, the TorchScript exporter meets an operator that it lacks.
        result: Tensor = self.model(x, attention_mask=torch.ones_like(x))[0]
        return result


def build(name: str) -> tuple[nn.Module, Tensor]:
    """With an input."""
    torch.manual_seed(0)
    if name in OF_TEXT:
        kind, settings = OF_TEXT[name]
        model = getattr(transformers, kind)
        return FirstOutput(model(model.config_class(**settings))).eval(), torch.randint(30_000, (1, TOKENS))
    network = torchvision.models.get_model(name)
    randomise(network)
    return network, torch.randn(1, 3, 224, 224)


def file_of(name: str, export: str, folder: Path) -> Path:
    """It is written unless it is there. Only the TorchScript exporter leaves the batch open."""
    file = folder / (f"{name}.pt2" if export == "pt2" else f"{name}-{export}.onnx")
    if file.exists():
        return file
    torch.set_num_threads(1)
    network, x = build(name)
    if export == "pt2":
        torch.export.save(torch.export.export(network, (x,)), file)
    else:
        # With gradients on, attention is traced as its operators and not as PyTorch's fused kernel.
        batch = ["batch"] if export == "torchscript" else []
        onnx_export.save(onnx_export.export(network, {"x": x}, ["y"], export, batch), file, {})
    return file
