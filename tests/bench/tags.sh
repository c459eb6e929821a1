#!/usr/bin/env bash
# Shows how much less compute time the modes with a parallel tag take on eight simulated nodes.
# Usage: tests/bench/tags.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/bench/timing.sh

counterchain sweep -q --simulate --mode gcm,ocb --direction encrypt,decrypt --sizes 64MiB \
  --nodes 1,8 --repeat 15 -o out >/dev/null
printf '| Work | Less compute time on eight simulated nodes | Target |\n|---|--:|--:|\n'
jq -r '.results[] | select(.nodes == 8) | .compute_speedup.median as $gain |
  "| `\(.mode)`, \(.direction)ing 64 MiB | \($gain * 100 | round / 100)× | ≥ 7\(if $gain < 7 then ", missed" else "" end) |"' \
  out/results.json
