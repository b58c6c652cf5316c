"""The command line of a maker whose parts can be recorded one at a time."""

import argparse
from collections.abc import Callable, Mapping


def record_parts(description: str | None, parts: Mapping[str, Callable[[], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", action="append", choices=parts, help="a part to record (default: all)")
    for name in parser.parse_args().only or parts:
        parts[name]()
