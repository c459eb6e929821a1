# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# Each fault strikes a job that crawls on capped CPUs, so it is sure to be under way.

cap_nodes() { for_each "${nodes[*]}" lab cpu HOST "$1"; }
kill_workers() { for_each "$*" lab signal HOST KILL; }

# A streamed job has sent the last node a segment, or a shared one has had a segment written.
job_is_under_way() {
  (($(lab traffic node8) - traffic_before > 1048576)) ||
    [[ $(find "$share" -maxdepth 1 -name '.*' -type f -printf '%b\n') =~ [1-9] ]]
}

start_job() {
  rm -f "$share/sealed" "$share/stats.json"
  cap_nodes 0.025
  traffic_before=$(lab traffic node8)
  as_alice counterchain encrypt -k file.key --cipher 3des --mode cbc --kernel scalar --allow-weak \
    "${cluster[@]}" /share/plain -o /share/sealed --stats /share/stats.json "$@" 2>"$state/job.log" &
  job=$!
  wait_until job_is_under_way
  [[ ! -e $share/sealed ]] || fail "the job ended before the fault"
}

# Usage: finish_job JQ_CONDITION_ON_STATS
finish_job() {
  cap_nodes none
  wait "$job" || fail "the job failed: $(<"$state/job.log")"
  expect_sealed_plaintext
  expect_json "$share/stats.json" "$1"
}

restore_workers() {
  on_nodes systemctl start counterchain-worker
  wait_until as_alice counterchain status "${cluster[@]}"
}

seven_killed() {
  start_job "$@"
  kill_workers "${nodes[@]:0:7}"
  finish_job '.retries >= 7'
  (($(grep -c 'lost node[1-7]' "$state/job.log") == 7))
}

one_stopped() {
  start_job "$@"
  lab signal node3 STOP
  finish_job '.retries > 0'
  lab signal node3 CONT
}

# One worker stays cut off until the job has ended, and for a while so is the coordinator.
links_cut() {
  start_job "$@"
  lab link node2 cut
  lab link coordinator cut
  cap_nodes none
  sleep 2
  [[ ! -e $share/sealed ]] || fail "the job ended with its link cut"
  lab link coordinator restored
  finish_job '.retries > 0'
  lab link node2 restored
}

# With all the others dead, only a worker that rejoins can finish the job.
one_restarted() {
  start_job "$@"
  kill_workers "${nodes[@]}"
  lab cpu node5 none
  wait_until lab run node5 systemctl is-failed counterchain-worker
  lab run node5 systemctl start counterchain-worker
  finish_job '.retries >= 8'
  grep 'node5:7700 has joined' "$state/job.log"
}

all_killed() {
  local status=0
  start_job "$@" --timeout 5
  kill_workers "${nodes[@]}"
  cap_nodes none
  wait "$job" || status=$?
  ((status == 4)) || fail "with no worker left, the job's exit status was $status"
  [[ ! $(find "$share" -maxdepth 1 -type f \( -name sealed -o -name '.*' \)) ]] ||
    fail "the failed job left a file"
}

# Usage: suffer "FAULT..." [FLAG...]
suffer() {
  local fault override=/run/systemd/system/counterchain-worker.service.d
  make_plaintext 40M
  # Killed workers must stay dead.
  on_nodes sh -ec "mkdir -p $override; printf '[Service]\nRestart=no\n' >$override/lab.conf
    systemctl daemon-reload"
  for fault in $1; do
    echo "== $fault ${*:2}"
    "$fault" "${@:2}"
    restore_workers
  done
  on_nodes sh -ec "rm -r $override; systemctl daemon-reload"
}

check_streamed_faults() { suffer "seven_killed one_stopped links_cut one_restarted"; }

# It warns if the coordinator has to do a pack, so nothing printed means that the workers did all.
try_archive() {
  local flags=(-k file.key "${cluster[@]}" --shared /share) printed
  printed=$(
    exec 2>&1
    as_alice counterchain archive /share/plain -o /share/archive "${flags[@]}"
    as_alice counterchain extract /share/archive -o /share/extracted "${flags[@]}"
  ) || true
  echo "$printed"
  [[ -z $printed ]]
  cmp "$share/plain" "$share/extracted/plain"
  rm -r "$share/archive" "$share/extracted"
}

check_shared_faults() {
  suffer "seven_killed one_stopped links_cut one_restarted all_killed" --shared /share
  try_archive
}

# Each worker mounts the coordinator's /share over its own, as bob: in the group, but not the owner.
check_sshfs() {
  install_on "${nodes[*]}" sshfs
  for_each "${nodes[*]}" lab run HOST sh -ec "umask 077; echo '$(<"$state/ssh_key")' >/root/key"
  on_nodes sshfs bob@coordinator:/share /share \
    -o allow_other,dir_cache=no,IdentityFile=/root/key,StrictHostKeyChecking=accept-new
  on_nodes systemctl restart counterchain-worker
  # shellcheck disable=SC2016 # The node expands this.
  lab run node1 sh -c 'grep " /share .* fuse.sshfs " "/proc/$(pidof counterchain-worker)/mountinfo"'

  suffer "seven_killed one_stopped" --shared /share
  as_alice counterchain decrypt -k file.key "${cluster[@]}" --shared /share /share/sealed \
    -o /share/opened --force
  cmp "$share/plain" "$share/opened"
  try_archive
  on_nodes sh -ec 'umount /share; systemctl restart counterchain-worker'
}
