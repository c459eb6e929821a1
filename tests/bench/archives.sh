#!/usr/bin/env bash
# Measures archives beside their peers, and prints Markdown tables with the targets.
# Usage: tests/bench/archives.sh [huge|tree|month|history|million]...
# It needs 12 GiB in TMPFS (default /dev/shm). Name a folder on a disk there to time that instead.
# BUILD_DIR names another build directory, and EARLIER_RELEASE the `counterchain` of 79817d4, which
# is otherwise built from git. restic is taken from the PATH if it is current, or from conda-forge.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/../.."
source scripts/packages.sh
install_packages age e2fsprogs jq python3 rclone rsync time

repository=$PWD
peers=$(realpath "${BUILD_DIR:-build}")/peers
[[ -z ${EARLIER_RELEASE:-} ]] || EARLIER_RELEASE=$(realpath "$EARLIER_RELEASE")
source tests/bench/archives/peers.sh
source tests/bench/archives/huge.sh
source tests/bench/archives/tree.sh
source tests/bench/archives/month.sh
source tests/bench/archives/history.sh
source tests/bench/archives/million.sh
source tests/bench/timing.sh

ours() { counterchain "$@" -q -k "$work/key" --threads 2; }
generate() { python3 -B "$repository/tests/bench/archives/$1.py" "${@:2}"; }
bytes_in() { find "$1" -type f -printf '%s\n' | awk '{ sum += $1 } END { printf "%.0f", sum }'; }
megabytes_in() { echo $((($(bytes_in "$1") + 500000) / 1000000)); }
files_in() { find "$1" -type f -printf . | wc -c; }

fail() {
  echo "error: $*" >&2
  exit 1
}

require_same() {
  local differences
  differences=$(rsync -anciHAX --delete "$1/" "$2/")
  [[ -z $differences ]] || fail "$2 is no copy of $1: $differences"
}

# A file that is read within a minute of its last change is read again by the next run.
await_rest() {
  sleep "$(find "$@" -printf '%C@\n' | awk -v now="$EPOCHREALTIME" '
    $1 + 61 - now > left { left = $1 + 61 - now } END { printf "%f", left }')"
}

benchmarks=("$@")
((${#benchmarks[@]})) || benchmarks=(huge tree month history million)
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
