#!/usr/bin/env bash
# Starts a worker on each node of a Slurm allocation, and runs one counterchain command on them:
#
#   sbatch --nodes 8 scripts/cluster.sbatch encrypt -k my.key big.tar -o big.tar.cc
#
# Both programs must be on every node's PATH. The network keys last for this job only, and each
# secret one stays on the node that made it.
#
#SBATCH --job-name=counterchain
#SBATCH --exclusive
#SBATCH --no-kill
set -euo pipefail

# Runs on each node until stdin closes, and prints its line of the cluster file once it listens.
# Usage: run_worker COORDINATOR_PUBLIC_KEY [FLAG...]
# shellcheck disable=SC2317 # srun calls it.
run_worker() {
  # Slurm passes on the HOSTNAME of the node that runs this script.
  host=$(uname -n)
  keys=$(mktemp -d)
  trap 'rm -rf "$keys"' EXIT
  counterchain keygen -q --node -o "$keys/key"
  echo "$1" >"$keys/allow"
  counterchain-worker --listen 0.0.0.0:0 --node-key "$keys/key" --allow "$keys/allow" "${@:2}" 2> >(
    while read -r line; do
      if [[ $line == *'listening on '* ]]; then
        echo "$host:${line##*:} $(<"$keys/key.pub")"
        rm "$keys/key"
      else
        echo "$host: $line" >&2
      fi
    done
  ) &
  cat >/dev/null
  kill $!
}

if (($# == 0)) || [[ -z ${SLURM_JOB_NUM_NODES:-} ]]; then
  echo "usage: sbatch --nodes N cluster.sbatch COUNTERCHAIN_COMMAND [ARGUMENT...]" >&2
  exit 2
fi

worker_flags=()
previous=
for argument in "$@"; do
  if [[ $previous == --shared || $argument == --shared=* ]]; then
    worker_flags=(--share "${argument#--shared=}")
  fi
  previous=$argument
done

keys=$(mktemp -d)
trap 'rm -rf "$keys"' EXIT
counterchain keygen -q --node -o "$keys/key"

coproc workers {
  srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --whole --cpu-bind=none \
    --no-kill --kill-on-bad-exit=0 --wait=0 --export=ALL \
    bash -ec "$(declare -f run_worker); run_worker \"\$@\"" worker \
    "$(<"$keys/key.pub")" "${worker_flags[@]}"
}
from_workers=${workers[0]} to_workers=${workers[1]}
for ((ready = 0; ready < SLURM_JOB_NUM_NODES; ++ready)); do
  if ! read -r -t 60 -u "$from_workers" line; then
    echo "error: only $ready of $SLURM_JOB_NUM_NODES workers started" >&2
    exit 4
  fi
  echo "$line" >>"$keys/cluster"
done
sort --version-sort -o "$keys/cluster" "$keys/cluster"

status=0
counterchain "$@" --cluster "$keys/cluster" --node-key "$keys/key" || status=$?
exec {to_workers}>&-
# A node that hangs must not keep the allocation: Slurm ends what is left.
timeout 10 tail --pid=$! --sleep-interval=0.1 -f /dev/null || true
exit "$status"
