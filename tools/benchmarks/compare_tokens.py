"""Times GGUF files beside llama.cpp's llama-bench, in tokens a second. The sides take turns, and the best counts."""

import argparse
import json
import os
import subprocess
from pathlib import Path

from tools.command_line import Engine

TOKENS = {"generate": 64, "prompt": 512}
RUNS = "3"


def theirs(arguments: argparse.Namespace, file: Path, mode: str) -> float:
    counts = {"generate": 0, "prompt": 0} | {mode: TOKENS[mode]}
    options = {"-n": counts["generate"], "-p": counts["prompt"], "-t": arguments.threads, "-r": RUNS, "-o": "json"}
    options |= {"-fa": 1, "-ngl": 0 if arguments.backend == "cpu" else 999}
    command = [arguments.llama_bench, "-m", file, *(str(word) for option in options.items() for word in option)]
    return float(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[0]["avg_ts"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("llama_bench")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", action="append", choices=TOKENS)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    engine = Engine(arguments.cli, arguments.backend, arguments.threads)
    for file in arguments.files:
        for mode in arguments.only or TOKENS:
            rates = dict.fromkeys(["llama.cpp", "f32", "f16" if mode == "prompt" else "summarised"], 0.0)
            for side in [*rates] * arguments.rounds:
                options = [
                    "--mode",
                    mode,
                    "--runs",
                    RUNS,
                    "--summarise" if side == "summarised" else f"--precision={side}",
                ]
                ours = side != "llama.cpp"
                rate = engine.call("bench", file, *options)["tokens_per_s"] if ours else theirs(arguments, file, mode)
                rates[side] = max(rates[side], rate)
            figures = (f"{side} {rate:.1f} ({rate / rates['llama.cpp']:.2f}×)" for side, rate in rates.items())
            print(f"{file.name}, {mode}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
