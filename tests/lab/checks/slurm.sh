# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.

start_slurm() {
  install_on coordinator slurmctld slurm-client
  install_on "${nodes[*]}" slurmd slurm-client
  mkdir -p "$share/slurm"
  head -c 128 /dev/urandom >"$share/slurm/munge.key"
  echo CgroupPlugin=cgroup/v1 >"$share/slurm/cgroup.conf"
  echo 'Name=gpu File=/dev/null' >"$share/slurm/gres.conf"
  cat >"$share/slurm/slurm.conf" <<'END'
ClusterName=lab
SlurmctldHost=coordinator
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
TaskProlog=/etc/slurm/prolog
SrunProlog=/etc/slurm/prolog
SrunEpilog=/etc/slurm/prolog
MpiDefault=none
ReturnToService=2
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
GresTypes=gpu
NodeName=node[1-8] NodeAddr=10.77.0.[1-8] CPUs=2 Gres=gpu:1
PartitionName=all Nodes=ALL Default=YES
END
  printf '#!/bin/sh\necho print Welcome to the site\n' >"$share/slurm/prolog"
  chmod +x "$share/slurm/prolog"
  on_all_hosts sh -ec 'cp /share/slurm/*.conf /share/slurm/prolog /etc/slurm
    cat /share/slurm/munge.key >/etc/munge/munge.key
    systemctl restart munge'
  rm -r "$share/slurm"
  lab run coordinator systemctl restart slurmctld
  on_nodes systemctl restart slurmd
  wait_until as_carol 'sinfo --noheader --format "%D %t" | grep -x "8 idle"'
}

stop_slurm() {
  on_nodes systemctl disable --now slurmd munge
  lab run coordinator systemctl disable --now slurmctld munge
}

submit() {
  as_carol "timeout 120 sbatch --wait --nodes 8 --output slurm.log --open-mode append \
    ~/share/counterchain/cluster.sbatch $*"
}

# A step on one node inherits what was asked for the whole job, or meant for other steps.
start_in_odd_allocations() {
  local two='salloc --quiet --nodes 2 --exclusive' allocation
  for allocation in "$two --gpus 2" "$two --gpus 2 --ntasks-per-gpu 1" \
    "SRUN_CPUS_PER_TASK=1 $two" "SRUN_CPUS_PER_TASK=3 SLURM_LABELIO=1 SINFO_PARTITION=none $two"; do
    as_carol "$allocation counterchain status --slurm --json >status.json"
    expect_json "$share/carol/status.json" '[.workers[].cores] == [2, 2]'
  done
}

no_job_is_queued() { [[ -z $(as_carol squeue --noheader) ]]; }

# One thread of the slowest kernel takes some seconds over it.
# Usage: allocate_for NODE COUNTERCHAIN_COMMAND...
allocate_for() {
  as_carol "sbatch --nodelist $1 --output slurm.log --open-mode append \
    --wrap 'exec counterchain ${*:2} -k key --threads 1 --kernel scalar --stats stats.json'"
}

# These print something new whenever more work has been recorded.
recorded_packs() { find "$share/carol/long" -path '*/unfinished/*' -size +0 | sort; }
recorded_restore() { find "$share/carol/restored" -name .counterchain-progress.tmp -exec cksum {} +; }

# Usage: has_gone_on PROGRESS BEFORE
has_gone_on() {
  local now
  now=$("$1" 2>/dev/null) && [[ $now && $now != "$2" ]]
}

leases() { find "$share"/carol/{long,restored} -type f -size -2 -exec grep -l '^lease ' {} +; }

# The first allocation ends as at a time limit, the second as when a node dies, and the third lasts.
# Usage: outlast_allocations PROGRESS BYTES COUNTERCHAIN_COMMAND...
outlast_allocations() {
  local node=0 how before
  rm -f "$share"/carol/{stats.json,slurm.log}
  for how in '' '--batch --signal KILL'; do
    before=$("$1")
    allocate_for "node$((++node))" "${@:3}"
    wait_until has_gone_on "$1" "$before"
    as_carol "scancel --user carol $how"
    wait_until no_job_is_queued
    [[ ! -s $share/carol/stats.json ]] || fail "it has ended within one allocation"
    [[ $how || -z $(leases) ]] || fail "SIGTERM has left a lease"
    # Whatever has its name is whole.
    expect_exit 1 '^$' grep -v '^Only in ' <(diff -rq "$share"/carol/{data,restored})
  done
  # The next node waits for as long as the lease says, and 30 s would only make this slow.
  sed -i 's/ 30000 / 1000 /' "$(leases)"
  allocate_for node3 "${@:3}"
  wait_until no_job_is_queued
  cat "$share/carol/slurm.log"
  grep -q 'on node2 still writes' "$share/carol/slurm.log"
  expect_json "$share/carol/stats.json" "0 < .bytes and .bytes < $2"
}

resume_in_later_allocations() {
  local bytes=$((96 << 20))
  as_carol "mkdir -p data/deep long restored; head -c $((bytes / 2)) /dev/urandom >data/large
    head -c $((bytes / 2)) /dev/urandom | split -b 512K - data/deep/"
  outlast_allocations recorded_packs $bytes archive data -o long --pack-size 1MiB \
    --cipher 3des --mode cbc --allow-weak
  outlast_allocations recorded_restore $bytes extract long -o restored
  diff -r "$share"/carol/{data,restored}
  diff <(cd "$share/carol/data" && find . -mindepth 1 -printf '%p %y %m %U %T@\n' | sort) \
    <(cd "$share/carol/restored" && find . -mindepth 1 -printf '%p %y %m %U %T@\n' | sort)
}

# That part of `slurm` alone.
check_slurm_resume() {
  make_carol
  start_slurm
  resume_in_later_allocations
  stop_slurm
  remove_carol
}

check_slurm() {
  local allocation='SLURM_STDOUTMODE=none salloc --nodes 8 --exclusive --no-kill'
  make_carol
  start_slurm
  as_carol srun --nodes 1 true | grep -x 'Welcome to the site'
  # Only their NodeAddr leads to the nodes.
  lab run coordinator sed -i '/ node/s/^/#/' /etc/hosts
  start_in_odd_allocations
  use_the_cluster "$allocation" --slurm
  kill_the_coordinator "$allocation" --slurm
  resume_in_later_allocations

  as_carol 'cat tree/deep/* >plain'
  submit encrypt -k key plain -o sealed --shared . --stats stats.json --force
  expect_json "$share/carol/stats.json" '[.workers[] | select(.tasks > 0)] | length == 8'
  as_carol 'counterchain decrypt -k key sealed | cmp - plain'
  lab run carol@node4 mv bin aside
  expect_exit 4 Submitted submit status
  grep 'node4 *down *it lacks the program' "$share/carol/slurm.log"
  nothing_is_left
  lab run coordinator sed -i 's/^#//' /etc/hosts
  stop_slurm
  remove_carol
}
