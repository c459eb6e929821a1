#!/usr/bin/env bash
# Fuzzes the named targets side by side, under ASan and UBSan.
# Usage: scripts/fuzz.sh [SECONDS [container|index|pack|task|text ...]]    The default is 600 s of all five.
# An input that breaks a target lands in its folder of tests/fuzz/corpus, and is a test from then on.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

seconds=${1:-600}
names=("${@:2}")
((${#names[@]})) || names=(container index pack task text)

install_packages clang-22 libclang-rt-22-dev
export BUILD_DIR=build-fuzz
CXX=clang++-22 TARGETS=${names[*]/%/_fuzz} scripts/build.sh \
  -DCOUNTERCHAIN_FUZZ=ON -DCOUNTERCHAIN_SANITIZE=address,undefined,fuzzer-no-link

runs=()
for name in "${names[@]}"; do
  mkdir -p "$BUILD_DIR/corpus/$name"
  "$BUILD_DIR/tests/bin/${name}_fuzz" -max_total_time="$seconds" -timeout=10 -max_len=8192 \
    -artifact_prefix="tests/fuzz/corpus/$name/" "$BUILD_DIR/corpus/$name" "tests/fuzz/corpus/$name" \
    2>"$BUILD_DIR/$name.log" &
  runs+=($!)
done
status=0
for i in "${!names[@]}"; do
  wait "${runs[i]}" || status=1
  echo "$BUILD_DIR/${names[i]}.log: $(tail -n 1 "$BUILD_DIR/${names[i]}.log")"
done
exit "$status"
