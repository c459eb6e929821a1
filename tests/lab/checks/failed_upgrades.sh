# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# upgrade.yml with hosts that are dead, and with a package that is. So few workers make batches of one.

# Ansible's exit status, which differs between its versions.
host_is_dead='2|4'

# Prints a setting under which SSH finds nothing on a host.
out_of_reach() { echo "{\"ansible_port\": \"{{ 1 if inventory_hostname == '$1' else 22 }}\"}"; }

# node2 is dead from the start, and node3 dies while it is the whole of its batch.
check_dead_workers() {
  local hook=/etc/apt/apt.conf.d/die
  repack later
  lab run node3 tee $hook <<<"DPkg::Pre-Invoke { \"rm $hook; systemctl kill --signal KILL ssh\"; };"
  expect_exit "$host_is_dead" 'Missed: node2, node3\..*Revocation is incomplete.* may still use node2\.' \
    play upgrade "$state/later.deb" --limit coordinator,node2,node3,node4 -e "$(out_of_reach node2)" \
    -e '{"counterchain_users": ["alice"]}'
  [[ $(installed_version node4) == *later && $(installed_version coordinator) == *later ]]
  expect_exit 4 'node2:7700 +up.*node3:7700 +down +it refuses.*node4:7700 +down +it refuses' \
    lab run bob@coordinator counterchain status "${cluster[@]}"
  as_alice counterchain status "${cluster[@]}"
  wait_until lab run node3 true
}

# Its users who are still listed keep their keys, and the others lose them.
check_dead_coordinator() {
  repack later
  # A stored list may have each comment above its key.
  lab run node5 sed -Ei 's/^([^ #]+) (#.*)/\2\n\1/' /etc/counterchain/allow
  expect_exit "$host_is_dead" 'Missed: coordinator\.' play upgrade "$state/later.deb" --limit coordinator,node5 \
    -e "$(out_of_reach coordinator)" -e '{"counterchain_users": ["alice"]}'
  [[ $(installed_version node5) == *later ]]
  expect_exit 4 'node5:7700 +down +it refuses' \
    lab run bob@coordinator counterchain status "${cluster[@]}"
  as_alice counterchain status "${cluster[@]}"
}

versions() { for host in "$@"; do installed_version "$host"; done; }

check_rollback() {
  local before spared
  repack broken counterchain-worker
  before=$(versions coordinator node6 node7)
  spared=$(worker_process node7)
  # Even a host that has lost its programs gets them back.
  lab run node6 rm /usr/bin/counterchain
  # The unit's new port must be rolled back too, and stay out of the cluster file.
  expect_exit 2 'stopped at node6.*Rolled back.*Not updated because of that: coordinator, node7\.' \
    play upgrade "$state/broken.deb" --limit coordinator,node6,node7 -e counterchain_port=7701
  [[ $(versions coordinator node6 node7) == "$before" && $(worker_process node7) == "$spared" ]]
  as_alice counterchain status "${cluster[@]}"
}
