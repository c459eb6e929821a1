# shellcheck shell=bash disable=SC2154 # metadata.sh sets the variables.
# What slow_mount has counted, in a file for each contender.

# Empties a contender's file, and prints its path.
new_counts() {
  : >"$work/counts/$1"
  echo "$work/counts/$1"
}

calls_of() { awk '$1 != "at_once" { sum += $2 } END { print sum + 0 }' "$work/counts/$1"; }

# Usage: print_calls FILES
print_calls() {
  local counts name
  printf '| Run | Seconds | Most calls at once | Calls for each file | By kind |\n|---|--:|--:|--:|---|\n'
  for counts in "$work"/counts/*; do
    name=${counts##*/}
    sort "$counts" | awk -v name="$name" -v time="${best[${name%, workers}]}" -v files="$1" '
      $1 == "at_once" { if ($2 > most) most = $2; next }
      !($1 in count) { kinds[++known] = $1 }
      { count[$1] += $2; sum += $2 }
      END {
        for (i = 1; i <= known; ++i) list = list (i > 1 ? ", " : "") kinds[i] " " count[kinds[i]]
        printf "| %s | %#.3g | %d | %.2f | %s |\n", name, time / 1e6, most, sum / files, list
      }'
  done
}
