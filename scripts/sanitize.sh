#!/usr/bin/env bash
# Runs the unit tests, the archive's system tests and the kept fuzz inputs under ASan and UBSan, then
# the tests of the engine, the jobs and the walk, the scheduler, the pools and the worker's server under TSan.
# Usage: scripts/sanitize.sh [--build-only] [address|thread]
set -euo pipefail
cd "$(dirname "$0")/.."

runs_tests=true
if [[ ${1:-} == --build-only ]]; then runs_tests=false && shift; fi

# Usage: commands_for BUILD PROGRAM...
commands_for() {
  local program shard
  for program in "${@:2}"; do
    case $program in
      *_fuzz) echo "$1/tests/bin/$program tests/fuzz/corpus/${program%_fuzz}" ;;
      *) for ((shard = 0; shard < cores; ++shard)); do
        echo "env GTEST_TOTAL_SHARDS=$cores GTEST_SHARD_INDEX=$shard $1/tests/bin/$program --gtest_brief=1"
      done ;;
    esac
  done
}

# Usage: check NAME SANITIZERS PROGRAM...
check() {
  BUILD_DIR=build-$1 TARGETS=${*:3} scripts/build.sh --tests -DCOUNTERCHAIN_SANITIZE="$2"
  $runs_tests || return 0
  local status=0
  # Without address randomisation, which some kernels widen beyond what the sanitizers expect.
  commands_for "build-$1" "${@:3}" | xargs -P "$cores" -L 1 setarch -R || status=$?
  ! grep -rh '' "$reports" && ((status == 0))
}

# A system test may expect a program to fail or a worker to be lost, so any report fails the run.
# GCC's UBSan writes to stderr alone, so it aborts, and ASan reports where.
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
export ASAN_OPTIONS="log_path=$reports/report:handle_abort=1:${ASAN_OPTIONS:-}"
export UBSAN_OPTIONS="log_path=$reports/report:abort_on_error=1:${UBSAN_OPTIONS:-}"
export TSAN_OPTIONS="suppressions='$PWD/tests/support/tsan.suppressions' ${TSAN_OPTIONS:-}"
cores=$(nproc)
mapfile -t programs < <(
  find tests/unit -mindepth 1 -maxdepth 1 -type d -printf '%f_test\n'
  find tests/fuzz/corpus -mindepth 1 -maxdepth 1 -type d -printf '%f_fuzz\n'
)
[[ ${1:-} == thread ]] || check asan address,undefined archive_system_test "${programs[@]}"
# Races do not depend on the bytes, so a few cases of each property are enough here.
[[ ${1:-} == address ]] || RC_PARAMS=${RC_PARAMS:-seed=1 max_success=25} check tsan thread engine_test job_test pool_test schedule_test
