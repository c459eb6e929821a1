# shellcheck shell=bash
# For scripts that time shaped links, which stand still whenever a hypervisor takes the CPU away.

# Prints the CPU ticks that the hypervisor has taken, and all ticks.
cpu_ticks() { awk '$1 == "cpu" { print $9, $2 + $3 + $4 + $5 + $6 + $7 + $8 + $9 }' /proc/stat; }

# Runs a command again, up to TRIES times (default 5), while the hypervisor takes over 2% of the CPU.
undisturbed() {
  local try stolen_before all_before stolen all
  for ((try = 0; try < ${TRIES:-5}; ++try)); do
    read -r stolen_before all_before < <(cpu_ticks)
    "$@"
    read -r stolen all < <(cpu_ticks)
    ((50 * (stolen - stolen_before) > all - all_before)) || return 0
  done
  echo "warning: the hypervisor took $((100 * (stolen - stolen_before) / (all - all_before)))% of" \
    "the CPU, so the next times may be too long" >&2
}

# Has a sweep of five runs timed on the lab's eight workers, in a new folder FOLDER/sweep.*.
# Usage: sweep_in_lab FOLDER SWEEP_COMMAND...
sweep_in_lab() {
  XDG_CONFIG_HOME=$1 tests/lab/lab.sh run coordinator "${@:2}" --repeat 5 --workers 'node[1-8]' \
    --insecure -o "$(mktemp -d -p "$1" sweep.XXXXXX)" >/dev/null
}

sweep_undisturbed() { undisturbed sweep_in_lab "$@"; }
