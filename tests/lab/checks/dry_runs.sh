# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# deploy.yml --check --diff

# Without the home of Ansible's account, where sudo leaves a mark.
snapshot() {
  local host
  for host in coordinator node1; do
    lab run $host find /etc /usr/bin /usr/local /var/cache /var/lib/dpkg /home /share \
      -path /home/admin -prune -o -printf '%p %C@\n'
    worker_process $host
  done
}

# Usage: dry_run PACKAGE_OR_EMPTY [ARGUMENT...]
dry_run() {
  snapshot >"$state/snapshot"
  play deploy "$1" --check --diff --limit coordinator,node1 "${@:2}"
  snapshot | diff "$state/snapshot" -
  expect_exit 1 '^$' grep -e counterchain-node-secret -e 'a secret of' "$state/play.log"
}

check_fresh_dry_run() {
  local line
  in_new_login sh -ec 'cd; mkdir -p .config/counterchain
    echo "# a secret of alice" >.config/counterchain/config'
  dry_run '' -e "counterchain_package_cache=$state/packages"
  [[ ! -e $state/packages ]]
  for line in 'would be built' 'install the package' 'give /share the group 7700' \
    'add bob to counterchain-share' '+(a new key) # bob on coordinator' '+ExecStart=' '+node1:7700 (a new key)'; do
    grep -F "$line" "$state/play.log"
  done
  dry_run "$package"
  grep 'install the package' "$state/play.log"
}

check_dry_run() {
  local key
  dry_run "$package"
  expect_no_change 2
  expect_exit 1 '^$' grep '^[-+]' "$state/play.log"

  key=$(lab run bob@coordinator cat .config/counterchain/node.key.pub)
  dry_run "$package" -e '{"counterchain_users": ["alice"]}'
  [[ $(grep '^[-+][^-+]' "$state/play.log") == "-$key # bob on coordinator" ]]
}
