#!/usr/bin/env bash
# Times analyze and audit.
# Usage: tests/bench/analysis.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/bench/timing.sh

quietly() { counterchain "$@" -q --threads 2 >/dev/null; }

# A hundred sequences of a million bits.
head -c 12500000 /dev/urandom >random
for _ in $(seq "${ROUNDS:-5}"); do
  time_once analyze quietly analyze --json random
  time_once audit quietly audit -o out
done
awk -v analyze="${best[analyze]}" -v audit="${best[audit]}" 'BEGIN {
  print "| Work | Seconds |\n|---|--:|"
  printf "| Analysing 100 million bits, two threads | %#.3g |\n", analyze / 1e6
  printf "| Auditing the default scheme, two threads | %#.3g |\n", audit / 1e6
}'
