# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.

# Usage: play PLAYBOOK PACKAGE_OR_EMPTY [ARGUMENT...]
play() {
  lab play "$1" -e "counterchain_package='$2' counterchain_share=/share" "${@:3}" 2>&1 |
    tee "$state/play.log"
}

# Usage: expect_no_change NUMBER_OF_HOSTS
expect_no_change() {
  (($(grep -c 'changed=0 *unreachable=0 *failed=0' "$state/play.log") == $1)) ||
    fail "the playbook changed something"
}

# Makes $state/NAME.deb: the same programs under a version that sorts lower, as a rollback's does.
# Usage: repack NAME [PROGRAM_TO_BREAK]
repack() {
  rm -rf "$state/repacked"
  dpkg-deb --raw-extract "$package" "$state/repacked"
  sed -i "s/^Version: .*/Version: 0.0.1+$1/" "$state/repacked/DEBIAN/control"
  [[ ! ${2:-} ]] || cp /bin/false "$state/repacked/usr/bin/$2"
  dpkg-deb -Zgzip -z1 --build "$state/repacked" "$state/$1.deb"
}

# Has the playbooks see only these hosts, until the check ends.
# Usage: use_inventory "COORDINATOR..." "WORKER..."
use_inventory() {
  export LAB_INVENTORY=$state/few_hosts.yml
  cat >"$LAB_INVENTORY" <<END
all:
  vars: {ansible_user: admin, ansible_python_interpreter: /usr/bin/python3, counterchain_users: [alice]}
  children:
    counterchain_coordinators: {hosts: {${1// /, }}}
    counterchain_workers: {hosts: {${2// /, }}}
END
}

# Usage: add_alice HOST
add_alice() { lab run "$1" sh -c "id alice || useradd --create-home --uid $(as_alice id -u) alice"; }

installed_version() { lab run "$1" dpkg-query --show --showformat "\${Version}" counterchain; }
worker_process() { lab run "$1" systemctl show --value --property MainPID counterchain-worker; }
worker_builds() { as_alice counterchain status "${cluster[@]}" --json | jq -r '.workers[].build'; }

check_deploy() {
  on_all_hosts test ! -e /usr/bin/counterchain
  expect_exit 1 'password is required' lab run admin@node1 sudo --non-interactive true
  play deploy "$package"
  as_alice counterchain status "${cluster[@]}" --json >"$state/status.json"
  expect_json "$state/status.json" '[.workers[] | select(.reachable)] | length == 8'
  (($(as_alice cat "${cluster[1]}" | grep -o 'counterchain-node-public-.*' | sort -u | wc -l) == 8))
}

check_second_run() {
  # The list's last size repeats, as in a play's `serial`.
  play deploy "$package" -e '{"counterchain_batch": [1, "50%"]}'
  expect_no_change 9
  [[ $(grep 'TASK .*Update and start' "$state/play.log" | awk -F, '{ print NF }' | xargs) == '1 4 3' ]]
}

check_service() {
  local first
  first=$(worker_process node1)
  expect_exit 0 '^counterchain$' lab run node1 ps -o user:20= "$first"
  expect_exit 1 'Permission denied' lab run node1 runuser -u nobody cat /etc/counterchain/worker.key
  # The primary group is the only one that an NFS server with manage-gids takes from a client.
  expect_exit 0 '^counterchain-share$' lab run node1 ps -o group:20= "$first"
  expect_exit 1 'Permission denied' \
    lab run node1 runuser -u nobody -g counterchain-share cat /etc/counterchain/worker.key
  expect_exit 1 'Permission denied' as_alice cat /home/bob/.config/counterchain/node.key
  expect_exit 1 'Read-only' lab run node1 nsenter --mount --target "$first" touch /etc/anything
  # The exposure runs from 0 to 100.
  lab run node1 systemd-analyze security --threshold=20 counterchain-worker
  lab signal node1 KILL
  wait_until as_alice counterchain status "${cluster[@]}"
  [[ $(worker_process node1) != "$first" ]]
}

check_ipv6() {
  [[ $(lab run node1 ip address) == *fd77::1/* ]] || skip "this kernel has no IPv6"
  as_alice sed -n 's/^node1:/[fd77::1]:/p' "${cluster[1]}" |
    expect_exit 0 'fd77::1]:7700 +up' as_alice counterchain status --cluster /dev/stdin
}

# Usage: experiment COMMAND DIRECTORY
experiment() { lab play experiment -e "counterchain_experiment='$1' counterchain_results='$2'"; }

check_reproduce() {
  local results="$state/fetched results"
  rm -rf "$results"
  expect_exit 2 'unknown cipher' experiment 'sweep --cipher nonesuch' "$results"
  experiment 'reproduce counter-chain --quick --repeat 1' "$results"
  expect_exit 2 'is not empty' experiment sweep "$results"
  [[ -z $(lab run coordinator find /var/tmp -name 'counterchain-*') ]]
  grep -q '<svg\|image/svg' "$results/report.html"
  test -s "$results/plots/counter-chain-timeline-own.svg"
  expect_json "$results/results.json" '[.workers[] | select(.cpu != "" and .cores > 0)] | length == 8'
  awk -F, '
    NR == 1 { for (i = 1; i <= NF; ++i) column[$i] = i; next }
    $column["timing"] != "measured" { ++simulated }
    $column["nodes"] == 8 { ++on_eight }
    END { exit simulated || !on_eight }' "$results/results.csv" ||
    fail "the report was not measured on all eight workers"
}

# Limited to one worker, which also shows that the others keep their lines in the cluster file.
check_revoke() {
  local first
  first=$(worker_process node1)
  play deploy "$package" --limit coordinator,node1 -e '{"counterchain_users": ["alice"]}'
  grep 'Revocation is incomplete: --limit left out node2' "$state/play.log"
  expect_exit 4 'node1:7700 +down +it refuses.*node2:7700 +up.*node8:7700 +up' \
    lab run bob@coordinator counterchain status "${cluster[@]}"
  [[ $(worker_process node1) == "$first" ]] || fail "a new allow-list restarted the worker"
}

check_upgrade() {
  local lines job
  repack other
  lines=$(as_alice cat "${cluster[1]}")

  # This job is half done for as long as the upgrade takes.
  make_plaintext 32M
  {
    head -c 16M
    until [[ -e $state/upgraded || ! -d $state ]]; do sleep 0.2; done
    cat
  } <"$share/plain" | as_alice counterchain encrypt -k file.key "${cluster[@]}" -o /share/sealed &
  job=$!
  # The hosts have no compiler.
  cc -O2 -shared -fPIC -I "${BUILD_DIR:-build}/include" docs/present.c -o "$state/present.so"
  install -m 644 "$state/present.so" "$share/100% present.so"
  play upgrade "$state/other.deb" -e '{"counterchain_plugins": ["/share/100% present.so"]}'
  touch "$state/upgraded"
  wait "$job"
  expect_sealed_plaintext

  (($(grep -c 'TASK .*Update and start node., node.\]' "$state/play.log") == 4))
  on_all_hosts sh -c 'dpkg-query --show counterchain | grep -F 0.0.1+other'
  # A process that outlived the upgrade would be running a deleted file.
  # shellcheck disable=SC2016 # Each node expands this.
  on_nodes sh -c 'readlink "/proc/$(pidof counterchain-worker)/exe" | grep "worker$"'
  [[ $(as_alice cat "${cluster[1]}") == "$lines" ]] || fail "the upgrade changed the workers' keys"
  as_alice counterchain status "${cluster[@]}" --json >"$state/status.json"
  expect_json "$state/status.json" 'all(.workers[]; .kernels["present-80"] == ["scalar"])'
  as_alice counterchain encrypt --raw --plugin '/share/100% present.so' --cipher present-80 \
    --key-hex "$(printf %020d 0)" "${cluster[@]}" /share/plain >/dev/null
}

check_remove() {
  make_plaintext 1k
  in_new_login touch /share/mine
  # As it was found, the share would let anyone read her file, and keep her from deleting it.
  expect_exit 0 'counterchain-share stays on' play remove ''
  [[ $(access_of .) == '2770 0:7700' ]]
  in_new_login env -C / find /share -mindepth 1 ! -name plain -delete
  play remove '' --limit coordinator
  on_all_hosts sh -c '! pidof counterchain-worker && ! grep counterchain /etc/passwd /etc/group &&
    ! find /etc /usr/bin /var/cache /var/lib -name "*counterchain*" | grep . &&
    ! grep -rs -e node-key -e counterchain-node /home'
  as_alice test -s file.key -a -s /share/plain
  [[ $(access_of .) == '755 0:0' ]]
}

play_from_source() { play "$1" '' -e "counterchain_source=$state/source"; }

# Deploys with no package given, from a copy of the checkout.
check_build() {
  local needs
  read -r -d '' -a needs < <(sed -n '/^packages=(/,/^)/{/[()]/!p}' scripts/build.sh) || true
  lab stock "${needs[@]}" ccache dpkg-dev file
  mkdir -p "$state/source"
  git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$state/source"
  play_from_source deploy
  on_nodes test ! -e /usr/bin/g++
}

check_edited_cipher() {
  local first
  play_from_source deploy
  expect_no_change 9
  first=$(worker_builds | sort -u)
  echo "// Edited." >>"$state/source/common/crypto/cipher/speck/speck.cpp"
  play_from_source upgrade
  (($(worker_builds | grep -vc "$first") == 8)) || fail "the edit did not reach every worker"
  (($(find "$state/source/.cache/packages" -type f | wc -l) == 2))
}
