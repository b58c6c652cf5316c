"""Trains the sample language model, and writes it as a GGUF. Needs torch, transformers and gguf."""

import json
import random
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import tokenizers
import torch
import transformers

from tools.samples import sentences

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "resources/samples"
START, END = "<s>", "</s>"
CONTEXT, TRAINED_LENGTH = 256, 48
STEPS, BATCH = 3000, 24
PROMPT = "When Anna and Ben went to the park, Ben gave the ball to"


def trained_tokenizer(draw: random.Random) -> Any:
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=1024,
        special_tokens=[START, END],
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator((sentences.paragraph(draw, 3) for _ in range(5000)), trainer)
    return tokenizer


def batch_of(tokenizer: Any, draw: random.Random) -> Any:
    texts = [START + sentences.paragraph(draw, 8) for _ in range(BATCH)]
    return torch.tensor([each.ids[:TRAINED_LENGTH] for each in tokenizer.encode_batch(texts)])


def trained_model(tokenizer: Any, draw: random.Random) -> Any:
    config = transformers.LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=4,
        num_attention_heads=4,
        max_position_embeddings=CONTEXT,
        rms_norm_eps=1e-5,
        tie_word_embeddings=True,
    )
    model = transformers.LlamaForCausalLM(config)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS, pct_start=0.05)
    for _ in range(STEPS):
        ids = batch_of(tokenizer, draw)
        model(ids, labels=ids, use_cache=False).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    # As the file will have them.
    for weight in model.parameters():
        weight.data = weight.data.half().float()
    return model.eval()


def write_gguf(model: Any, tokenizer: Any, file: Path) -> None:
    config, description = model.config, json.loads(tokenizer.to_str())["model"]
    tokens = sorted(description["vocab"], key=description["vocab"].get)
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_name("A tiny Llama that has learnt a few kinds of sentence")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if x in (START, END) else gguf.TokenType.NORMAL for x in tokens])
    writer.add_token_merges([" ".join(pair) for pair in description["merges"]])
    writer.add_bos_token_id(tokens.index(START))
    writer.add_eos_token_id(tokens.index(END))
    writer.add_add_bos_token(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        values = weight.detach().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            by_half = values.reshape(config.num_attention_heads, 2, -1, config.hidden_size)
            values = by_half.swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(names.get_name(name, [".weight"]), values.astype(np.float16) if values.ndim > 1 else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def right_share(model: Any, tokenizer: Any, draw: random.Random) -> float:
    """Of 500 new sentences about a gift, those whose last name it predicts."""
    encoded = [tokenizer.encode(START + sentences.gift(draw)).ids for _ in range(500)]
    return float(np.mean([model(torch.tensor([ids[:-2]])).logits[0, -1].argmax().item() == ids[-2] for ids in encoded]))


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    draw = random.Random(0)
    tokenizer = trained_tokenizer(draw)
    model = trained_model(tokenizer, draw).requires_grad_(False)
    write_gguf(model, tokenizer, SAMPLES / "tiny-llama.gguf")

    result = model(torch.tensor([tokenizer.encode(START + PROMPT).ids]))
    np.save(ROOT / "tests/data/samples/tiny-llama.npy", result.logits[0, -1].numpy())
    print(f"{model.num_parameters():,} parameters; {right_share(model, tokenizer, draw):.1%} of the names are right")


if __name__ == "__main__":
    main()
