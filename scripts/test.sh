#!/usr/bin/env bash
# Builds and runs the unit, system and Python tests. Arguments go to scripts/build.sh.
# COUNTERCHAIN_VECTORS may name a folder of public test vectors; see docs/contributing.md.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh --tests --python "$@"
# Many tests mostly wait, so more of them run than there are cores.
ctest --test-dir "${BUILD_DIR:-build}" --parallel "${CTEST_PARALLEL_LEVEL:-$(($(nproc) + 2))}" \
  --output-on-failure --no-tests=error
