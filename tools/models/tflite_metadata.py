"""Adds class names and a normalisation to a TensorFlow Lite file, as its metadata writers do."""

import io
import zipfile

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

LABEL_FILE = "names.txt"


def metadata_for(description: str, mean: list[float], deviation: list[float]) -> bytes:
    """A ModelMetadata with one subgraph, whose input is normalised and whose output has class names."""
    builder = flatbuffers.Builder()

    def table(offsets: dict[int, int], small: dict[int, int] | None = None) -> int:
        builder.StartObject(8)
        for field, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(field, offset, 0)
        for field, value in (small or {}).items():
            builder.PrependUint8Slot(field, value, 0)
        return int(builder.EndObject())

    def one(offset: int) -> int:
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return int(builder.EndVector())

    numbers = {field: builder.CreateNumpyVector(np.float32(each)) for field, each in enumerate((mean, deviation))}
    picture = table({4: one(table({1: table(numbers)}, {0: 1}))})
    scores = table({6: one(table({0: builder.CreateString(LABEL_FILE)}, {2: 2}))})
    builder.Finish(table({1: builder.CreateString(description), 3: one(table({2: one(picture), 3: one(scores)}))}))
    return bytes(builder.Output())


def with_metadata(content: bytes, description: str, labels: list[str], mean: list[float], std: list[float]) -> bytes:
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    model.metadata.append(schema.MetadataT("TFLITE_METADATA", len(model.buffers)))
    model.buffers.append(schema.BufferT(data=list(metadata_for(description, mean, std))))
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    file = io.BytesIO(builder.Output())
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(zipfile.ZipInfo(LABEL_FILE), "".join(f"{label}\n" for label in labels))
    return file.getvalue()
