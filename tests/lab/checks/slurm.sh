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

  as_carol 'cat tree/deep/* >plain'
  submit encrypt -k key plain -o sealed --shared . --stats stats.json --force
  expect_json "$share/carol/stats.json" '[.workers[] | select(.tasks > 0)] | length == 8'
  as_carol 'counterchain decrypt -k key sealed | cmp - plain'
  lab run carol@node4 mv bin aside
  expect_exit 4 Submitted submit status
  grep 'node4 *down *it lacks the program' "$share/carol/slurm.log"
  nothing_is_left
  lab run coordinator sed -i 's/^#//' /etc/hosts
  on_nodes systemctl disable --now slurmd munge
  lab run coordinator systemctl disable --now slurmctld munge
  remove_carol
}
