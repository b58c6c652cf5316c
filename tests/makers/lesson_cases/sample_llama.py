"""The sample language model in transformers, with its tokenizer, read back from the GGUF by gguf-py."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import tokenizers
import torch
import transformers
from torch import Tensor

ROOT = Path(__file__).resolve().parents[3]
SAMPLES = ROOT / "resources/samples"
PROMPT = "When Anna and Ben went to the park, Ben gave the ball to"


class SampleLlama:
    def __init__(self) -> None:
        reader = gguf.GGUFReader(SAMPLES / "tiny-llama.gguf")
        words = reader.fields["tokenizer.ggml.tokens"].contents()
        merges = [tuple(pair.split(" ")) for pair in reader.fields["tokenizer.ggml.merges"].contents()]
        self.tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE({word: i for i, word in enumerate(words)}, merges))
        self.tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
        self.tokenizer.decoder = tokenizers.decoders.ByteLevel()
        self.start = words.index("<s>")

        config = transformers.LlamaConfig(
            vocab_size=len(words),
            hidden_size=64,
            intermediate_size=128,
            num_hidden_layers=4,
            num_attention_heads=4,
            rms_norm_eps=1e-5,
            tie_word_embeddings=True,
        )
        self.network = transformers.LlamaForCausalLM(config).eval()
        self.network.set_attn_implementation("eager")
        stored = {tensor.name: torch.tensor(tensor.data).float() for tensor in reader.tensors}
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
        for name, weight in self.network.named_parameters():
            values = stored[names.get_name(name, [".weight"])]
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                values = values.reshape(4, -1, 2, 64).transpose(1, 2).reshape(values.shape)
            weight.data = values
        # The logits that the model gave when it was trained.
        trained = np.load(ROOT / "tests/data/samples/tiny-llama.npy")
        np.testing.assert_allclose(self.logits(PROMPT)[-1].detach(), trained, atol=1e-4)

    def encode(self, text: str) -> Tensor:
        return torch.tensor([self.start, *self.tokenizer.encode(text).ids])

    def id_of(self, word: str) -> int:
        (only,) = self.tokenizer.encode(word).ids
        return int(only)

    def words(self, ids: Iterable[Tensor]) -> list[str]:
        return [self.tokenizer.decode([int(each)]).strip() for each in ids]

    def logits(self, text: str) -> Tensor:
        return self.network(self.encode(text)[None]).logits[0]

    def inside(self, text: str) -> tuple[Any, dict[str, Tensor]]:
        """The model's output, and each module's by its name."""
        seen: dict[str, Tensor] = {}

        def keep(name: str) -> Callable[..., None]:
            return lambda _module, _inputs, output: seen.update(
                {name: output[0] if isinstance(output, tuple) else output}
            )

        hooks = [module.register_forward_hook(keep(name)) for name, module in self.network.named_modules() if name]
        output = self.network(self.encode(text)[None], output_attentions=True)
        for hook in hooks:
            hook.remove()
        return output, seen
