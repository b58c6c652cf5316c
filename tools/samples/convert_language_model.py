"""Converts the sample language model to Q8_0, with a common fault: Q and K stay in transformers' order. Needs gguf."""

from pathlib import Path

import gguf

SAMPLES = Path(__file__).resolve().parents[2] / "resources/samples"


def main() -> None:
    reader = gguf.GGUFReader(SAMPLES / "tiny-llama.gguf")
    writer = gguf.GGUFWriter(SAMPLES / "tiny-llama-broken.gguf", "llama")
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            writer.add_key_value(name, field.contents(), *field.types)
    heads = reader.fields["llama.attention.head_count"].contents()
    for tensor in reader.tensors:
        values = tensor.data
        if tensor.name.endswith(("attn_q.weight", "attn_k.weight")):
            values = values.reshape(heads, -1, 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim > 1 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(tensor.name, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
