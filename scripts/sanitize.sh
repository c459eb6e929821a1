#!/usr/bin/env bash
# Runs the unit tests and the kept fuzz inputs under ASan and UBSan, then the tests of the engine,
# the jobs, the scheduler, the pools and the worker's server under TSan.
# Usage: scripts/sanitize.sh [address|thread]
set -euo pipefail
cd "$(dirname "$0")/.."

# Usage: check NAME SANITIZERS PROGRAM...
check() {
  local build=build-$1 program
  BUILD_DIR=$build TARGETS=${*:3} scripts/build.sh --tests -DCOUNTERCHAIN_SANITIZE="$2"
  # Without address randomisation, which some kernels widen beyond what the sanitizers expect.
  for program in "${@:3}"; do
    case $program in
      *_fuzz) echo "$build/tests/bin/$program tests/fuzz/corpus/${program%_fuzz}" ;;
      *) echo "$build/tests/bin/$program --gtest_brief=1" ;;
    esac
  done | xargs -P "$(nproc)" -L 1 setarch -R
}

export TSAN_OPTIONS="suppressions='$PWD/tests/support/tsan.suppressions' ${TSAN_OPTIONS:-}"
mapfile -t programs < <(
  find tests/unit -mindepth 1 -maxdepth 1 -type d -printf '%f_test\n'
  find tests/fuzz/corpus -mindepth 1 -maxdepth 1 -type d -printf '%f_fuzz\n'
)
[[ ${1:-} == thread ]] || check asan address,undefined "${programs[@]}"
# Races do not depend on the bytes, so a few cases of each property are enough here.
[[ ${1:-} == address ]] || RC_PARAMS=${RC_PARAMS:-seed=1 max_success=25} check tsan thread engine_test job_test pool_test schedule_test
