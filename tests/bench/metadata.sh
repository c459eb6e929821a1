#!/usr/bin/env bash
# Measures archives where each metadata call takes 2 ms, and prints Markdown tables with the targets
# and the calls made. Needs root.
# Usage: tests/bench/metadata.sh [BENCHMARK]...    The default is `plain flat restic`.
#   One host:                plain (beside 16 of tar, du and cp), flat (the same in one directory),
#                            restic, ours (alone)
#   Eight hosts against one: lab (started by --ssh), deployed, loopback (as `lab`, but without one)
#   Real NFS, under QEMU:    nfs
# FILES (default 20000) is the size of the tree; under 1600, some of the 16 peers get no folder. `flat`
# takes a tenth, `restic` RESTIC_FILES (as FILES), and `nfs` NFS_FILES (640). IN_FLIGHT (4) caps each
# of many hosts, and PROTOCOL is nfs4 or nfs3. Times are the best of ROUNDS (1).
# A new tree must rest for a minute. TREES names a folder on tmpfs that keeps them for the next run.
# BUILD_DIR and EARLIER_RELEASE are as in archives.sh.
#
# The model of slow storage, which slow_mount implements:
# - It delays looking up a name, opening, listing, creating, linking, renaming, removing, statfs,
#   and getting or setting attributes, extended ones too.
# - It does not delay reading, writing, syncing, closing, or the kernel's own check of
#   security.capability.
# - It caches a file's attributes for 3 s, and names and a directory's attributes for 30 s, which
#   are NFS's shortest defaults. A missing name is not cached, and a listing brings no attributes.
# - It serves any number of calls at once, unless it is capped. As on NFS, Linux allows a host one
#   change at a time in a directory, and one rename at a time between directories.
# Each command gets a new mount. The tree has 100 files to a folder, and each restored tree is
# compared with its source. `lab` starts workers through a stand-in for ssh, while `deployed` has
# workers that are already running.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/../.."
source scripts/packages.sh
source tests/bench/archives/support.sh
((EUID == 0)) || fail 'the slow mount needs root'
install_packages python3 rsync

slow_mount=$(realpath -e "${BUILD_DIR:-build}/tests/bin/slow_mount")
sixteen=$PWD/tests/bench/metadata/sixteen.sh
[[ -z ${TREES:-} ]] || TREES=$(realpath -m "$TREES")
delay=2000 median_size=4096 in_flight=${IN_FLIGHT:-4} files=${FILES:-20000}
fewer_files=$((files / 10)) restic_files=${RESTIC_FILES:-$files} nfs_files=${NFS_FILES:-640}
source tests/lab/file_server/image.sh
source tests/bench/archives/peers.sh
source tests/bench/metadata/calls.sh
source tests/bench/metadata/jobs.sh
source tests/bench/metadata/one_host.sh
source tests/bench/metadata/many_hosts.sh
source tests/bench/metadata/nfs.sh
source tests/bench/timing.sh

stored=${TREES:-$work/stored} share=$work/share
mkdir -p "$stored" "$share" counts
trap '[[ -z $LAB ]] || lab down; rm -rf "$stored/run" "$work" "$disk"' EXIT

timed() { "${timer:-timed_on_one_host}" "$@"; }

make_tree() {
  [[ ! -d $stored/tree-$1 ]] || return 0
  generate make_tree unfinished "$1" "$median_size"
  mv unfinished "$stored/tree-$1"
}

benchmarks=("$@")
((${#benchmarks[@]})) || benchmarks=(plain flat restic)
for benchmark in "${benchmarks[@]}"; do
  declare -F "bench_$benchmark" >/dev/null || fail "there is no benchmark '$benchmark'"
done
for benchmark in "${benchmarks[@]}"; do "prepare_$benchmark"; done
for benchmark in "${benchmarks[@]}"; do
  "bench_$benchmark"
  echo
  best=()
  rm -f counts/*
done
