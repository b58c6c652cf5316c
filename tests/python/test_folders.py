"""Hugging Face folders that no family covers, which Python captures."""

import json
import os
import wave
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import transformers

from tests.python.support import InScratchFolder, backends, call, close, given, refusal, saved_by

transformers.logging.disable_progress_bar()
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}


class Folders(InScratchFolder):
    def expect_logits(self, model, **inputs):
        for backend in backends():
            close(saved_by("run", "model", "--backend", backend, *given(**inputs))[0]["logits"], model(**inputs).logits)

    def test_an_encoder_takes_any_length_and_then_needs_no_python(self):
        model = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=40, **SIZES)).eval()
        model.save_pretrained("model")
        self.expect_logits(model, input_ids=torch.randint(40, (1, 5)))
        with mock.patch.dict(os.environ, TENSORSCOPE_PYTHON="missing"):
            for length in (1, 21):
                self.expect_logits(model, input_ids=torch.randint(40, (1, length)))

    def test_an_encoder_with_a_decoder(self):
        config = transformers.T5Config(vocab_size=40, d_model=16, d_kv=8, d_ff=24, num_layers=1, num_heads=2)
        model = transformers.T5ForConditionalGeneration(config).eval()
        model.save_pretrained("model")
        for length in (1, 7):
            ids = {"input_ids": torch.randint(40, (1, 4)), "decoder_input_ids": torch.randint(40, (1, length))}
            self.expect_logits(model, **ids)

    def test_a_model_of_pictures(self):
        config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
        model = transformers.ResNetForImageClassification(config).eval()
        model.save_pretrained("model")
        self.expect_logits(model, pixel_values=torch.randn(1, 3, 224, 224))

    def test_a_capture_is_for_the_stated_size_of_picture(self):
        config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
        model = transformers.ResNetForImageClassification(config).eval()
        model.save_pretrained("model")
        Path("model/preprocessor_config.json").write_text(json.dumps({"size": 40, "crop_pct": 0.875}))
        self.expect_logits(model, pixel_values=torch.randn(1, 3, 40, 40))

    def test_whisper_transcribes_a_sound(self):
        recorded = Path(__file__).resolve().parents[1] / "data/inputs/whisper"
        rules = transformers.GenerationConfig.from_pretrained(recorded)
        sizes = {"d_model": 16, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8, "encoder_layers": 1, "decoder_layers": 2}
        sizes |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "num_mel_bins": 20, "vocab_size": 31}
        sizes |= {"max_source_positions": 50, "max_target_positions": 12, "pad_token_id": 24}
        config = transformers.WhisperConfig(init_std=0.5, tie_word_embeddings=False, **sizes)
        model = transformers.WhisperForConditionalGeneration(config).eval()
        model.generation_config = rules
        model.save_pretrained("model")
        extractor = transformers.WhisperFeatureExtractor.from_pretrained(recorded)
        extractor.save_pretrained("model")
        samples = np.random.default_rng(0).integers(-9000, 9000, 12_000, dtype="int16")
        with wave.open("sound.wav", "wb") as sound:
            sound.setparams((1, 2, 16_000, 0, "NONE", ""))
            sound.writeframes(samples.tobytes())
        features = extractor(samples / 32768, sampling_rate=16_000, return_tensors="pt").input_features
        expected = model.generate(features, return_dict_in_generate=True).sequences[0, 1:].tolist()
        for backend in backends():
            self.assertEqual(call("generate", "model", "--input", "sound.wav", "--backend", backend)["ids"], expected)

    def test_a_folder_of_timm(self):
        try:
            import timm
        except ImportError:
            self.skipTest("timm is not installed")
        model = timm.create_model("test_resnet").eval()
        timm.models._hub.save_for_hf(model, "model", safe_serialization=True)
        x = torch.randn(1, *model.pretrained_cfg["input_size"])
        outputs, report = saved_by("run", "model", "--backend", "cpu", *given(x=x))
        close(next(iter(outputs.values())), model(x))
        best = int(model(x).argmax())
        self.assertEqual(report["top"][0]["label"], timm.data.ImageNetInfo().index_to_description(best))

    def test_code_in_a_folder_never_runs(self):
        transformers.BertModel(transformers.BertConfig(vocab_size=40, **SIZES)).save_pretrained("model")
        Path("model/own.py").write_text(f"open({str(Path('ran').resolve())!r}, 'w')")
        config = json.loads(Path("model/config.json").read_text())
        config |= {"architectures": ["Own"], "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Own"}}
        Path("model/config.json").write_text(json.dumps(config))
        self.assertIn("never run", refusal("info", "model"))
        self.assertFalse(Path("ran").exists())
