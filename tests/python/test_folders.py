"""Hugging Face folders that no family covers, which Python captures."""

import json
import os
from pathlib import Path
from unittest import mock

import torch
import transformers

from tests.python.support import InScratchFolder, backends, close, given, refusal, saved_by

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

    def test_code_in_a_folder_never_runs(self):
        transformers.BertModel(transformers.BertConfig(vocab_size=40, **SIZES)).save_pretrained("model")
        Path("model/own.py").write_text(f"open({str(Path('ran').resolve())!r}, 'w')")
        config = json.loads(Path("model/config.json").read_text())
        config |= {"architectures": ["Own"], "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Own"}}
        Path("model/config.json").write_text(json.dumps(config))
        self.assertIn("never run", refusal("info", "model"))
        self.assertFalse(Path("ran").exists())
