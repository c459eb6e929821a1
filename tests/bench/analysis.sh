#!/usr/bin/env bash
# Times analyze and audit beside the first release, and checks that both give the same p-values.
# Usage: tests/bench/analysis.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
released=$(tests/released/build.sh 2902597)/bin/counterchain
source tests/bench/timing.sh

# Usage: analyze PROGRAM NAME
analyze() { "$1" analyze -q --threads 2 --json random >"$2.analyze"; }

audit() {
  "$1" audit -q --threads 2 -o out >/dev/null
  # The first release lacks the checks under one IV.
  sed -n '/"name": ".*-same-iv"/,/"p_value"/d; /"p_value"/p' out/audit.json >"$2.audit"
}

# A hundred sequences of a million bits.
head -c 12500000 /dev/urandom >random
for _ in $(seq "${ROUNDS:-5}"); do
  for command in analyze audit; do
    time_once $command $command counterchain ours
    time_once "$command, first release" $command "$released" theirs
    cmp ours.$command theirs.$command
  done
done
heading
row 'Analysing 100 million bits, two threads' analyze 'analyze, first release' faster 1.6
row 'Auditing the default scheme, two threads' audit 'audit, first release' faster 1.5
