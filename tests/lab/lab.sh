#!/usr/bin/env bash
# Raises and removes test hosts on this machine: `coordinator` and `node1` to `nodeN`, on a switch
# that has no route out.
set -euo pipefail

usage() {
  cat >&2 <<'END'
Usage: [LAB=NAME] tests/lab/lab.sh COMMAND     (as root; labs with different names never meet)

  up [--bare] [--nodes N] [--link RATE] [--cpu CORES]
                          boot Debian hosts with systemd and sshd (default: 8 nodes, 1gbit links,
                          no cap on a node's CPU); --bare hosts are namespaces on this machine's files
  down                    stop everything in the lab, and remove it
  run [USER@]HOST CMD...  run a command on a host, or on `switch`; USER needs booted hosts
  link HOST RATE [BURST]  shape both directions; RATE may also be `none`, `cut` or `restored`
  cpu HOST CORES          cap a host's CPU; CORES may be `none`
  signal HOST SIGNAL      send a signal to the worker on a host
  traffic HOST            print the bytes that have crossed a host's link, both ways
  enclose CMD...          run a script whose labs need no root, and end with it however it ends;
                          their hosts must be bare, are served once, and have no `cpu` or `signal`
  path                    print the lab's folder, whose `share` is /share on booted hosts

Bare hosts:
  serve BIN [FLAG...]     (re)start BIN/counterchain-worker with one thread on every node. With
                          --insecure, use `--workers 'node[1-N]' --insecure`; without, the lab's
                          folder gets `cluster` and `coordinator.key`
Booted hosts:
  play PLAYBOOK [ARG...]  run ansible/PLAYBOOK.yml on them, for the users alice and bob. It logs in
                          as admin, whose sudo asks for a password. LAB_PLAYBOOKS names another
                          folder than ansible, and LAB_INVENTORY another inventory
  stock PACKAGE...        put Debian packages, and what they need, in the hosts' apt repository

Node N is 10.77.0.N, and also fd77::N if the kernel has IPv6. Names give the former.
LAB_CACHE holds the hosts' root and repository (default: /var/cache/counterchain-lab).
END
  exit 2
}

fail() {
  echo "error: $*" >&2
  exit 1
}

repository=$(realpath "$(dirname "$0")/../..")
lab=${LAB:-lab}
PATH=$PATH:/usr/sbin:/sbin
state=/run/counterchain-lab/$lab
source "$repository/scripts/packages.sh"
source "$repository/tests/lab/lib/enclosure.sh"
source "$repository/tests/lab/lib/network.sh"
source "$repository/tests/lab/lib/cgroups.sh"
source "$repository/tests/lab/lib/image.sh"
source "$repository/tests/lab/lib/booted.sh"
source "$repository/tests/lab/lib/bare.sh"

hosts() { awk '$2 ~ /^(coordinator|node[0-9]+)$/ { print $2 }' "$state/hosts"; }
nodes() { hosts | grep node; }
booted() { [[ -e $state/ssh_config ]]; }
require_host() { grep -q " $1\$" "$state/hosts" || fail "the lab '$lab' has no host '$1'"; }

# Replaces this shell with a command in a host's network and cgroups, where names resolve.
exec_in() {
  join_cgroups "$1"
  # shellcheck disable=SC2016 # The inner shell expands these.
  exec nsenter --net="$(namespace_of "$1")" unshare --mount \
    sh -ec 'mount --bind "$0" /etc/hosts; exec "$@"' "$state/hosts" "${@:2}"
}

up() {
  local bare=false count=8 rate=1gbit cores=none host
  while (($#)); do
    case $1 in
      --bare) bare=true && shift ;;
      --nodes) count=${2:?} && shift 2 ;;
      --link) rate=${2:?} && shift 2 ;;
      --cpu) cores=${2:?} && shift 2 ;;
      *) usage ;;
    esac
  done
  [[ $count =~ ^[1-9][0-9]*$ && $count -le 200 ]] || fail "--nodes takes 1 to 200"
  install_packages iproute2
  $bare || require_cgroups
  $bare || prepare_image
  mkdir -p "${state%/*}"
  mkdir "$state" 2>/dev/null || fail "the lab '$lab' is up already; take it down, or set LAB"
  trap down EXIT
  mount -t tmpfs -o mode=0755 "$lab" "$state"
  mkdir "$state/share"
  make_network "$count"
  for host in switch $(hosts); do make_cgroups "$host"; done
  for host in $(hosts); do set_link "$host" "$rate"; done
  $bare || boot_hosts
  if [[ $cores != none ]]; then
    for host in $(nodes); do cap_cpu "$host" "$cores"; done
  fi
  trap - EXIT
}

down() {
  remove_cgroups
  remove_network
  if mountpoint -q "$state"; then umount --lazy "$state"; fi
  if [[ -d $state ]]; then rmdir "$state"; fi
}

run() {
  require_host "${1#*@}"
  if booted && [[ $1 != switch ]]; then
    exec_in switch ssh -F "$state/ssh_config" "$1" "$(printf '%q ' "${@:2}")"
  fi
  [[ $1 != *@* ]] || fail "only booted hosts have users"
  exec_in "$@"
}

(($#)) || usage
[[ $1 != --help ]] || usage
[[ $lab =~ ^[a-z0-9-]+$ ]] || fail "LAB may hold only lower-case letters, digits and hyphens"
[[ $EUID == 0 || $1 == enclose ]] || fail "the lab needs root, or \`enclose\`"
[[ $1 =~ ^(up|down|path|stock|enclose)$ || -d $state ]] || fail "the lab '$lab' is not up"
case $1:$# in
  up:*) up "${@:2}" ;;
  down:1) down ;;
  run:[12] | serve:1 | play:1 | stock:1 | enclose:1) usage ;;
  run:*) run "${@:2}" ;;
  link:[34]) require_host "$2" && set_link "${@:2}" ;;
  cpu:3) require_host "$2" && cap_cpu "$2" "$3" ;;
  signal:3) require_host "$2" && signal_worker "$2" "$3" ;;
  traffic:2) require_host "$2" && traffic_of "$2" ;;
  enclose:*) enclose "${@:2}" ;;
  path:1) echo "$state" ;;
  serve:*) serve "${@:2}" ;;
  play:*) play "${@:2}" ;;
  stock:*) prepare_image && stock "${@:2}" ;;
  *) usage ;;
esac
