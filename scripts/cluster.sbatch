#!/usr/bin/env bash
# Runs one counterchain command, which must be on the PATH, with a worker on each node of the job:
#
#   sbatch --nodes 8 cluster.sbatch encrypt -k my.key big.tar -o big.tar.cch
#
#SBATCH --job-name=counterchain
#SBATCH --exclusive
#SBATCH --no-kill

if (($# == 0)) || [[ -z ${SLURM_JOB_NUM_NODES:-} ]]; then
  echo "usage: sbatch --nodes N cluster.sbatch COUNTERCHAIN_COMMAND [ARGUMENT...]" >&2
  exit 2
fi
exec counterchain "$@" --slurm
