# shellcheck shell=bash
# Times commands, and prints them beside their peers.

declare -A best

# Noise on a shared host only ever adds to a time.
# Usage: keep_best NAME MICROSECONDS
keep_best() { ((${best[$1]:-$2} < $2)) || best[$1]=$2; }

time_once() {
  rm -rf out
  local start=${EPOCHREALTIME/./}
  "${@:2}"
  keep_best "$1" $((${EPOCHREALTIME/./} - start))
}

# Runs the lines of stdin in a new order each round. In a fixed one, what a virtual machine does
# with freed memory can slow the same contender every time.
# Usage: take_turns ROUNDS
take_turns() {
  local contenders contender
  contenders=$(cat)
  for _ in $(seq "${ROUNDS:-$1}"); do
    while read -r contender <&3; do eval "$contender" 3<&-; done 3< <(shuf <<<"$contenders")
  done
}

heading() { printf '| Work | Seconds | Peer | Seconds | Ratio | Target |\n|---|--:|---|--:|--:|--:|\n'; }

# The peer's name is shown up to any colon. The target may be empty.
# Usage: row TITLE OURS PEER (faster|time) TARGET
row() {
  awk -v title="$1" -v ours="${best[$2]}" -v name="${3%%: *}" -v peer="${best[$3]}" -v kind="$4" -v target="$5" 'BEGIN {
    faster = kind == "faster"
    ratio = faster ? peer / ours : ours / peer
    verdict = (faster ? "≥ " : "≤ ") target ((faster ? ratio >= target : ratio <= target) ? "" : ", missed")
    printf "| %s | %#.3g | `%s` | %#.3g | %.2f× %s | %s |\n", title, ours / 1e6, name, peer / 1e6, ratio,
      faster ? "as fast" : "the time", target == "" ? "None" : verdict
  }'
}
