#!/usr/bin/env bash
# Stands in for ssh. Every host is this one, and behaves as its name says. The lab has the real one.
host=${*: -2:1}
if [[ " $* " == *" -G "* ]]; then
  echo "hostname 127.0.0.1"
  [[ ${*: -1} != tmux ]] || printf '%s\n' 'remotecommand tmux new' 'stdinnull yes'
  exit
fi
printf '%s\n' "${@:1:$#-1}" >"$host.arguments"
echo $$ >"$host.ssh"

give_up() {
  printf '%s\r\n' "$1" >&2
  exit 255
}

case $host in
  down) give_up "ssh: connect to host down port 22: No route to host" ;;
  password) give_up "me@password: Permission denied (publickey,password)." ;;
  stuck) sleep 300 ;;
  late) until [[ -e go ]]; do sleep 0.05; done ;;
  chatty) seq 100000 && echo counterchain-worker-ready to serve you && printf 'No line end' && read -r -n 5 && trap 'echo Goodbye' EXIT ;;
  walled) printf 'counterchain-worker-ready 1 %s walled\n' "$(head -n 1)" && exec cat >/dev/null ;;
  cut) exec < <(head -n 1 && while kill -0 $$ 2>/dev/null; do sleep 0.1; done) ;;
esac
# As on another host, no signal from the coordinator reaches the worker.
# shellcheck disable=SC2016 # The inner shell expands these.
setsid --fork --wait sh -c 'echo $$ >"$0.worker"; eval "$1"' "$host" "${*: -1}"
