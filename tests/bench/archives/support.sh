# shellcheck shell=bash disable=SC2154 # The benchmark sets the variables.
# What the benchmarks of archives share.

generate() { python3 -B "$repository/tests/bench/archives/$1.py" "${@:2}"; }
with_commas() { sed -E ':again; s/([0-9])([0-9]{3})\b/\1,\2/; t again' <<<"$1"; }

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

# For times that are kept as `NAME: archive`, `NAME: update` and `NAME: extract`.
# Usage: job_rows WHAT OURS PEER (faster|time) [TARGET]
job_rows() {
  row "Archiving $1" "$2: archive" "$3: archive" "$4" "${5:-}"
  row 'Updating them, with nothing changed' "$2: update" "$3: update" "$4" "${5:-}"
  row 'Extracting them' "$2: extract" "$3: extract" "$4" "${5:-}"
}
