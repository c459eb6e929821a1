#!/usr/bin/env bash
# Measures archives beside their peers, and prints Markdown tables with the targets.
# Usage: tests/bench/archives.sh [huge|tree|small|month|history|million]...
# It needs 12 GiB in TMPFS (default /dev/shm). Name a folder on a disk there to time that instead.
# `small` also uses DISK (default /var/tmp), and takes the number of its files from FILES (20000).
# BUILD_DIR names another build directory, and EARLIER_RELEASE the `counterchain` of 79817d4, which
# is otherwise built from git. restic is taken from the PATH if it is current, or from conda-forge.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/../.."
source scripts/packages.sh
install_packages age e2fsprogs jq python3 rclone rsync time

source tests/bench/archives/support.sh
source tests/bench/archives/peers.sh
source tests/bench/archives/huge.sh
source tests/bench/archives/tree.sh
source tests/bench/archives/small.sh
source tests/bench/archives/month.sh
source tests/bench/archives/history.sh
source tests/bench/archives/million.sh
source tests/bench/timing.sh

ours() { counterchain "$@" -q -k "$work/key" --threads 2; }
bytes_in() { find "$1" -type f -printf '%s\n' | awk '{ sum += $1 } END { printf "%.0f", sum }'; }
megabytes_in() { echo $((($(bytes_in "$1") + 500000) / 1000000)); }
files_in() { find "$1" -type f -printf . | wc -c; }

benchmarks=("$@")
((${#benchmarks[@]})) || benchmarks=(huge tree small month history million)
for benchmark in "${benchmarks[@]}"; do
  declare -F "bench_$benchmark" >/dev/null || fail "there is no benchmark '$benchmark'"
done

# All sources are made first, so that they come to rest during the other work.
for benchmark in "${benchmarks[@]}"; do
  mkdir "$work/$benchmark"
  cd "$work/$benchmark"
  "prepare_$benchmark"
done
for benchmark in "${benchmarks[@]}"; do
  cd "$work/$benchmark"
  "bench_$benchmark"
  echo
  cd "$work"
  rm -rf "$benchmark"
done
