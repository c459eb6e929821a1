# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.

start_slurm() {
  install_on coordinator slurmctld slurm-client
  install_on "${nodes[*]}" slurmd slurm-client
  mkdir -p "$share/slurm"
  head -c 128 /dev/urandom >"$share/slurm/munge.key"
  echo CgroupPlugin=cgroup/v1 >"$share/slurm/cgroup.conf"
  cat >"$share/slurm/slurm.conf" <<'END'
ClusterName=lab
SlurmctldHost=coordinator
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=node[1-8] CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
  on_all_hosts sh -ec 'cp /share/slurm/*.conf /etc/slurm
    cat /share/slurm/munge.key >/etc/munge/munge.key
    systemctl restart munge'
  on_nodes useradd --create-home --uid "$(as_alice id -u)" --groups counterchain-share alice
  lab run coordinator systemctl restart slurmctld
  on_nodes systemctl restart slurmd
  wait_until as_alice sh -c 'sinfo --noheader --format "%D %t" | grep -x "8 idle"'
}

submit() {
  as_alice timeout 120 sbatch --wait --nodes 8 --chdir /share --output slurm.log --open-mode append \
    /share/cluster.sbatch "$@"
}

check_slurm() {
  start_slurm
  # The deployed workers must play no part.
  on_nodes systemctl stop counterchain-worker
  cp scripts/cluster.sbatch "$share"
  make_plaintext 64M
  as_alice cp file.key /share/file.key
  trap 'cat "$share/slurm.log"' EXIT

  submit encrypt -k file.key plain -o sealed --stats stats.json
  expect_sealed_plaintext
  expect_json "$share/stats.json" '[.workers[] | select(.tasks > 0)] | length == 8'
  submit decrypt -k file.key sealed -o opened --force --shared /share
  cmp "$share/plain" "$share/opened"
  expect_exit 1 'Submitted' submit decrypt -k file.key plain -o nothing
  grep '^error: ' "$share/slurm.log"
  on_nodes sh -c '! pidof counterchain-worker && ! grep -rs counterchain-node /tmp'
  on_nodes systemctl start counterchain-worker
}
