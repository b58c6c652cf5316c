"""Installs conda-forge's packages in a folder, with no need for conda itself. Needs py-rattler."""

import argparse
import asyncio
from collections.abc import Sequence
from pathlib import Path

import rattler


async def install(specs: Sequence[str], prefix: Path) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, metavar="FOLDER")
    parser.add_argument("specs", nargs="+", metavar="PACKAGE", help="a match spec, such as 'python 3.12.*'")
    arguments = parser.parse_args()
    asyncio.run(install(arguments.specs, arguments.prefix.resolve()))


if __name__ == "__main__":
    main()
