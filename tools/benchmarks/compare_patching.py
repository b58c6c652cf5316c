"""Times exact patching of each head of a random GPT-2 beside PyTorch with hooks, one run a head, on 16 tokens.

Neither side's time has its runs of the two texts. Exits 1 if the effects differ. Needs torch and transformers.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import tokenizers
import torch
import transformers
from torch import Tensor, nn

from tools.command_line import Engine

TOKENS = 16
ROUNDS = 3
TARGET = 7


def their_effects(model: transformers.GPT2LMHeadModel, text: Tensor, source: Tensor) -> tuple[Tensor, float]:
    """With the milliseconds that they took."""
    projections = [block.attn.c_proj for block in model.transformer.h]
    heads = model.config.n_head
    kept: list[Tensor] = []

    def score(ids: Tensor) -> Tensor:
        logits: Tensor = model(ids, use_cache=False, logits_to_keep=1).logits
        return logits[0, -1, TARGET]

    def patch(theirs: Tensor, head: int, _module: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        own = inputs[0].clone()
        own.unflatten(-1, (heads, -1))[:, :, head] = theirs.unflatten(-1, (heads, -1))[:, :, head]
        return own

    hooks = [each.register_forward_pre_hook(lambda _, inputs: kept.append(inputs[0])) for each in projections]
    score(source)
    for hook in hooks:
        hook.remove()
    unpatched = score(text).item()
    start = time.perf_counter()
    scores = []
    for projection, theirs in zip(projections, kept, strict=True):
        for head in range(heads):
            with projection.register_forward_pre_hook(partial(patch, theirs, head)):
                scores.append(score(text))
    effects = torch.stack(scores).cpu().view(-1, heads) - unpatched
    return effects, 1000 * (time.perf_counter() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("--backend", default="cpu")
    arguments = parser.parse_args()
    engine = Engine(arguments.cli, arguments.backend, torch.get_num_threads())
    device = "cpu" if arguments.backend == "cpu" else "cuda"
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).eval()
    words = model.config.vocab_size
    text, source = torch.randint(words, (2, 1, TOKENS))
    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({str(i): i for i in range(words)}, "0"))
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        tokenizer.save(str(Path(folder, "tokenizer.json")))
        texts = [" ".join(map(str, ids[0].tolist())) for ids in (text, source)]
        options = ["--text", texts[0], "--from", texts[1], "--token", str(TARGET), "--by", "head", "--method", "exact"]
        model.to(device)
        turns = [
            (engine.call("patch", folder, *options), their_effects(model, text.to(device), source.to(device)))
            for _ in range(ROUNDS)
        ]
    ours, theirs = min(report["ms"] for report, _ in turns), min(taken for _, (_, taken) in turns)
    wanted = turns[0][1][0].numpy()
    error = np.abs(np.array(turns[0][0]["effects"]) - wanted).max() / np.abs(wanted).max()
    print(f"{wanted.size} heads: {ours:.1f} ms against {theirs:.1f}, {theirs / ours:.1f}× quicker; error {error:.1e}")
    return 0 if error < 1e-2 else 1


if __name__ == "__main__":
    sys.exit(main())
