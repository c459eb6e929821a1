# shellcheck shell=bash disable=SC2034,SC2154 # metadata.sh sets the variables, and uses `timer`.
# `--shared` on eight hosts and on one. Each, and the coordinator, has its own capped mount.

# For log_in.sh.
export LAB='' LAB_SCRIPT=$repository/tests/lab/lab.sh OUTER_MOUNTS=/proc/$$/ns/mnt

lab() { "$LAB_SCRIPT" "$@"; }

# Usage: write_wrapper FILE COMMAND...   The file runs that, followed by its own arguments.
write_wrapper() {
  printf '#!/bin/bash\nexec %s "$@"\n' "$(printf '%q ' "${@:2}")" >"$1"
  chmod +x "$1"
}

prepare_hosts() {
  export ON_WORKERS_MOUNT=$work/on-workers-mount
  make_tree "$files"
  make_tree "$fewer_files"
  write_wrapper "$ON_WORKERS_MOUNT" "$slow_mount" "$stored" "$share" "$delay" "$in_flight" \
    "$work/workers-counts"
}

raise_lab() {
  [[ -z $LAB ]] || return 0
  LAB=bench-$$
  lab up --bare
}

# Usage: timed_on_coordinator NAME COMMAND...
timed_on_coordinator() {
  time_once "$1" ${LAB:+lab run coordinator} \
    "$slow_mount" "$stored" "$share" "$delay" "$in_flight" "$(new_counts "$1")" "${@:2}"
}

timed_over_ssh() {
  : >"$work/workers-counts"
  timed_on_coordinator "$@"
  cp "$work/workers-counts" "$work/counts/$1, workers"
}

# Workers are started anew for their caches' sake.
timed_on_deployed() {
  lab serve "$work/deployed" --share "$share" --threads "$(nproc)"
  timed_on_coordinator "$@"
}

# Usage: jobs_over_ssh NAME TREE HOSTS
jobs_over_ssh() {
  local timer=timed_over_ssh
  our_jobs "$1" "$2" counterchain --shared "$share" --ssh "node[1-$3]" \
    --ssh-command "$repository/tests/bench/metadata/log_in.sh"
}

jobs_on_deployed() {
  local timer=timed_on_deployed state
  state=$(lab path)
  head -n "$3" "$state/cluster" >cluster
  our_jobs "$1" "$2" counterchain --shared "$share" --cluster "$work/cluster" \
    --node-key "$state/coordinator.key"
}

# Usage: compare_hosts JOBS WHERE
compare_hosts() {
  local job few many
  local -A calls
  "$1" fewer "tree-$fewer_files" 8
  for job in archive update extract; do calls[$job]=$(calls_of "fewer: $job"); done
  rm "$work"/counts/*
  take_turns 1 < <(printf '%s\n' "$1 '8 hosts' tree-$files 8" "$1 '1 host' tree-$files 1")
  heading
  job_rows "$(with_commas "$files") files on 8 $2, each with $in_flight calls in flight" \
    '8 hosts' '1 host' faster 6
  printf "\n| The coordinator's own calls | %s files | %s | For each added file |\n|---|--:|--:|--:|\n" \
    "$(with_commas "$fewer_files")" "$(with_commas "$files")"
  for job in archive update extract; do
    few=${calls[$job]} many=$(calls_of "8 hosts: $job")
    awk "BEGIN { printf \"| $job | $few | $many | %.3f |\n\", ($many - $few) / ($files - $fewer_files) }"
  done
  echo
  print_calls "$files"
}

prepare_loopback() { prepare_hosts; }

bench_loopback() { LAB='' compare_hosts jobs_over_ssh 'hosts on loopback'; }

prepare_lab() { prepare_hosts; }

bench_lab() {
  raise_lab
  compare_hosts jobs_over_ssh 'lab hosts'
}

prepare_deployed() {
  prepare_hosts
  mkdir deployed
  ln -s "$(command -v counterchain)" deployed
  write_wrapper deployed/counterchain-worker "$ON_WORKERS_MOUNT" "$(command -v counterchain-worker)"
}

bench_deployed() {
  raise_lab
  lab serve "$work/deployed"
  compare_hosts jobs_on_deployed 'deployed workers'
}
