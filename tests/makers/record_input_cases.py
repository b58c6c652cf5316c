"""Records what the models' own libraries make of a picture and of a sound, in tests/data/inputs.

Needs numpy, onnx, onnxscript, opencv-python, pillow, soundfile, soxr, timm, torch, torchvision and transformers.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import soundfile
import soxr
import timm.data
import tokenizers
import torch
import transformers
from PIL import Image

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/inputs"
RANDOM = np.random.default_rng(0)
LEVELS = {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.3, 0.25]}
# Each as its older files have it, so that the class's own defaults count.
PROCESSORS: dict[str, dict[str, Any]] = {
    "ViT": {"size": 12},
    "ConvNext": {"size": 12, "crop_pct": 0.875},
    "CLIP": {"size": 13, "crop_size": 12},
    "DeiT": {"size": {"height": 15, "width": 18}, "crop_size": {"height": 12, "width": 11}, "resample": 1},
    "MobileViT": {"size": 14, "crop_size": 12, "resample": 2},
    "Levit": {"size": 14, "crop_size": 14, "resample": 5},
    "PoolFormer": {"size": 12, "crop_size": 12, "resample": 4},
    "Detr": {"size": {"shortest_edge": 14, "longest_edge": 17}},
    "EfficientNet": {"size": 12, "resample": 0, "rescale_offset": True, "rescale_factor": 1 / 127.5},
    "Siglip": {"size": 40, "do_rescale": False},
}


def write_json(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content) + "\n")


def identity(path: Path, shape: str, **metadata: str) -> None:
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : 17]> case (float[{shape}] x) => (float[{shape}] y) {{ y = Identity(x) }}'
    )
    onnx.helper.set_model_props(model, metadata)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def pictures() -> None:
    coarse = Image.fromarray(RANDOM.integers(0, 256, (9, 11, 3), dtype="uint8"))
    picture = coarse.resize((53, 37), Image.Resampling.BICUBIC)
    picture.save(FOLDER / "picture.png")
    identity(FOLDER / "pictures.onnx", "batch, 3, height, width")
    for name, settings in PROCESSORS.items():
        settings = settings | ({} if name == "MobileViT" else LEVELS)
        folder = FOLDER / "described" / name
        write_json(
            folder / "preprocessor_config.json", settings | {"feature_extractor_type": f"{name}FeatureExtractor"}
        )
        processor = getattr(transformers, f"{name}ImageProcessorPil")(**settings)
        np.save(folder / "expected.npy", processor(picture, return_tensors="np")["pixel_values"].astype("float32"))
    for mode, size in (("center", (12, 12)), ("center", (10, 16)), ("squash", (12, 12)), ("border", (15, 15))):
        settings = {"input_size": (3, *size), "interpolation": "bicubic", "crop_pct": 0.9, "crop_mode": mode}
        settings |= {"mean": LEVELS["image_mean"], "std": LEVELS["image_std"]}
        folder = FOLDER / "described" / f"timm-{mode}-{size[1]}"
        write_json(folder / "config.json", {"architecture": "resnet18", "pretrained_cfg": settings})
        np.save(folder / "expected.npy", timm.data.create_transform(**settings)(picture)[None].numpy())
    # Ultralytics scales by the side that fits, rounds the other, and puts the odd row of grey at the bottom.
    scaled = cv2.resize(np.asarray(picture), (24, 17), interpolation=cv2.INTER_LINEAR)
    boxed = cv2.copyMakeBorder(scaled, 3, 4, 0, 0, cv2.BORDER_CONSTANT, value=(114, 114, 114))
    np.save(FOLDER / "letterboxed.npy", boxed.transpose(2, 0, 1)[None].astype("float32") / 255)
    identity(FOLDER / "detector.onnx", "batch, 3, height, width", author="Ultralytics", task="detect", imgsz="[24, 24]")


def analyser_spectrogram(samples: np.ndarray) -> np.ndarray:
    """By the Web Audio specification's AnalyserNode, for the frames that fit in the sound."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (1024, 0)), 2048)[::1024]
    decibels = 20 * np.log10(np.abs(np.fft.rfft(frames * np.blackman(2049)[:-1]))[:, :232] / 2048)
    return ((decibels - decibels.mean()) / decibels.std()).astype("float32")[None, :, :, None]


def sounds() -> np.ndarray:
    time = np.arange(8820) / 22050
    sweep = 0.4 * np.sin(2 * np.pi * (200 + 4000 * time) * time)
    channels = np.stack([sweep, 0.3 * np.sin(2 * np.pi * 440 * time)], 1) + RANDOM.normal(0, 0.01, (len(time), 2))
    soundfile.write(FOLDER / "sound.wav", channels, 22050)
    stored = soundfile.read(FOLDER / "sound.wav", dtype="int16")[0]
    for extension in ("flac", "ogg", "mp3"):
        soundfile.write(FOLDER / f"sound.{extension}", stored if extension == "flac" else stored / 32768, 22050)
    mono = stored.mean(1).astype("float32") / 32768
    speech: np.ndarray = soxr.resample(mono, 22050, 16000)
    extractor = transformers.Wav2Vec2FeatureExtractor()
    # The first such files name no class.
    write_json(FOLDER / "wav2vec2/preprocessor_config.json", {"feature_size": 1, "sampling_rate": 16000})
    identity(FOLDER / "wav2vec2/model.onnx", "batch, samples")
    np.save(FOLDER / "wav2vec2/expected.npy", extractor(speech, sampling_rate=16000, return_tensors="np").input_values)
    identity(FOLDER / "commands/model.onnx", "1, 8, 232, 1")
    np.save(FOLDER / "commands/expected.npy", analyser_spectrogram(soxr.resample(mono, 22050, 44100)[: 8 * 1024]))
    identity(FOLDER / "waveform.onnx", "batch, 1, samples")
    return speech


class WhisperLogits(torch.nn.Module):
    def __init__(self, whisper: Any) -> None:
        super().__init__()
        self.whisper = whisper

    def forward(self, input_features: torch.Tensor, decoder_input_ids: torch.Tensor) -> Any:
        return self.whisper(input_features, decoder_input_ids=decoder_input_ids, use_cache=False).logits


def whisper(speech: np.ndarray) -> None:
    """A random one that hears one second, with the settings of a multilingual one."""
    folder = FOLDER / "whisper"
    words = [f"w{number}" for number in range(24)]
    words += ["<|endoftext|>", "<|startoftranscript|>", "<|en|>", "<|de|>", "<|translate|>", "<|transcribe|>"]
    ids = {word: number for number, word in enumerate([*words, "<|notimestamps|>"])}
    special = {"bos_token_id": 24, "eos_token_id": 24, "pad_token_id": 24, "decoder_start_token_id": 25}
    sizes = {
        f"{part}_{name}": size
        for part in ("encoder", "decoder")
        for name, size in (("ffn_dim", 16), ("attention_heads", 2))
    }
    config = transformers.WhisperConfig(
        vocab_size=len(ids), num_mel_bins=20, d_model=16, encoder_layers=1, decoder_layers=2, max_source_positions=50,
        max_target_positions=12, init_std=0.5, tie_word_embeddings=False, attn_implementation="eager",
        begin_suppress_tokens=None, **sizes, **special,
    )  # fmt: skip
    torch.manual_seed(0)
    model = transformers.WhisperForConditionalGeneration(config).eval()
    extractor = transformers.WhisperFeatureExtractor(feature_size=20, chunk_length=1)
    features = extractor(speech, sampling_rate=16000, return_tensors="pt").input_features
    rules: dict[str, Any] = {
        "lang_to_id": {"<|en|>": 26, "<|de|>": 27},
        "task_to_id": {"translate": 28, "transcribe": 29},
        "no_timestamps_token_id": 30,
        "is_multilingual": True,
        "forced_decoder_ids": [[1, None], [2, 29]],
        "suppress_tokens": [*range(25, 31)],
        "begin_suppress_tokens": [24],
        "alignment_heads": [[0, 1], [1, 0]],
        "max_length": 12,
    }

    def transcribed() -> Any:
        model.generation_config = transformers.GenerationConfig(**rules, **special)
        return model.generate(features, return_dict_in_generate=True).sequences

    # So that both kinds of suppression change the transcript.
    rules["begin_suppress_tokens"].append(int(transcribed()[0, 4]))
    rules["suppress_tokens"].append(int(transcribed()[0, 6]))
    tokens = transcribed()
    maps = model(features, decoder_input_ids=tokens[:, :-1], output_attentions=True).cross_attentions
    attention = torch.stack([maps[block][0, head] for block, head in rules["alignment_heads"]]).mean(0)
    write_json(folder / "expected.json", {"ids": tokens[0, 1:].tolist()})
    write_json(folder / "generation_config.json", rules | special)
    write_json(folder / "config.json", {"model_type": "whisper", "max_target_positions": 12})
    extractor.save_pretrained(folder)
    np.savez(folder / "expected.npz", features=features.numpy(), attention=attention.detach().numpy())
    tokenizers.Tokenizer(tokenizers.models.WordLevel(ids, "w0")).save(str(folder / "tokenizer.json"), pretty=False)
    program = torch.onnx.export(
        WhisperLogits(model).eval(),
        (features, tokens[:, :5]),
        output_names=["logits"],
        dynamic_shapes=(None, {1: torch.export.Dim.AUTO}),
        verbose=False,
    )
    assert program is not None
    exported = program.model_proto
    del exported.graph.value_info[:], exported.graph.metadata_props[:]
    for node in exported.graph.node:
        del node.metadata_props[:]
    onnx.save(exported, folder / "model.onnx")


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    pictures()
    whisper(sounds())


if __name__ == "__main__":
    main()
