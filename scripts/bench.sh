#!/usr/bin/env bash
# Builds and runs the benchmarks of one host, and prints their tables. Run nothing else meanwhile.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh --benchmarks >&2
"${BUILD_DIR:-build}/tests/bin/kernel_bench" --benchmark_repetitions=25
echo
tests/bench/files.sh
