# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# The portable tarball, on a host that is as unlike Debian as the lab can make it.

# Makes $state/NAME.tar.gz, with a file of that name in its top folder.
# Usage: repack_tarball NAME [WORKER]
repack_tarball() {
  local top=$state/counterchain-$1
  mkdir -p "$top"
  tar -xzf "$tarball" -C "$top" --strip-components 1
  touch "$top/$1"
  [[ ! ${2:-} ]] || cp "$2" "$top/bin/counterchain-worker"
  tar -c -C "$state" "${top##*/}" | gzip -1 >"$state/$1.tar.gz"
}

# node8 stays without apt.
check_tarball() {
  local first
  use_inventory node8 node8
  add_alice node8
  lab run node8 sh -ec 'rm -rf /usr/bin/apt* /usr/bin/dpkg* /usr/lib/python3/dist-packages/apt*
    echo "Defaults secure_path=/usr/sbin:/usr/bin" >/etc/sudoers.d/path'
  expect_exit 2 'has no apt' play deploy "$package" -e counterchain_share=
  play deploy "$tarball" -e counterchain_share=
  play deploy "$tarball" -e counterchain_share=
  expect_no_change 1

  first=$(worker_process node8)
  head -c 1M "$tarball" >"$state/cut.tar.gz"
  expect_exit 2 'Unexpected EOF' play upgrade "$state/cut.tar.gz" -e counterchain_share=
  [[ $(worker_process node8) == "$first" ]] || fail "a damaged tarball restarted the worker"
  repack_tarball later
  play upgrade "$state/later.tar.gz" -e counterchain_share=
  [[ $(worker_process node8) != "$first" ]]
  repack_tarball broken /bin/false
  expect_exit 2 'Rolled back, and the old worker' play upgrade "$state/broken.tar.gz" -e counterchain_share=
  lab run node8 test -e /usr/local/lib/counterchain/later
  lab run alice@node8 counterchain status "${cluster[@]}"

  play remove ''
  lab run node8 sh -c '! pidof counterchain-worker &&
    ! find /etc /usr/bin /usr/local /var/cache /var/lib -name "*counterchain*" | grep .'
}
