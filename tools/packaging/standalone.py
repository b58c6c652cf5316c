"""Gathers the programs with all that they load into a folder that runs on a system without Qt.

It takes the libraries, the plugins and the fonts of the Debian that it runs on, and the licence of each.
"""

import argparse
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from tools.packaging.build_wheel import PROGRAMS

PLUGINS = (
    "platforms/libqxcb.so",
    "platforms/libqwayland-*.so",
    "platforms/libqoffscreen.so",
    "platforminputcontexts/*.so",
    # Not GLX, with which Qt aborts where there is no OpenGL driver.
    "xcbglintegrations/libqxcb-egl-integration.so",
    "wayland-decoration-client/*.so",
    "wayland-graphics-integration-client/libqt-plugin-wayland-egl.so",
    "wayland-shell-integration/libxdg-shell.so",
    "iconengines/*.so",
    *(f"imageformats/libq{name}.so" for name in ("gif", "jpeg", "svg", "tiff", "webp")),
)
QML_MODULES = (
    "QtQml",
    "QtQml/Models",
    "QtQml/WorkerScript",
    "QtQuick",
    "QtQuick/Layouts",
    "QtQuick/Templates",
    "QtQuick/Window",
)
FONTS = re.compile(
    r"Inter-(Regular|Italic|Medium|SemiBold|Bold|BoldItalic)\.otf|JetBrainsMono-(Regular|SemiBold|Bold)\.ttf"
    r"|STIXGeneral-\w+\.otf|DejaVuSans(Mono)?\.ttf"
)
# The C library belongs to the system's loader.
NEVER_CARRIED = re.compile(r"(libc|libm|libdl|libpthread|librt|libresolv|ld-linux[^.]*)\.so")
# Ours are used whatever the system has. Any other is a spare, for a system that lacks it: a GPU's driver is loaded into
# the same process, and needs the system's own libstdc++, xcb and Wayland, which may be newer.
ALWAYS_OURS = re.compile(r"lib(Qt6|icu|dnnl|hdf5|fmt|flatbuffers|sndfile|soxr|md4c|zip)")
SYSTEM_FOLDERS = (f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}", "/usr/lib64", "/usr/lib")
FONT_SETTINGS = """<?xml version="1.0"?>
<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">.</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(binaries: Iterable[Path]) -> dict[str, Path]:
    """By their sonames."""
    found = dict(re.findall(r"^\t(\S+) => (\S+)", output_of("ldd", *binaries), re.MULTILINE))
    if missing := [name for name, path in found.items() if path == "not"]:
        raise SystemExit(f"standalone: this system lacks {', '.join(missing)}; run tools/setup --wheel")
    return {name: Path(path) for name, path in found.items() if not NEVER_CARRIED.match(name)}


def matches_of(folder: Path, pattern: str) -> list[Path]:
    if found := sorted(folder.glob(pattern)):
        return found
    raise SystemExit(f"standalone: there is no {folder / pattern}; run tools/setup --wheel")


def system_files(programs: list[Path]) -> dict[str, Path]:
    """What is taken from the system, by its place in the folder."""
    plugins, qml = (Path(output_of("qtpaths6", "--query", f"QT_INSTALL_{kind}").strip()) for kind in ("PLUGINS", "QML"))
    files = {f"plugins/{path.relative_to(plugins)}": path for each in PLUGINS for path in matches_of(plugins, each)}
    for pattern in (f"{module}/{name}" for module in QML_MODULES for name in ("qmldir", "*.so")):
        files |= {f"qml/{path.relative_to(qml)}": path for path in matches_of(qml, pattern)}
    loaded = [path for path in files.values() if path.suffix == ".so"]
    for name, path in libraries_of([*programs, *loaded]).items():
        files[f"lib/{name}" if ALWAYS_OURS.match(name) else f"lib/spare/{name}"] = path
    fonts = (path for path in Path("/usr/share/fonts").rglob("*") if FONTS.fullmatch(path.name))
    return files | {f"fonts/{path.name}": path for path in fonts}


def copy_licences(files: Iterable[Path], folder: Path) -> None:
    # Debian 12 knows some libraries only by their paths without /usr.
    patterns = {"*" + str(path.resolve()).removeprefix("/usr") for path in files}
    owners = {line.split(": ")[0] for line in output_of("dpkg-query", "--search", *patterns).splitlines()}
    fields = "${Package} ${source:Package} ${source:Version}\n"
    rows = [line.split() for line in output_of("dpkg-query", "--show", "--showformat", fields, *owners).splitlines()]
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package, _, _ in rows:
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
    sources = "".join(f"{package}: https://snapshot.debian.org/package/{name}/{at}/\n" for package, name, at in rows)
    heading = "These are Debian's builds, unchanged but for their search paths, and can be replaced. Sources:\n\n"
    (folder / "README.txt").write_text(heading + sources)


def gather(built: Path, folder: Path) -> None:
    programs = [built / name for name in PROGRAMS]
    files = system_files(programs)
    shutil.rmtree(folder, ignore_errors=True)
    for place, source in (files | {f"bin/{path.name}": path for path in programs}).items():
        (target := folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
        if place.startswith("bin/"):
            output_of("strip", target)
        if place.startswith("bin/") or ".so" in place:
            ours = "$ORIGIN/" + "../" * place.count("/") + "lib"
            output_of("patchelf", "--set-rpath", ":".join([ours, *SYSTEM_FOLDERS, f"{ours}/spare"]), target)
    (folder / "bin/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = plugins\nQmlImports = qml\n")
    (folder / "fonts/fonts.conf").write_text(FONT_SETTINGS)
    copy_licences(files.values(), folder / "licences")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", type=Path, help="the folder that has the two programs")
    parser.add_argument("folder", type=Path, help="is replaced")
    gather(**vars(parser.parse_args()))
