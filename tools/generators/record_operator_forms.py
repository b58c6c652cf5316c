"""Records which attributes, and how many inputs, the specifications give each operator that a script's op() can call.

resources/script/operator-forms.json has, by name, an operator's forms from the oldest on:
[since, most inputs or -1, [attributes]].
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx.defs
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

ROOT = Path(__file__).resolve().parents[2]
UNLIMITED = 2**31 - 1


def schemas() -> Iterator[tuple[str, Any]]:
    ours = (ROOT / "docs/operators.md").read_text()
    for schema in onnx.defs.get_all_schemas_with_history():
        if schema.domain == "":
            yield schema.name, schema
    for schema in get_all_operator_schema():
        if schema.domain == "com.microsoft" and schema.name in ours:
            yield f"com.microsoft.{schema.name}", schema


def main() -> None:
    forms: dict[str, list[list[Any]]] = {}
    for name, schema in sorted(schemas(), key=lambda each: (each[0], each[1].since_version)):
        form = [-1 if schema.max_input == UNLIMITED else schema.max_input, sorted(schema.attributes)]
        if name not in forms or forms[name][-1][1:] != form:
            forms.setdefault(name, []).append([schema.since_version, *form])
    rows = [f"{json.dumps(name)}:{json.dumps(each, separators=(',', ':'))}" for name, each in forms.items()]
    (ROOT / "resources/script/operator-forms.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
    print(f"recorded {len(rows)} operators")


if __name__ == "__main__":
    main()
