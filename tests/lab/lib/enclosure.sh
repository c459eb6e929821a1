# shellcheck shell=bash disable=SC2154 # lab.sh sets the variables.
# Namespaces around a whole lab, in which any user is root and which take the lab with them.

enclosed() { [[ ${LAB_ENCLOSED:-} ]]; }

refuse_enclosure() {
  if ((EUID == 0)); then
    fail "this system does not let root make namespaces ($1); a container needs --privileged"
  fi
  fail "this system does not let you make user namespaces ($1)
hint: run it with sudo, or have root set whichever of these the system has:
  sysctl kernel.unprivileged_userns_clone=1
  sysctl user.max_user_namespaces=1024
  sysctl kernel.apparmor_restrict_unprivileged_userns=0"
}

# Usage: enclose CMD...
enclose() {
  local problem namespaces=(unshare --mount --net --pid --fork --kill-child --mount-proc)
  ((EUID == 0)) || namespaces+=(--user --map-root-user)
  problem=$("${namespaces[@]}" mount -t tmpfs lab /run 2>&1) || refuse_enclosure "$problem"
  install_packages iproute2
  # The new /run keeps the folders in which people have files. The rest of it is read-only, or
  # else results written there would vanish with the lab.
  # shellcheck disable=SC2016 # The inner shell expands these.
  LAB_ENCLOSED=true setpriv --pdeathsig KILL "${namespaces[@]}" bash -ec '
    exec {old_run}</run
    mount -t tmpfs lab /run
    for folder in media user; do
      [[ ! -d /proc/self/fd/$old_run/$folder ]] ||
        mount --mkdir --no-canonicalize --rbind "/proc/self/fd/$old_run/$folder" "/run/$folder"
    done
    mount --mkdir -t tmpfs lab /run/netns
    mount --mkdir -t tmpfs lab /run/counterchain-lab
    mount -o remount,bind,ro /run
    exec "$@"' enclosure "$@" &
  trap 'end_enclosure INT' INT
  trap 'end_enclosure TERM' TERM
  trap 'end_enclosure HUP' HUP
  wait $!
}

# The kernel kills all that is in a PID namespace when its first process dies.
# Usage: end_enclosure SIGNAL
end_enclosure() {
  # `unshare` goes first, or it would complain of its child's death.
  xargs kill -KILL $! <"/proc/$!/task/$!/children" || kill -KILL $!
  wait $! || true
  trap - "$1"
  kill -s "$1" $$
} 2>/dev/null
