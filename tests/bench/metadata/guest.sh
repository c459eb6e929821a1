#!/bin/bash
# The first process of nfs.sh's guest: times the jobs on one NFS client, and powers off.
# shellcheck source-path=SCRIPTDIR disable=SC2154 # /host/settings sets the variables.
set -euo pipefail
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp LC_ALL=C RESTIC_PASSWORD=benchmark
trap 'sync /host; echo o >/proc/sysrq-trigger; sleep 10' EXIT
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mount -t tmpfs run /run
ln -s /proc/self/fd /dev/fd
mkdir -p /usr/local
cp -r /host/{bin,lib} /usr/local
cp /host/sixteen.sh /usr/local/bin
ldconfig

# shellcheck source=/dev/null
source /host/settings
# shellcheck source=../../lab/file_server/hosts.sh
source /host/hosts.sh
# shellcheck source=../table.sh
source /host/table.sh
# shellcheck source=../archives/support.sh
source /host/support.sh
# shellcheck source=jobs.sh
source /host/jobs.sh

stored=/export share=/mnt work=/tmp sixteen=sixteen.sh
cd $work
start_server
# As many threads as a real server has. The tests' four would be a cap of their own.
rpc.nfsd 64
start_clients
modprobe sch_netem
tc qdisc add dev port-a root netem delay "${delay}us" limit 100000
mkdir $stored/tree
tar -x -f /host/tree.tar -C $stored/tree
counterchain keygen -q -o key

timed() {
  mount_on a
  time_once "$1" on a "${@:2}"
  echo "$1: $((best[$1] / 1000)) ms" >&2
}

# The peers go first, while the tree comes to rest.
for _ in $(seq "${ROUNDS:-1}"); do
  plain_jobs tree
  restic_jobs tree
  our_jobs earlier tree earlier
  our_jobs ours tree counterchain
done
what="$(with_commas "$files") files on $protocol, with an emulated CPU"
{
  heading
  plain_rows "$what"
  job_rows "$what" ours restic faster
  job_rows "$what" ours earlier faster
} >/host/results
