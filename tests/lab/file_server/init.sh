#!/bin/bash
# The guest's first process: starts the server and the clients, runs the checks, and powers off.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp
trap 'sync /host; echo o >/proc/sysrq-trigger; sleep 10' EXIT
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mount -t tmpfs run /run
ln -s /proc/self/fd /dev/fd
chmod 1777 /tmp
mkdir -p /usr/local
cp -r /host/bin /usr/local

# shellcheck source=../checks/support.sh
source /host/support.sh
# shellcheck source=hosts.sh
source /host/hosts.sh
# shellcheck source=checks.sh
source /host/checks.sh

start_server
start_clients
counterchain keygen -q -o /tmp/key
echo "The file server is up after $SECONDS s"

passed=0 failed=0
read -ra wanted </host/wanted
for each in "${wanted[@]}"; do
  protocol=${each%:*} started=$SECONDS
  mount_everywhere
  here=$((passed + failed))-${each/:/-}
  mkdir "/export/$here"
  # In the background, because bash ignores `set -e` in anything whose status is being tested.
  (
    trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR
    set -E
    dir=/mnt/$here stored=/export/$here
    cd "$(mktemp -d)"
    "check_${each#*:}"
  ) </dev/null &>/tmp/check.log &
  if wait $!; then
    echo "ok      $each ($((SECONDS - started)) s)"
    ((++passed))
  else
    tail -n 40 /tmp/check.log
    echo "FAILED  $each"
    ((++failed))
  fi
done
echo "storage: $passed passed, $failed failed"
((failed != 0)) || touch /host/passed
