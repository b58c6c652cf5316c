"""Runs clang-tidy in parallel, and remembers which translation units have passed."""

import hashlib
import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"  # The first that skips system headers, which makes it more than twice as quick.
# These do not change what the source means, and Clang refuses those that only GCC knows.
CODE_GENERATION_FLAG = re.compile(r"-f(?!PI[CE]|(no-)?(exceptions|rtti))|-mno-direct-extern-access")
UNITY_MEMBER = re.compile(r'^#include "(.+)"', re.MULTILINE)
LINE_MARKER = re.compile(rb'^# 1 "([^<"][^"]*)"', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """What the compiler is given at once, and how; `flags` has neither the input nor the output."""

    source: Path
    directory: Path
    compiler: str
    flags: tuple[str, ...]


def read_units(build: Path) -> dict[Path, Unit]:
    """The unit of each source file. In a unity build several files share one."""
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *words = shlex.split(entry["command"])
        output = words.index("-o")
        del words[output : output + 2]
        flags = tuple(word for word in words if word not in ("-c", "-Werror", entry["file"]))
        source = Path(entry["file"]).resolve()
        members = UNITY_MEMBER.findall(source.read_text()) if source.parent.name == "Unity" else [source]
        unit = Unit(source, Path(entry["directory"]), compiler, flags)
        units.update({Path(member).resolve(): unit for member in members})
    return units


def clang_flags(unit: Unit) -> list[str]:
    flags = ["-w"]  # Compiler warnings are the build's business.
    remaining = iter(unit.flags)
    for flag in remaining:
        if flag == "-include":
            # Past the driver, which would try to load GCC's precompiled form of the header.
            flags += ["-Xclang", flag, "-Xclang", next(remaining)]
        elif flag == "-fopenmp":
            # Clang's omp.h is in a package that conflicts with its other versions, so borrow GCC's,
            # less an attribute argument that Clang rejects.
            headers = subprocess.check_output([unit.compiler, "-print-file-name=include"], text=True).strip()
            flags += [flag, "-idirafter", headers, "-D__malloc__(deallocator)=__malloc__"]
        elif not CODE_GENERATION_FLAG.match(flag):
            flags.append(flag)
    return flags


def source_for_header(header: Path, root: Path, units: dict[Path, Unit]) -> Path | None:
    """A header is checked through its own source file, or else through the first that includes it."""
    if header.with_suffix(".cpp") in units:
        return header.with_suffix(".cpp")
    include = re.compile(rf'#include "(.*/)?{re.escape(header.name)}"')
    sources = (source for source in units if source.is_relative_to(root) and source.exists())
    return next((source for source in sources if include.search(source.read_text())), None)


class Checker:
    """Checks units. A pass is an empty file in the user's cache, named for everything that the verdict depends on."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.passes = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tensorscope-lint"
        self.passes.mkdir(parents=True, exist_ok=True)
        self.version = subprocess.check_output([CLANG_TIDY, "--version"])

    def fingerprint(self, unit: Unit) -> str | None:
        command = [unit.compiler, *unit.flags, "-E", str(unit.source)]
        preprocessed = subprocess.run(command, cwd=unit.directory, capture_output=True, check=False)
        if preprocessed.returncode != 0:
            return None
        # Preprocessing drops macros and NOLINT comments, so the project's own files also count as written.
        included = {unit.directory / os.fsdecode(name) for name in LINE_MARKER.findall(preprocessed.stdout)}
        files = sorted(path for path in included if path.is_relative_to(self.root))
        files.append(self.root / ".clang-tidy")
        parts = [self.version, " ".join(clang_flags(unit)).encode(), preprocessed.stdout]
        parts += [path.read_bytes() for path in files if path.is_file()]
        # Without the root, so that clones share their results.
        return hashlib.sha256(b"\0".join(parts).replace(bytes(self.root), b"")).hexdigest()

    def check(self, unit: Unit) -> bool:
        fingerprint = self.fingerprint(unit)
        if fingerprint and (self.passes / fingerprint).exists():
            return True
        command = [CLANG_TIDY, "--quiet", f"--config-file={self.root / '.clang-tidy'}", str(unit.source)]
        command += ["--", *clang_flags(unit)]
        result = subprocess.run(command, cwd=unit.directory, capture_output=True, text=True, check=False)
        # clang-tidy reports a configuration that it cannot parse, then succeeds with its defaults.
        if result.returncode != 0 or "Error parsing" in result.stderr:
            print(result.stdout + re.sub(r"\d+ warnings? generated\.\n", "", result.stderr), end="", flush=True)
            return False
        if fingerprint and fingerprint == self.fingerprint(unit):  # Not if it was edited in the meantime.
            (self.passes / fingerprint).touch()
        return True


def check(files: Sequence[Path], root: Path, build: Path) -> bool:
    """Prints what is wrong with the given sources and headers, and returns whether all passed."""
    units = read_units(build)
    sources = {source_for_header(path, root, units) if path.suffix == ".h" else path for path in files}
    unbuilt = sorted(source for source in sources if source and source not in units)
    for source in unbuilt:
        print(f"{source}: error: no target in {build} compiles this file")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(Checker(root).check, {unit for source, unit in units.items() if source in sources}))
    return all(verdicts) and not unbuilt
