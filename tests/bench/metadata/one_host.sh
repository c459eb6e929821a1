# shellcheck shell=bash disable=SC2154 # metadata.sh sets the variables.
# Default settings on one host, with no cap on the calls in flight.

timed_on_one_host() {
  time_once "$1" "$slow_mount" "$stored" "$share" "$delay" 0 "$(new_counts "$1")" "${@:2}"
}

prepare_ours() { make_tree "$files"; }

bench_ours() {
  take_turns 1 <<<"our_jobs ours tree-$files counterchain"
  print_calls "$files"
}

prepare_plain() { make_tree "$files"; }

bench_plain() {
  take_turns 1 < <(printf '%s\n' "our_jobs ours tree-$files counterchain" "plain_jobs tree-$files")
  heading
  plain_rows "$(with_commas "$files") files" 1.5
  echo
  print_calls "$files"
}

prepare_flat() {
  local tree=$stored/flat-$fewer_files
  [[ ! -d $tree ]] || return 0
  generate make_tree nested "$fewer_files" "$median_size"
  mkdir flat
  find nested -type f -exec mv -t flat {} +
  mv flat "$tree"
}

bench_flat() {
  local tree=flat-$fewer_files
  take_turns 1 < <(printf '%s\n' "our_jobs ours $tree counterchain" "plain_jobs $tree")
  heading
  plain_rows "$(with_commas "$fewer_files") files in one directory"
  echo
  print_calls "$fewer_files"
}

prepare_restic() {
  find_restic
  make_tree "$restic_files"
}

bench_restic() {
  local tree=tree-$restic_files
  take_turns 1 < <(printf '%s\n' "our_jobs ours $tree counterchain" "restic_jobs $tree")
  heading
  job_rows "$(with_commas "$restic_files") files" ours restic faster 5
  echo
  print_calls "$restic_files"
}
