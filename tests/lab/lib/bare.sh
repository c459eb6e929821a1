# shellcheck shell=bash disable=SC2154 # lab.sh sets the variables.
# Workers on bare hosts, which have no systemd to start them.

make_node_key() {
  [[ -e $state/$2.key ]] || "$1/counterchain" keygen -q --node -o "$state/$2.key"
}

# Usage: serve BIN [FLAG...]
serve() {
  ! booted || fail "booted hosts get their workers from \`play deploy\`"
  local node flags deadline=$((SECONDS + 60))
  make_node_key "$1" coordinator
  : >"$state/cluster"
  for node in $(nodes); do
    enclosed || empty_cgroup "$node"
    flags=("${@:2}")
    [[ " $* " == *" --threads "* ]] || flags+=(--threads 1)
    if [[ " $* " != *" --insecure "* ]]; then
      make_node_key "$1" "$node"
      echo "$node:7700 $(<"$state/$node.key.pub")" >>"$state/cluster"
      flags+=(--node-key "$state/$node.key" --allow "$state/coordinator.key.pub")
    fi
    : >"$state/$node.log"
    exec_in "$node" setsid --fork "$1/counterchain-worker" --listen 0.0.0.0:7700 "${flags[@]}" \
      </dev/null &>>"$state/$node.log" &
  done
  wait
  for node in $(nodes); do
    until grep -q 'listening on' "$state/$node.log"; do
      if ((SECONDS >= deadline)) || grep -q 'error' "$state/$node.log"; then
        fail "the worker on $node did not start: $(<"$state/$node.log")"
      fi
      sleep 0.02
    done
  done
}
