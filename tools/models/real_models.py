"""Published networks, and what the usual tools make of them, each with inputs like those it was made for."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from onnxruntime import quantization
from onnxruntime.quantization import matmul_nbits_quantizer
from onnxruntime.transformers import optimizer
from PIL import Image
from torch import Tensor, nn

from tools.models import export_models, onnx_export

Arrays = dict[str, np.ndarray]
PICTURES = Path(__file__).resolve().parents[2] / "resources/samples/pictures"
SENTENCES = ["A debugger shows every tensor of a network, one layer at a time.", "The cat sat on the mat."]
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@dataclass(frozen=True)
class Network:
    """A module whose inputs are plain tensors, and the axes of those that may vary."""

    module: nn.Module
    inputs: dict[str, Tensor]
    outputs: list[str]
    dynamic: dict[str, dict[int, str]] = field(default_factory=dict)


class Adapter(nn.Module):
    def __init__(self, model: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model = model
        self.function = function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(self.model, *inputs)


def pictures(size: int) -> Tensor:
    planes = [np.asarray(Image.open(p).convert("RGB").resize((size, size))) for p in sorted(PICTURES.glob("*.png"))]
    return (torch.from_numpy(np.stack(planes)).permute(0, 3, 1, 2).contiguous() / 255 - 0.45) / 0.225


def tokens(model: str) -> dict[str, Tensor]:
    return dict(transformers.AutoTokenizer.from_pretrained(model)(SENTENCES, padding=True, return_tensors="pt"))


def distilgpt2() -> Network:
    """The last three tokens of a sentence, with the cache that the others left."""
    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(name).eval()
    ids = transformers.AutoTokenizer.from_pretrained(name)(SENTENCES[0], return_tensors="pt").input_ids

    def flat(cache: Any) -> list[Tensor]:
        return [part for layer in cache.layers for part in (layer.keys, layer.values)]

    def step(gpt: nn.Module, new: Tensor, mask: Tensor, positions: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        cache = transformers.DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
        result = gpt(new, attention_mask=mask, position_ids=positions, past_key_values=cache, use_cache=True)
        return result.logits, *flat(result.past_key_values)

    with torch.no_grad():
        past = flat(model(ids[:, :-3], use_cache=True).past_key_values)
    parts = [f"{layer}.{kind}" for layer in range(len(past) // 2) for kind in ("key", "value")]
    cache = {f"past.{part}": tensor.contiguous() for part, tensor in zip(parts, past, strict=True)}
    inputs = {
        "input_ids": ids[:, -3:],
        "attention_mask": torch.ones_like(ids),
        "position_ids": torch.arange(ids.shape[1])[None, -3:],
    }
    dynamic = {"input_ids": {1: "new"}, "attention_mask": {1: "total"}, "position_ids": {1: "new"}}
    dynamic |= {name: {2: "past"} for name in cache}
    return Network(Adapter(model, step), inputs | cache, ["logits", *(f"present.{part}" for part in parts)], dynamic)


def whisper() -> tuple[Any, Tensor]:
    """The model, and the features of a rising tone that comes and goes."""
    time = np.arange(5 * 16000) / 16000
    sound = np.sin(2 * np.pi * (120 + 90 * time) * time) * np.sin(np.pi * time) ** 2
    extractor = transformers.WhisperFeatureExtractor.from_pretrained("openai/whisper-tiny")
    features = extractor(sound, sampling_rate=16000, return_tensors="pt").input_features
    return transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny").eval(), features


def whisper_encoder() -> Network:
    model, features = whisper()
    module = Adapter(model.model.encoder, lambda encoder, x: encoder(x).last_hidden_state)
    return Network(module, {"input_features": features}, ["last_hidden_state"])


def whisper_decoder() -> Network:
    def step(model: nn.Module, ids: Tensor, heard: Tensor) -> Tensor:
        # Without a mask, the decoder looks for packed sequences with an operator that TorchScript cannot export.
        states = model.model.decoder(ids, torch.ones_like(ids), encoder_hidden_states=heard, use_cache=False)
        return model.proj_out(states.last_hidden_state)

    model, features = whisper()
    with torch.no_grad():
        heard = model.model.encoder(features).last_hidden_state
    prompt = torch.tensor([[50258, 50259, 50359, 50363, 440]])  # Start, English, transcribe, no timestamps, " The".
    inputs = {"input_ids": prompt, "encoder_hidden_states": heard}
    return Network(Adapter(model, step), inputs, ["logits"], {"input_ids": {1: "sequence"}})


def detr() -> Network:
    model = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    module = Adapter(model, lambda detector, x: detector(x)[:2])
    return Network(module, {"image": pictures(320)[:1]}, ["logits", "boxes"], {"image": {2: "height", 3: "width"}})


def dinov2() -> Network:
    module = Adapter(transformers.AutoModel.from_pretrained("facebook/dinov2-small"), lambda vit, x: vit(x)[:2])
    return Network(module, {"image": pictures(224)[:2]}, ["last_hidden_state", "pooled"], {"image": {0: "batch"}})


def exported(make: Callable[[], Network], exporter: str, path: Path) -> Arrays:
    network = make()
    model = onnx_export.export(network.module, network.inputs, network.outputs, exporter, network.dynamic)
    onnx_export.save(model, path, {})
    return {name: tensor.numpy() for name, tensor in network.inputs.items()}


def download(repository: str, file: str) -> Path:
    return Path(huggingface_hub.hf_hub_download(repository, file))


def piper(path: Path) -> Arrays:
    onnx_export.write_atomically(path, download("rhasspy/piper-voices", VOICE).read_bytes())
    numbers = json.loads(download("rhasspy/piper-voices", VOICE + ".json").read_text())["phoneme_id_map"]
    phonemes = "^_" + "_".join("h\u0259l\u02c8o\u028a w\u02c8\u025c\u02d0ld.") + "_$"  # Hello world.
    ids = np.array([[number for phoneme in phonemes for number in numbers[phoneme]]])
    # The scales are of the sound's noise, the durations, and their noise.
    return {"input": ids, "input_lengths": np.array([ids.shape[1]]), "scales": np.array([0, 1, 0], np.float32)}


def minilm(path: Path) -> Arrays:
    export_models.export_minilm(path, "torchscript", pretrained=True)
    return {name: tensor.numpy() for name, tensor in tokens("sentence-transformers/all-MiniLM-L6-v2").items()}


def resnet18(path: Path) -> Arrays:
    export_models.export_classifier("resnet18", path, "torchscript", pretrained=True)
    return {"image": pictures(224)[:2].numpy()}


class FirstExample(quantization.CalibrationDataReader):
    """It has no padding, whose huge scores would take all of a scale's range; and it leaves the others to saturate."""

    def __init__(self, batch: Arrays) -> None:
        self.batches = iter([{name: array[:1] for name, array in batch.items()}])

    def get_next(self) -> Arrays | None:
        return next(self.batches, None)


def to_qdq(source: Path, target: Path, inputs: Arrays) -> None:
    quantization.quantize_static(source, target, FirstExample(inputs), per_channel=True)


def to_qlinear(source: Path, target: Path, inputs: Arrays) -> None:
    form, unsigned = quantization.QuantFormat.QOperator, quantization.QuantType.QUInt8
    quantization.quantize_static(source, target, FirstExample(inputs), form, activation_type=unsigned)


def to_dynamic(source: Path, target: Path, inputs: Arrays) -> None:
    # ONNX Runtime's ConvInteger has long taken only unsigned weights.
    weights = quantization.QuantType.QUInt8 if "image" in inputs else quantization.QuantType.QInt8
    quantization.quantize_dynamic(source, target, weight_type=weights)


def to_optimised(source: Path, target: Path, _: Arrays) -> None:
    optimizer.optimize_model(str(source), "bert", num_heads=12, hidden_size=384).save_model_to_file(str(target))


def to_optimised_dynamic(source: Path, target: Path, inputs: Arrays) -> None:
    to_optimised(source, source, inputs)
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}  # Shape inference does not know the merged layers.
    quantization.quantize_dynamic(source, target, extra_options=options)


def to_four_bits(source: Path, target: Path, _: Arrays) -> None:
    quantiser = matmul_nbits_quantizer.MatMulNBitsQuantizer(str(source), block_size=32)
    quantiser.process()
    quantiser.model.save_model_to_file(str(target))


def to_fused(source: Path, target: Path, _: Arrays) -> None:
    """The graph as ONNX Runtime runs it, short of the layouts that are particular to a processor."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def converted(make: Callable[[Path], Arrays], convert: Callable[[Path, Path, Arrays], None], path: Path) -> Arrays:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "source.onnx"), Path(folder, "target.onnx")
        inputs = make(source)
        # Scales for each channel need opset 13.
        if convert in (to_qdq, to_qlinear) and (model := onnx.load(source)).opset_import[0].version < 13:
            onnx.save(onnx.version_converter.convert_version(model, 13), source)
        convert(source, target, inputs)
        onnx_export.write_atomically(path, target.read_bytes())
    return inputs


NETWORKS = {
    "distilgpt2": distilgpt2,
    "whisper-encoder": whisper_encoder,
    "whisper-decoder": whisper_decoder,
    "dinov2": dinov2,
    "detr": detr,
}
QUANTISERS = {"qdq": to_qdq, "qlinear": to_qlinear, "dynamic": to_dynamic}

# Each writes a model to a file, and returns inputs for it.
MAKERS: dict[str, Callable[[Path], Arrays]] = {
    "piper": piper,
    "minilm-optimised": partial(converted, minilm, to_optimised),
    "minilm-optimised-dynamic": partial(converted, minilm, to_optimised_dynamic),
    "minilm-4bit": partial(converted, minilm, to_four_bits),
    "resnet18-fused": partial(converted, resnet18, to_fused),
    **{f"minilm-{form}": partial(converted, minilm, convert) for form, convert in QUANTISERS.items()},
    **{f"resnet18-{form}": partial(converted, resnet18, convert) for form, convert in QUANTISERS.items()},
    **{
        f"{name}-{exporter}": partial(exported, make, exporter)
        for exporter in onnx_export.EXPORTERS
        for name, make in NETWORKS.items()
    },
}
