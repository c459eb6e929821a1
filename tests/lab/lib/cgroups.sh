# shellcheck shell=bash disable=SC2154 # lab.sh sets the variables.
# Each host's processes live in cgroups of its own, which cap them and say which ones to stop.

# An enclosed lab has none: they would need root, and would outlive it.
unified='' hierarchies=()
if ! enclosed && unified_root=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET); then
  unified=$unified_root/counterchain.$lab
  # Empty unless the CPU controller is in a version 1 hierarchy.
  legacy_cpu=$(findmnt --noheadings --first-only --types cgroup --options cpu --output TARGET || true)
  hierarchies=("$unified" ${legacy_cpu:+"$legacy_cpu/counterchain.$lab"})
fi

require_cgroups() { [[ $unified ]] || fail "that needs a cgroup2 mount, and a lab that is not enclosed"; }

make_cgroups() {
  if enclosed; then return; fi
  require_cgroups
  mkdir -p "${hierarchies[@]/%//$1}"
}

join_cgroups() {
  local hierarchy
  for hierarchy in "${hierarchies[@]}"; do echo "$BASHPID" >"$hierarchy/$1/cgroup.procs"; done
}

# Usage: cap_cpu HOST CORES
cap_cpu() {
  local quota=max period=20000
  require_cgroups
  if [[ $2 != none ]]; then
    [[ $2 =~ ^[0-9]*\.?[0-9]+$ && $2 =~ [1-9] ]] || fail "'$2' is not a number of cores"
    # The kernel takes no quota under a millisecond, so a small share needs a longer period.
    read -r quota period < <(awk -v cores="$2" -v period=$period 'BEGIN {
      if (cores * period < 1000) period = 1000 / cores
      printf "%.0f %.0f\n", cores * period, period }')
  fi
  if [[ $legacy_cpu ]]; then
    echo "$period" >"${hierarchies[1]}/$1/cpu.cfs_period_us"
    echo "${quota/max/-1}" >"${hierarchies[1]}/$1/cpu.cfs_quota_us"
  else
    echo +cpu >"$unified/cgroup.subtree_control"
    echo "$quota $period" >"$unified/$1/cpu.max"
  fi
}

# From outside the host, so that it is prompt however little CPU the host has.
# Usage: signal_worker HOST SIGNAL
signal_worker() {
  local process found=false
  require_cgroups
  while read -r process; do
    if [[ $(readlink "/proc/$process/exe") == */counterchain-worker* ]]; then
      kill -s "$2" "$process"
      found=true
    fi
  done < <(find "$unified/$1" -name cgroup.procs -exec cat {} +)
  $found || fail "no worker runs on $1"
}

# Kills what runs on one host or, given `.`, on all of them.
empty_cgroup() {
  local group=$unified/$1 try
  echo 1 >"$group/cgroup.kill"
  for ((try = 0; try < 600; ++try)); do
    if grep -q 'populated 0' "$group/cgroup.events"; then return; fi
    sleep 0.05
  done
  fail "some processes in $group will not die"
}

remove_cgroups() {
  local hierarchy
  if [[ -d $unified ]]; then empty_cgroup .; fi
  for hierarchy in "${hierarchies[@]}"; do
    if [[ -d $hierarchy ]]; then find "$hierarchy" -depth -type d -delete; fi
  done
}
