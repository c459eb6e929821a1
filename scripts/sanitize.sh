#!/usr/bin/env bash
# Runs the unit tests under ASan and UBSan, then those of the scheduler and the pools under TSan.
# Usage: scripts/sanitize.sh [address|thread]
set -euo pipefail
cd "$(dirname "$0")/.."

# Usage: check NAME SANITIZERS FOLDER...
check() {
  local build=build-$1 programs=("${@:3}")
  programs=("${programs[@]/%/_test}")
  BUILD_DIR=$build TARGETS=${programs[*]} scripts/build.sh --tests -DCOUNTERCHAIN_SANITIZE="$2"
  # Without address randomisation, which some kernels widen beyond what the sanitizers expect.
  printf '%s\n' "${programs[@]}" |
    xargs -P "$(nproc)" -I {} setarch -R "$build/tests/bin/{}" --gtest_brief=1
}

folders=(tests/unit/*/)
folders=("${folders[@]%/}")
[[ ${1:-} == thread ]] || check asan address,undefined "${folders[@]##*/}"
[[ ${1:-} == address ]] || check tsan thread job pool schedule
