# shellcheck shell=bash
# Sourced by the benchmarks of whole commands. It leaves them in a new folder on tmpfs, with a key.

PATH=$(realpath "${BUILD_DIR:-build}")/bin:$PATH
export LC_ALL=C

work=$(mktemp -d -p "${TMPFS:-/dev/shm}")
disk=$(mktemp -d -p "${DISK:-/var/tmp}")
trap 'rm -rf "$work" "$disk"' EXIT
cd "$work" || exit
export XDG_CONFIG_HOME=$work
counterchain keygen -q -o key
declare -A best

# Keeps each name's best time: noise on a shared host only ever adds to it.
time_once() {
  rm -rf out
  local start=${EPOCHREALTIME/./}
  "${@:2}"
  local took=$((${EPOCHREALTIME/./} - start))
  ((${best[$1]:-took} < took)) || best[$1]=$took
}

heading() { printf '| Work | Seconds | Peer | Seconds | Ratio | Target |\n|---|--:|---|--:|--:|--:|\n'; }

# Usage: row TITLE OURS PEER (faster|time) TARGET
row() {
  awk -v title="$1" -v ours="${best[$2]}" -v name="$3" -v peer="${best[$3]}" -v kind="$4" -v target="$5" 'BEGIN {
    faster = kind == "faster"
    ratio = faster ? peer / ours : ours / peer
    printf "| %s | %.3f | `%s` | %.3f | %.2f× %s | %s %s%s |\n", title, ours / 1e6, name, peer / 1e6, ratio,
      faster ? "as fast" : "the time", faster ? "≥" : "≤", target, (faster ? ratio >= target : ratio <= target) ? "" : ", missed"
  }'
}
