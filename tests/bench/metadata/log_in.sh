#!/bin/bash
# Stands in for ssh. It runs the command on a slow mount of its own: on that lab host if LAB is set,
# and otherwise on this one. many_hosts.sh sets the variables.
host=${*: -2:1}
if [[ " $* " == *" -G "* ]]; then
  [[ $LAB ]] || host=127.0.0.1
  echo "hostname $host"
  exit
fi
# It first leaves the coordinator's mount behind.
exec nsenter --mount="$OUTER_MOUNTS" ${LAB:+"$LAB_SCRIPT" run "$host"} "$ON_WORKERS_MOUNT" sh -c "${*: -1}"
