"""Exports the pretrained GPT-2 for 1,024 tokens, with its attention as separate layers.

Needs torch, transformers and onnx.
"""

import argparse
from pathlib import Path

import onnx
import torch
import transformers

from tools.models.onnx_export import export


class Logits(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gpt2 = transformers.GPT2LMHeadModel.from_pretrained("openai-community/gpt2", attn_implementation="eager")

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.gpt2(ids, attention_mask=torch.ones_like(ids), use_cache=False).logits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file
    onnx.save(export(Logits(), {"ids": torch.zeros(1, 1024, dtype=torch.int64)}, ["logits"], dynamic=()), file)


if __name__ == "__main__":
    main()
