#!/usr/bin/env bash
# Measures a cluster of bare lab hosts, and prints Markdown rows beside the targets. Needs root.
# Usage: tests/bench/cluster.sh [BENCHMARK]...
#   Whole commands:                link scaling shared archive slow_node many_workers
#   Raw messages, against a link:  raw_messages chains
#   The same, against a baseline:  openssl mpi
# Times are the best of ROUNDS (default 3), with the contenders interleaved. A round of raw messages
# is the median of five, over warm connections. At 100mbit, the default of `chains`, `openssl` and
# `mpi` is one round. BUILD_DIR names another build directory.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/../.."
source scripts/packages.sh
source tests/lab/lib/quiet.sh

export LAB=bench-$$ LC_ALL=C
bin=$(realpath "${BUILD_DIR:-build}/bin")
rounds=${ROUNDS:-3}

lab() { tests/lab/lab.sh "$@"; }
calculate() { awk "BEGIN { printf \"$1\", $2 }"; }
least() { calculate %f "$1 < $2 ? $1 : $2"; }

# Usage: row WHAT MEASURED TARGET CONDITION
row() { echo "| $1 | $2 | $3 | $(calculate %s "($4) ? \"met\" : \"missed\"") |"; }

# Usage: await_listener HOST PORT
await_listener() { until [[ $(lab run "$1" ss -Hltn sport = "$2") ]]; do sleep 0.05; done; }

source tests/bench/cluster/sealed.sh
source tests/bench/cluster/sweeps.sh
source tests/bench/cluster/raw.sh
source tests/bench/cluster/openssl.sh
source tests/bench/cluster/mpi.sh

benchmarks=("$@")
((${#benchmarks[@]})) ||
  benchmarks=(link raw_messages chains openssl mpi scaling shared archive slow_node many_workers)
install_packages jq time
state=$(lab path)
share=$state/share
trap 'lab down' EXIT
echo "| Benchmark | Measured | Target | Verdict |"
echo "|---|---|---|---|"
for benchmark in "${benchmarks[@]}"; do "bench_$benchmark"; done
