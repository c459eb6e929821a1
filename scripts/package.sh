#!/usr/bin/env bash
# Builds both programs, packs them, and prints the package's path. It is a .deb for this release and
# architecture or, with --portable, a tarball of static programs for any Linux on this architecture.
# Usage: scripts/package.sh [--portable] [ARGUMENT...]    Arguments and BUILD_DIR go to scripts/build.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

generator=DEB extension=deb
if [[ ${1:-} == --portable ]]; then
  generator=TGZ extension=tar.gz
  shift
  TARGETS='portable manual' scripts/build.sh "$@" >&2
else
  scripts/build.sh "$@" >&2
  install_packages dpkg-dev file
fi
build=$(realpath "${BUILD_DIR:-build}")
rm -f "$build"/package/*."$extension"
umask 022
cpack --config "$build/CPackConfig.cmake" -G $generator -B "$build/package" >&2
echo "$build"/package/*."$extension"
