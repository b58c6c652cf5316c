"""Puts the two programs into the wheel. It builds them, unless TENSORSCOPE_PROGRAMS names a folder that has them.

TENSORSCOPE_STANDALONE names the folder of standalone.py instead, which has their libraries too.
"""

import os
import platform
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PROGRAMS = ("tensorscope", "tensorscope-cli")


def built_programs(root: Path) -> Path:
    build = root / "build/wheel"
    subprocess.run(["cmake", "--preset", "release", "-B", build, "-DTENSORSCOPE_TESTS=OFF"], cwd=root, check=True)
    subprocess.run(["cmake", "--build", build, "--target", *PROGRAMS], check=True)
    subprocess.run(
        ["cmake", "--install", build, "--component=programs", "--strip", "--prefix", build / "prefix"], check=True
    )
    return build / "prefix/bin"


class ProgramsHook(BuildHookInterface):
    def initialize(self, _version: str, build_data: dict[str, Any]) -> None:
        system = sysconfig.get_platform().replace("-", "_")
        if standalone := os.environ.get("TENSORSCOPE_STANDALONE"):
            build_data["force_include"] |= {
                str(part): f"tensorscope/{part.name}" for part in Path(standalone).absolute().iterdir()
            }
            system = system.replace("linux", "manylinux_" + platform.libc_ver()[1].replace(".", "_"))
        else:
            folder = Path(os.environ.get("TENSORSCOPE_PROGRAMS") or built_programs(Path(self.root)))
            build_data["force_include"] |= {
                str(folder.absolute() / name): f"tensorscope/bin/{name}" for name in PROGRAMS
            }
        # They suit any Python, but only this kind of machine.
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{system}"
