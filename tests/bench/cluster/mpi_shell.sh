#!/usr/bin/env bash
# What mpirun takes in place of ssh, to reach a bare lab host.
# Usage: mpi_shell.sh HOST SHELL_WORD...
set -euo pipefail

# Open MPI tells hosts apart by their names, and bare hosts all have this machine's.
exec "$(dirname "$0")/../../lab/lab.sh" run "$1" unshare --uts sh -c "hostname $1 && ${*:2}"
