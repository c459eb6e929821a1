#!/usr/bin/env bash
# Times the same jobs on bare lab hosts and under --simulate, and prints Markdown tables of the
# errors. Fails if one is over 10%. Needs root and an otherwise idle machine; takes five minutes or more.
# Usage: tests/lab/validate_simulation.sh [BIN [SWEEP_FLAG...]]
# A time in the lab is the best of five or more, since a shared host only ever adds time.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/lab/lib/quiet.sh

bin=$(realpath "${1:-build/bin}")
flags=("${@:2}")
export LAB=${LAB:-simulation} LC_ALL=C
lab=tests/lab/lab.sh
work=$(mktemp -d)
export XDG_CONFIG_HOME=$work
trap 'rm -rf "$work"' EXIT
$lab up --bare --nodes 8
trap '$lab down; rm -rf "$work"' EXIT
$lab serve "$bin" --insecure

# Usage: runs DIR...   Prints each run's nodes, end-to-end time and compute time, the fastest first.
runs() {
  awk -F, 'FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
    { print $column["nodes"], $column["wall_seconds"], $column["compute_seconds"] }' \
    "${@/%//results.csv}" | sort -k1,1n -k2,2g
}

# This host's speed drifts by a fifth, so capped nodes are simulated at several speeds. This prints
# the time at the one at which the cipher is as fast as it was in the lab.
# Usage: simulated_seconds NODES COMPUTE_SECONDS
simulated_seconds() {
  runs "$work/model" | awk -v nodes="$1" -v wanted="$2" '$1 == nodes {
    if (seen++ && compute <= wanted && wanted <= $3)
      result = wall + ($2 - wall) * (wanted - compute) / ($3 - compute)
    wall = $2; compute = $3
  } END {
    if (seen > 1 && !result) print "error: the cipher ran too fast or slowly in the lab" >"/dev/stderr"
    print (seen == 1 ? wall : result + 0)
  }'
}

# Usage: compare LINK SIZE NODES CORES CIPHER MODE KERNEL
compare() {
  local link=$1 size=$2 cores=$4 node speeds=1 nodes wall compute
  local sweep=("$bin/counterchain" sweep -q --force --sizes "$size" --cipher "$5"
    --mode "$6" --kernel "$7" "${flags[@]}")
  $lab link coordinator "$link"
  for node in node{1..8}; do
    $lab link "$node" "$link"
    $lab cpu "$node" "$cores"
  done
  [[ $cores == none ]] ||
    speeds=$(awk -v cap="$cores" 'BEGIN { print 0.5 * cap "," 0.8 * cap "," cap "," 1.5 * cap }')
  "${sweep[@]}" --nodes "$3" --repeat 1 --simulate --link "$link" --node-speed "$speeds" \
    -o "$work/model" >/dev/null
  for nodes in ${3//,/ }; do
    rm -rf "$work"/sweep.*
    sweep_undisturbed "$work" "${sweep[@]}" --nodes "$nodes"
    read -r _ wall compute <<<"$(runs "$work"/sweep.*)"
    compute=$(awk "BEGIN { print $compute / ${cores/none/1} }")
    echo "$wall $(simulated_seconds "$nodes" "$compute")" |
      awk -v row="\`$5\` \`$6\` | $cores | $link | $size | $nodes" '{
        error = 100 * ($2 / $1 - 1)
        printf "| %s | %.3f | %.3f | %+.1f%% |\n", row, $1, $2, error
        exit error > 10 || error < -10
      }' || status=1
  done
}

table() {
  printf '\n%s\n\n' "$1"
  echo "| Scheme | Cap (cores) | Link | Size | Nodes | Measured (s) | Simulated (s) | Error |"
  echo "|---|--:|---|--:|--:|--:|--:|--:|"
}

status=0
table "The cases that the model was fitted to:"
compare 100mbit 8MB 1,2,4,8 none aes-256 ctr auto
compare 1gbit 32MB 1,2,4,8 none aes-256 ctr auto
# With a tenth of a core each, eight nodes fit in one core.
compare 100mbit 4MB 1,2,4,8 0.1 3des cc scalar
compare 1gbit 4MB 1,2,4,8 0.1 3des cc scalar
compare 20mbit 1MB 3,7 none speck cc auto
compare 200mbit 12MB 5,6 none aes-128 ctr auto
compare 300mbit 10MB 3,5 0.12 3des cc scalar
compare 600mbit 16MB 3,6 0.1 des ctr scalar

# Never fit the model or the piece rule to these. If that happens, move them up and choose others.
table "Cases chosen afterwards:"
compare 50mbit 2MB 1 none aes-192 cfb auto
compare 400mbit 6MB 1 0.25 serpent cbc scalar
compare 800mbit 12MB 2,7 0.15 2des ecb scalar
exit $status
