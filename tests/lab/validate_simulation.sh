#!/usr/bin/env bash
# Times the same jobs on bare lab hosts and under --simulate, and prints a Markdown table of the
# errors. Fails if one is over 15%. Needs root and an otherwise idle machine; takes two minutes.
set -euo pipefail
cd "$(dirname "$0")/../.."

bin=$(realpath "${1:-build/bin}")
export LAB=${LAB:-simulation}
lab=tests/lab/lab.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
$lab up --bare --nodes 8
trap '$lab down; rm -rf "$work"' EXIT
$lab serve "$bin" --insecure

# Usage: medians DIR   Prints the nodes and the median of five end-to-end times.
medians() {
  awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
    { print $column["nodes"], $column["wall_seconds"] }' "$1/results.csv" |
    sort -k1,1n -k2,2g | awk 'NR % 5 == 3'
}

# Usage: compare TITLE LINK SIZE CORES SCHEME_FLAG...
compare() {
  local title=$1 link=$2 size=$3 cores=$4 node
  local sweep=("$bin/counterchain" sweep -q --force --nodes '1,2,4,8' --repeat 5 --sizes "$size" "${@:5}")
  $lab link coordinator "$link"
  for node in node{1..8}; do
    $lab link "$node" "$link"
    $lab cpu "$node" "$cores"
  done
  $lab run coordinator "${sweep[@]}" --workers 'node[1-8]' --insecure -o "$work/lab" >/dev/null
  "${sweep[@]}" --simulate --link "$link" --node-speed "${cores/none/1}" -o "$work/model" >/dev/null
  paste <(medians "$work/lab") <(medians "$work/model") | awk -v row="$title | $link | $size" '{
    error = 100 * ($4 / $2 - 1)
    printf "| %s | %d | %.3f | %.3f | %+.1f%% |\n", row, $1, $2, $4, error
    if (error > 15 || error < -15) missed = 1
  } END { exit missed || NR != 4 }' || status=1
}

status=0
echo "| Bound by | Link | Size | Nodes | Measured (s) | Simulated (s) | Error |"
echo "|---|---|--:|--:|--:|--:|--:|"
compare network 100mbit 8MB none --cipher aes-256 --mode ctr
compare network 1gbit 32MB none --cipher aes-256 --mode ctr
# With a tenth of a core each, eight nodes fit in one core.
compare computing 100mbit 4MB 0.1 --cipher 3des --mode cc --kernel scalar
compare computing 1gbit 4MB 0.1 --cipher 3des --mode cc --kernel scalar
exit $status
