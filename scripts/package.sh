#!/usr/bin/env bash
# Builds a package, and prints its path. It is a .deb for this release and architecture, or with
# --portable a tarball of static programs for any Linux on this architecture, or with --wheel the
# Python package for the python3 on the PATH.
# Usage: scripts/package.sh [--portable] [ARGUMENT...]    Arguments and BUILD_DIR go to scripts/build.sh.
#        scripts/package.sh --wheel
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
build=$(realpath -m "${BUILD_DIR:-build}")

if [[ $* == --wheel ]]; then
  mapfile -t packages < <(scripts/build.sh --list-packages)
  install_packages "${packages[@]}" python3-dev python3-venv
  python3 -m venv --clear "$build/wheel"
  "$build/wheel/bin/pip" wheel --disable-pip-version-check --wheel-dir "$build/wheel" ./coordinator/python >&2
  wheel=$(basename "$build"/wheel/*.whl)
  if [[ $wheel != *manylinux* ]]; then
    echo "error: no manylinux tag fits this system, so $wheel would suit no other host; build on Debian" >&2
    exit 1
  fi
  install -D -m 0644 "$build/wheel/$wheel" "$build/package/$wheel"
  echo "$build/package/$wheel"
  exit
fi

generator=DEB extension=deb
if [[ ${1:-} == --portable ]]; then
  generator=TGZ extension=tar.gz
  shift
  TARGETS='portable manual' scripts/build.sh "$@" >&2
else
  scripts/build.sh "$@" >&2
  install_packages dpkg-dev file
fi
rm -f "$build"/package/*."$extension"
umask 022
cpack --config "$build/CPackConfig.cmake" -G $generator -B "$build/package" >&2
echo "$build"/package/*."$extension"
