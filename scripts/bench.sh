#!/usr/bin/env bash
# Builds and runs the benchmarks of one host, and prints their tables. Run nothing else meanwhile.
set -euo pipefail
cd "$(dirname "$0")/.."

build=$(realpath -m "${BUILD_DIR:-build}")
scripts/build.sh --benchmarks --python >&2
tests/bench/peers.sh "$build"
"$build/tests/bin/kernel_bench" --benchmark_repetitions=25
echo
tests/bench/files.sh
echo
tests/bench/archives.sh
echo
if ((EUID == 0)); then tests/bench/metadata.sh; else echo 'Slow metadata is left out, since it needs root.'; fi
echo
tests/bench/tags.sh
echo
tests/bench/analysis.sh
echo
# Chance alone makes it miss now and then, which it prints.
"$build/tests/bin/false_alarms" || true
echo
PYTHONPATH=$build/python "$build/venv/bin/python" -B tests/bench/library.py "$build"
