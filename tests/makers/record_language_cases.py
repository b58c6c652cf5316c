"""Writes tests/data/language, with the answers of transformers, tokenizers, Jinja and gguf. Needs sentencepiece too."""

import copy
import io
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import sentencepiece
import tokenizers
import torch
import transformers
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Regex, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers.utils.chat_template_utils import render_jinja_template

DATA = Path(__file__).resolve().parents[1] / "data/language"
Type = gguf.GGMLQuantizationType
PROSE = [
    "The keeper climbed the 112 steps, and lit the lamp. It's late; we'll sleep!",
    "the lamp, the keeper and the sea: été à São Paulo, naïve café",
] * 4
TEXTS = [
    *[
        "",
        " ",
        "The keeper's  lamp\n\n and\tthe sea ",
        "  1234567 steps, 3.5!?",
        "ÉTÉ e\u0301te\u0301 ﬁne \uff26\uff35\uff2c\uff2c ΟΔΟΣ",
    ],
    *["今天 🙂 a\u200bb\x07", "<s>the <mask>  lamp</s> <s> sea", "lamp-lit LAMP-LIT xlamp-lit", "z" * 30 + " the"],
]
IDS = [3, 17, 5, 29, 11, 2, 17, 5, 23, 8, 30, 1]
SIZES: dict[str, Any] = {"vocab_size": 32, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SIZES |= {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": None, "max_position_embeddings": 32}
USUAL = SIZES | {"intermediate_size": 16, "num_key_value_heads": 1, "rms_norm_eps": 0.01}
GEMMA = USUAL | {"head_dim": 16, "query_pre_attn_scalar": 16, "sliding_window": 3}
LONG = {"rope_type": "longrope", "short_factor": [1, 1.5], "long_factor": [2, 5]}
PHI = USUAL | {"original_max_position_embeddings": 8, "partial_rotary_factor": 0.5, "rope_scaling": LONG}
YARN = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 8}
LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 0.5, "high_freq_factor": 4.0}
# They are saved as they stand here, which is as transformers 4 wrote them.
CONFIGS: dict[str, dict[str, Any]] = {
    "llama-biases": USUAL | {"attention_bias": True, "mlp_bias": True, "hidden_act": "gelu", "rope_theta": 50},
    "llama-linear": USUAL | {"rope_scaling": {"type": "linear", "factor": 3.0}, "tie_word_embeddings": True},
    "llama-dynamic": USUAL | {"rope_scaling": {"type": "dynamic", "factor": 2.0}, "sliding_window": 2},
    "llama-llama3": USUAL | {"rope_theta": 90, "rope_scaling": LLAMA3 | {"original_max_position_embeddings": 24}},
    "mistral-window": USUAL | {"sliding_window": 3, "head_dim": 4},
    "qwen2-windows": USUAL | {"use_sliding_window": True, "sliding_window": 4, "max_window_layers": 1},
    "qwen3-yarn": USUAL | {"head_dim": 16, "rope_theta": 30, "rope_scaling": YARN},
    "gemma2-caps": GEMMA | {"attn_logit_softcapping": 2.0, "final_logit_softcapping": 3.0},
    "gemma3_text-ropes": GEMMA
    | {"sliding_window_pattern": 2, "rope_local_base_freq": 20, "rope_scaling": {"rope_type": "linear", "factor": 8.0}},
    "phi3-longrope": PHI,
    "gpt2-scales": {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_inner": 16, "n_positions": 32, "vocab_size": 32}
    | {"scale_attn_by_inverse_layer_idx": True, "scale_attn_weights": False, "bos_token_id": 0, "eos_token_id": 0},
    "gpt2-plain": {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_inner": 16, "n_positions": 32, "vocab_size": 32}
    | {"bos_token_id": 0, "eos_token_id": 0},
}
# What llama.cpp's converter writes beside the sizes.
GGUF_SETTINGS: dict[str, dict[str, Any]] = {
    "gemma2-caps": {"attn_logit_softcapping": 2.0, "final_logit_softcapping": 3.0, "attention.sliding_window": 3}
    | {"attention.key_length": 16, "attention.value_length": 16},
    "phi3-longrope": {"rope.dimension_count": 4, "rope.scaling.original_context_length": 8}
    | {"rope.scaling.attn_factor": float(np.sqrt(1 + np.log(4) / np.log(8))), "attention.sliding_window": 0},
    "qwen3-yarn": {"attention.key_length": 16, "attention.value_length": 16, "rope.freq_base": 30.0}
    | {"rope.scaling.type": "yarn", "rope.scaling.factor": 4.0, "rope.scaling.original_context_length": 8},
    "gpt2-plain": {"attention.layer_norm_epsilon": 1e-5},
}
TEMPLATES = [
    "{{ bos_token }}{% for m in messages %}{% if (m['role'] == 'user') != (loop.index0 % 2 == 0) %}"
    "{{ raise_exception('Out of turn') }}{% endif %}{{ '[' + m['role'] + ']\\n' + m.content | trim + eos_token }}"
    "{% endfor %}{% if add_generation_prompt %}{{'[answer]'}}{% endif %}",
    "{#- A comment #}\n{%- set ns = namespace(last=messages|length - 1, seen=false) %}\n"
    "  {% for m in messages[::-1] %}\n    {% if m.role == 'user' and not(m.content.startswith('<') or ns.seen) %}\n"
    "{% set ns.seen = true %}{% set lost = 1 %}\n    {% elif m.missing is defined %}never{% else %}nor{% endif %}\n"
    "  {% endfor %}\n{{ ns.seen }} {{ lost is undefined }} {{- ' ' ~ ns.last }} {{ tools is none }}  \n",
    "{% set m = messages[0] %}{% set rest = messages[1:] %}{{ 'one' if rest|length == 0 else 'more' }}"
    "{{ m.content.split(' ')[-2].lstrip('l') | upper }}{{ 'tools' not in m }}{{ m.get('name', 'none') }}"
    "{% for each in messages | selectattr('role', 'equalto', 'user') | list if each.content is string %}"
    "{{ each.role | capitalize }}{{ loop.last }}{% endfor %}{% for i in range(5) %}{% if i > 2 %}{% break %}"
    "{% endif %}{{ -i // 2 }}{% endfor %}{{ {'a': [1, 2]}['a'] | join('}}') }}"
    "{% if tools %}{{ tools | tojson(indent=4) }}"
    "{% endif %}{{ missing | default('-') }}{{ m.content.replace('a', 'b')[1:4] }}",
]


def write(writer: Any) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def record_blocks() -> None:
    """Any bits are a block, once its scales are made numbers."""
    random, expected = np.random.default_rng(0), {}
    writer = gguf.GGUFWriter(DATA / "blocks.gguf", "blocks")
    scales = {"Q2_K": [80, 82], "Q3_K": [108], "Q6_K": [208]}
    scales |= {name: [0, 2] for name in ("Q4_1", "Q5_1", "Q4_K", "Q5_K")}
    for name in [*scales, "Q4_0", "Q5_0", "Q8_0", "IQ4_NL", "IQ4_XS"]:
        values, size = gguf.GGML_QUANT_SIZES[Type[name]]
        blocks = random.integers(0, 256, (3 * 512 // values, size), np.uint8)
        for at in scales.get(name, [0]):
            blocks[:, at : at + 2] = random.normal(0, 0.01, (len(blocks), 1)).astype(np.float16).view(np.uint8)
        writer.add_tensor(name, blocks.reshape(3, -1), raw_dtype=Type[name])
        expected[name] = gguf.dequantize(blocks.reshape(3, -1), Type[name])
    for name in ("F16", "BF16"):
        rows = gguf.quantize(random.normal(size=(3, 512)).astype(np.float32) ** 5, Type[name])
        writer.add_tensor(name, rows, raw_dtype=Type[name])
        expected[name] = gguf.dequantize(rows.view(np.uint8), Type[name])
    write(writer)
    np.savez_compressed(DATA / "blocks.npz", **expected)


def character_map() -> bytes:
    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w") as rules:
        rules.write("FB01\t66 69\n65 301\tE9\nFF26\t46\n200B\t20\n9\t20\n")
        rules.flush()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(PROSE), model_writer=model, vocab_size=45, normalization_rule_tsv=rules.name
        )
    return bytes(sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).normalizer_spec.precompiled_charsmap)


def trained(model: Any, trainer: Any, **steps: Any) -> Any:
    tokenizer = tokenizers.Tokenizer(model)
    for name, step in steps.items():
        setattr(tokenizer, name, step)
    tokenizer.train_from_iterator(PROSE, trainer)
    tokenizer.add_special_tokens([AddedToken("<mask>", lstrip=True, rstrip=True)])
    tokenizer.add_tokens([AddedToken("lamp-lit", single_word=True, normalized=True)])
    return tokenizer


def some_tokenizers() -> dict[str, Any]:
    special: dict[str, Any] = {"special_tokens": ["<unk>", "<s>", "</s>"], "show_progress": False}
    by_bytes = trainers.BpeTrainer(vocab_size=290, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **special)
    frame = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)])
    fallback = trained(
        models.BPE(unk_token="<unk>", fuse_unk=True),
        trainers.BpeTrainer(vocab_size=70, **special),
        pre_tokenizer=pre_tokenizers.Metaspace(prepend_scheme="first", split=False),
        decoder=decoders.Sequence(
            [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
        ),
    )
    description = json.loads(fallback.to_str())
    description["model"]["vocab"] |= {f"<0x{byte:02X}>": 70 + byte for byte in range(0xF0)}
    description["model"]["byte_fallback"] = True
    description["added_tokens"] = description["added_tokens"][:3]
    splits = [pre_tokenizers.Split(Regex(r"[,.!]"), "merged_with_previous"), pre_tokenizers.Digits()]
    return {
        "bytes": trained(
            models.BPE(),
            by_bytes,
            normalizer=normalizers.NFC(),
            pre_tokenizer=pre_tokenizers.ByteLevel(),
            decoder=decoders.ByteLevel(),
            post_processor=processors.RobertaProcessing(("</s>", 2), ("<s>", 1)),
        ),
        "fallback": tokenizers.Tokenizer.from_str(json.dumps(description)),
        "suffixes": trained(
            models.BPE(unk_token="<unk>", end_of_word_suffix="</w>"),
            trainers.BpeTrainer(vocab_size=90, end_of_word_suffix="</w>", **special),
            normalizer=normalizers.Sequence([normalizers.NFKD(), normalizers.StripAccents(), normalizers.Lowercase()]),
            pre_tokenizer=pre_tokenizers.Whitespace(),
            decoder=decoders.BPEDecoder(),
        ),
        "pieces": trained(
            models.WordPiece(unk_token="<unk>", max_input_chars_per_word=20),
            trainers.WordPieceTrainer(vocab_size=90, **special),
            normalizer=normalizers.BertNormalizer(),
            pre_tokenizer=pre_tokenizers.BertPreTokenizer(),
            decoder=decoders.WordPiece(),
            post_processor=frame,
        ),
        "unigrams": trained(
            models.Unigram(),
            trainers.UnigramTrainer(vocab_size=60, unk_token="<unk>", **special),
            normalizer=normalizers.Sequence([normalizers.Precompiled(character_map()), normalizers.Strip(left=False)]),
            pre_tokenizer=pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]),
            decoder=decoders.Metaspace(),
            post_processor=frame,
        ),
        "words": trained(
            models.WordLevel(unk_token="<unk>"),
            trainers.WordLevelTrainer(**special),
            normalizer=normalizers.Nmt(),
            pre_tokenizer=pre_tokenizers.Sequence([pre_tokenizers.CharDelimiterSplit(" "), *splits]),
        ),
    }


def record_texts(known: dict[str, Any]) -> None:
    cases = {}
    for name, tokenizer in known.items():
        encoded = [tokenizer.encode(text).ids for text in TEXTS]
        decoded = tokenizer.decode_batch(encoded, skip_special_tokens=False)
        cases[name] = {"description": json.loads(tokenizer.to_str()), "ids": encoded, "decoded": decoded}
    turn = [{"role": "user", "content": " a lamp lit "}]
    marks = {"bos_token": "<s>", "eos_token": "</s>", "add_generation_prompt": True}
    chats = [[each, render_jinja_template([turn], chat_template=each, **marks)[0][0]] for each in TEMPLATES]
    (DATA / "texts.json").write_text(json.dumps({"texts": TEXTS, "tokenizers": cases, "chats": chats}) + "\n")


def saved_model(name: str, settings: dict[str, Any]) -> Any:
    """Read back, so that transformers says what the settings mean."""
    folder, kind = DATA / name, name.partition("-")[0]
    model = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(kind, **copy.deepcopy(settings))
    )
    for weight in model.parameters():
        torch.nn.init.normal_(weight, mean=0.5 if weight.dim() == 1 else 0, std=1.2 / weight.shape[-1] ** 0.5)
    model.bfloat16().save_pretrained(folder, max_shard_size="3KB" if name == "llama-biases" else "1GB")
    (folder / "generation_config.json").unlink()
    (folder / "config.json").write_text(json.dumps({"model_type": kind} | settings) + "\n")
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")


def gguf_writer(file: Path, model: Any, extra: dict[str, Any], **options: Any) -> Any:
    config = model.config
    writer = gguf.GGUFWriter(file, config.model_type, **options)
    settings = {"block_count": config.num_hidden_layers, "context_length": config.max_position_embeddings}
    settings |= {"embedding_length": config.hidden_size, "feed_forward_length": config.hidden_size}
    settings |= {"attention.head_count": config.num_attention_heads}
    if config.model_type != "gpt2":
        settings["attention.head_count_kv"] = config.num_key_value_heads
        settings["attention.layer_norm_rms_epsilon"] = config.rms_norm_eps
    for key, value in (settings | extra).items():
        writer.add_key_value(f"{config.model_type}.{key}", value, gguf.GGUFValueType.get_type(value))
    return writer


def add_weights(writer: Any, model: Any, stored: Any = Type.F32, permutes: bool = True) -> None:
    config = model.config
    kind = config.model_type
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], config.num_hidden_layers)
    for name, weight in model.named_parameters():
        values = weight.detach().numpy() + (1 if kind == "gemma2" and "norm" in name else 0)
        values = values.T if kind == "gpt2" and ".c_" in name else values
        if kind == "llama" and permutes and name.endswith(("q_proj.weight", "k_proj.weight")):
            values = (
                values.reshape(-1, 2, config.head_dim // 2, config.hidden_size).swapaxes(1, 2).reshape(values.shape)
            )
        own = stored if values.ndim > 1 else Type.F32
        packed = gguf.quantize(np.ascontiguousarray(values), own)
        writer.add_tensor(names.get_name(name, [".weight", ".bias"]), packed, raw_dtype=own)
    for length in ("short", "long") if kind == "phi3" else ():
        writer.add_tensor(f"rope_factors_{length}.weight", np.array(LONG[f"{length}_factor"], np.float32))


def record_models() -> None:
    expected = {"ids": np.array([IDS])}
    for name, settings in CONFIGS.items():
        model = saved_model(name, settings)
        # A text of its own for each, as LongRoPE depends on the length.
        rows = [model(torch.tensor([IDS[: count + 1]])).logits[0, -1] for count in range(len(IDS))]
        expected[name] = torch.stack(rows).detach().numpy()
        if name in GGUF_SETTINGS:
            parts = 12 if name == "qwen3-yarn" else 0
            writer = gguf_writer(DATA / f"{name}.gguf", model, GGUF_SETTINGS[name], split_max_tensors=parts)
            add_weights(writer, model)
            write(writer)
    np.savez_compressed(DATA / "logits.npz", **expected)


def record_conversions() -> None:
    """A folder with a tokenizer, its GGUF in Q4_0, and that with the faults that converters make."""
    tokenizer = tokenizers.Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(PROSE, trainers.BpeTrainer(vocab_size=280, initial_alphabet=alphabet))
    sizes = {"vocab_size": 280, "hidden_size": 32, "intermediate_size": 32, "tie_word_embeddings": True}
    model = saved_model("llama-original", USUAL | sizes | {"rope_theta": 500, "rms_norm_eps": 1e-5})
    tokenizer.save(str(DATA / "llama-original/tokenizer.json"), pretty=False)
    description = json.loads(tokenizer.to_str())["model"]
    faults = {"base": {"rope.freq_base": 10_000.0}, "epsilon": {"attention.layer_norm_rms_epsilon": 1e-3}}
    for name in ("healthy", "base", "epsilon", "unpermuted", "tokenizer"):
        writer = gguf_writer(DATA / f"{name}.gguf", model, {"rope.freq_base": 500.0} | faults.get(name, {}))
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("gpt-2")
        writer.add_token_list(sorted(description["vocab"], key=description["vocab"].get))
        writer.add_token_merges(
            [" ".join(pair) for pair in description["merges"][: 3 if name == "tokenizer" else None]]
        )
        add_weights(writer, model, Type.Q4_0, permutes=name != "unpermuted")
        write(writer)


def main() -> None:
    torch.manual_seed(0)
    shutil.rmtree(DATA, ignore_errors=True)
    DATA.mkdir()
    record_blocks()
    record_texts(some_tokenizers())
    record_models()
    record_conversions()


if __name__ == "__main__":
    main()
