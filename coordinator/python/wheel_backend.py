"""scikit-build-core's build backend, whose wheels also hold their libraries and those licences.

Debian's static libraries cannot go into a shared module, so auditwheel copies in the shared ones.
It renames them, so that the loader does not take another package's copies for ours.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import (
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

HEADER_ONLY_PACKAGES = ["cppzmq-dev", "libhwy-dev", "libspdlog-dev", "libutfcpp-dev"]
# auditwheel's status if no manylinux tag fits, as on a system that is newer than it knows.
NO_TAG_FITS = 2


def debian_package_of(library: Path) -> str:
    """Or else its own name. auditwheel's inventory misses the libraries under /lib."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)
    if not shutil.which("dpkg-query"):
        return name
    search = subprocess.run(["dpkg-query", "--search", f"*/{name}"], capture_output=True, text=True)
    return search.stdout.partition(":")[0] or name


def add_licences(files: Path) -> None:
    (dist_info,) = files.glob("*.dist-info")
    licences = dist_info / "licenses"
    licences.mkdir(exist_ok=True)
    missing = []
    for package in [*HEADER_ONLY_PACKAGES, *map(debian_package_of, files.glob("*.libs/*"))]:
        if (notice := Path("/usr/share/doc", package, "copyright")).is_file():
            shutil.copyfile(notice, licences / package)
        else:
            missing.append(package)
    if missing:
        lines = ["Add the notices of these libraries before you pass this wheel on:", *missing]
        (licences / "MISSING").write_text("\n".join(lines) + "\n")
    # The notices refer to these for the full texts.
    if (texts := Path("/usr/share/common-licenses")).is_dir():
        shutil.copytree(texts, licences / texts.name)
    for file in metadata.files("nanobind") or []:
        if file.name == "LICENSE":
            (licences / "nanobind").write_bytes(file.read_binary())
        elif file.name == "robin_map.h":
            (licences / "robin-map").write_bytes(file.read_binary().partition(b"*/")[0])


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        wheel = work / build.build_wheel(name, config_settings, metadata_directory)
        repair = subprocess.run(
            [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", work / "whole", wheel]
        )
        if repair.returncode == NO_TAG_FITS:
            print("warning: this wheel uses this host's libraries, and suits no other host")
        else:
            repair.check_returncode()
            (wheel,) = work.glob("whole/*.whl")

        wheel_tool = [sys.executable, "-m", "wheel"]
        subprocess.run([*wheel_tool, "unpack", "--dest", work / "files", wheel], check=True)
        (files,) = work.glob("files/*")
        add_licences(files)
        subprocess.run([*wheel_tool, "pack", "--dest-dir", files.parent, files], check=True)
        (wheel,) = work.glob("files/*.whl")
        return Path(shutil.copy(wheel, wheel_directory)).name
