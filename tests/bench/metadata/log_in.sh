#!/bin/bash
# Stands in for ssh. It runs the command on a slow mount of its own: on that lab host if LAB is set,
# and otherwise on this one. many_hosts.sh sets the variables.
if [[ " $* " == *" -G "* ]]; then
  if [[ $LAB ]]; then echo "hostname ${*: -1}"; else echo 'hostname 127.0.0.1'; fi
  exit
fi
host=${*: -2:1}
# It first leaves the coordinator's mount behind.
exec nsenter --mount="$OUTER_MOUNTS" ${LAB:+"$LAB_SCRIPT" run "$host"} "$ON_WORKERS_MOUNT" sh -c "${*: -1}"
