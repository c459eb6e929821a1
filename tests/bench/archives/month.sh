# shellcheck shell=bash
# Thirty nightly backups of the tree of month.py, after a first one.
# The tree has 10,000 files from /usr, an ext4 image of 160 MiB, and a generated SQLite database,
# log and CSV file. Each day, from a seed:
# - adds 10,000 lines to the log and 5,000 to the CSV file;
# - inserts 2,000 rows into the database, which has 500,000 and an index, and updates 20;
# - overwrites 10 places in the image;
# - inserts a line into 20 of the other files, adds 20 and deletes 10.
# Day 10 also renames a directory, and day 20 runs `chmod -R` on everything. At the end, nights 0,
# 10, 20 and 30 are restored and compared.

nights=30
checked_nights=(0 10 20 30)

# Adds a line with the command's user and system seconds to the file.
# Usage: count_cpu FILE COMMAND...
count_cpu() {
  local TIMEFORMAT='%3U %3S'
  { time "${@:2}" 2>&4; } 4>&2 2>>"$1"
}

prepare_month() {
  find_restic
  generate month tree 0
  restic_in restic init
}

bench_month() {
  local night
  await_rest tree
  for ((night = 0; night <= nights; ++night)); do
    ((night == 0)) || generate month tree "$night"
    count_cpu our.cpu ours archive tree -o archive --update --delete
    count_cpu restic.cpu synced restic_in restic backup tree
    echo "$(bytes_in archive) $(bytes_in restic)" >>bytes
    [[ " ${checked_nights[*]} " != *" $night "* ]] || cp -a tree "night-$night"
  done
  for night in "${checked_nights[@]}"; do
    ours extract archive -o out --snapshot "latest~$((nights - night))"
    require_same "night-$night" out
    rm -r out
  done
  echo "The tree starts with $(megabytes_in night-0) MB in $(files_in night-0) files." \
    "Nights ${checked_nights[*]} were restored exactly."
  printf '\n| Night | MB stored | restic | CPU seconds | restic |\n|---|--:|--:|--:|--:|\n'
  paste bytes our.cpu restic.cpu | awk '
    function verdict(ratio, target) { return sprintf("%.2f× (≤ %s%s)", ratio, target, ratio <= target ? "" : ", missed") }
    {
      printf "| %d | %.1f | %.1f | %.2f | %.2f |\n", NR - 1, ($1 - ours) / 1e6, ($2 - theirs) / 1e6, $3 + $4, $5 + $6
      ours = $1; theirs = $2; our_cpu += $3 + $4; their_cpu += $5 + $6
    }
    END {
      printf "| All | %.1f | %.1f | %.2f | %.2f |\n", ours / 1e6, theirs / 1e6, our_cpu, their_cpu
      printf "| Ratio | %s | | %s | |\n", verdict(ours / theirs, 1.25), verdict(our_cpu / their_cpu, 0.33)
    }'
}
