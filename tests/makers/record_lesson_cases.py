"""Records PyTorch's answers to the built-in lessons' questions, and its values for what their texts claim.

It takes the path of tensorscope-cli, which only draws the training lesson's random points and first weights.
Needs torch, transformers, onnx and gguf.
"""

import json
import sys

import torch

from tests.makers.lesson_cases import gradients, networks, transformer
from tests.makers.lesson_cases.sample_llama import ROOT, SampleLlama


def main() -> None:
    torch.set_num_threads(1)
    lm = SampleLlama()
    lessons = {
        "01-chain-rule": gradients.chain_rule(),
        "02-fan-out": gradients.fan_out(),
        "03-broadcasting": gradients.broadcasting(),
        "04-matmul": gradients.matmul(),
        "05-softmax": gradients.softmax(),
        "06-convolution": gradients.convolution(),
        "07-own-rule": gradients.own_rule(),
        "08-vanishing-gradients": gradients.vanishing_gradients(),
        "09-training": networks.training(sys.argv[1]),
        "10-latent-space": networks.latent_space(),
        "11-attention": gradients.attention(),
        "12-nearest-neighbours": networks.nearest_neighbours(),
        "13-tokens": transformer.tokens(lm),
        "14-queries-and-keys": transformer.queries_and_keys(lm),
        "15-heads": transformer.heads(lm),
        "16-residual-stream": transformer.residual_stream(lm),
        "17-sampling": transformer.sampling(lm),
        "18-block-backward": transformer.block_backward(lm),
        "19-quantisation": transformer.quantisation(lm),
        "20-nan": gradients.nan(),
    }
    lines = [
        json.dumps({"lesson": name, **case}, ensure_ascii=False) for name, cases in lessons.items() for case in cases
    ]
    (ROOT / "tests/data/script/lessons.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
