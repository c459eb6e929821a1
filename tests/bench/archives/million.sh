# shellcheck shell=bash disable=SC2154 # archives.sh sets the variables.
# Every command's peak memory with a million small files.

# Usage: peak TITLE ARGUMENT...
peak() {
  command time -f '%e %M' -o usage counterchain "${@:2}" -q -k "$work/key" >/dev/null
  awk -v title="$1" '{
    printf "| %s | %.1f | %.0f | < 512%s |\n", title, $1, $2 / 1024, $2 < 512 * 1024 ? "" : ", missed"
  }' usage
}

peak_of_update() { peak "$1" archive many -o archive --update --delete --threads 2; }
lengthen() { find many -type f -name "$1" -exec truncate --size +1 {} +; }

# Its tree would take the others' room.
prepare_million() { :; }

bench_million() {
  generate make_tree few 100000 100
  generate make_tree many 1000000 100
  take_turns 3 <<<"time_once '100,000 files' ours archive few -o out"
  rm -r few out

  printf '| With a million files | Seconds | Peak MiB | Target |\n|---|--:|--:|--:|\n'
  time_once million peak 'Archiving' archive many -o archive --threads 2
  lengthen '*'
  peak_of_update 'Updating, with all changed'
  # This leaves half of each pack to the earlier snapshot alone, so that prune must rewrite them.
  lengthen '*[02468].dat'
  peak_of_update 'Updating, with half changed'
  peak 'Extracting' extract archive -o out --threads 2
  rm -r out
  peak 'Listing' list archive
  peak 'Comparing two snapshots' diff archive latest~2 latest
  peak 'Comparing one with the directory' diff archive latest many
  await_rest many
  ours archive many -o archive --update --delete
  peak_of_update 'Updating, with none changed'
  for directory in many/*; do mv "$directory" "$directory-renamed"; done
  peak_of_update 'Updating, with all renamed'
  peak 'Verifying 6 snapshots' verify archive --threads 2
  peak 'Pruning to 4, with rewriting' prune archive --keep-last 4 --stats pruned.json --threads 2
  jq -e '.bytes_stored > 0' pruned.json >/dev/null || fail 'prune rewrote nothing'
  counterchain keygen -q -o new.key
  peak 'Rekeying for a new reader' rekey archive --new-key new.key --threads 2
  echo
  heading
  row 'Archiving a million small files' million '100,000 files' time 12
}
