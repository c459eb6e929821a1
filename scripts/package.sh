#!/usr/bin/env bash
# Builds both programs, packs them as a .deb for this release and architecture, and prints its path.
# Arguments and BUILD_DIR go to scripts/build.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

scripts/build.sh "$@" >&2
install_packages dpkg-dev file
build=$(realpath "${BUILD_DIR:-build}")
rm -rf "$build/package"
umask 022
cpack --config "$build/CPackConfig.cmake" -B "$build/package" >&2
echo "$build"/package/*.deb
