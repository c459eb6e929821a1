# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# upgrade.yml on what released playbooks have stored, and on programs that speak protocol 1.

# Usage: play_released COMMIT PLAYBOOK PACKAGE [ARGUMENT...]
play_released() {
  git archive "$1" ansible | tar -x -C "$state" --one-top-level="$1"
  LAB_PLAYBOOKS=$state/$1/ansible play "${@:2}"
}

# These playbooks keep no record of the share or of the programs, and put comments above keys.
upgrade_without_records() {
  local setting=counterchain_share=/share/released lines
  use_inventory coordinator coordinator
  play_released 2902597 deploy "$released" -e $setting
  in_new_login touch /share/released/mine
  lines=$(as_alice cat "${cluster[1]}")

  expect_exit 2 'Rolled back, and the old worker' \
    play upgrade "$package" -e $setting -e counterchain_listen=10.77.0.99
  repack broken counterchain-worker
  expect_exit 2 'Rolled back, and the old worker' play upgrade "$state/broken.deb" -e $setting
  expect_cluster_of "$released" coordinator
  play upgrade "$tarball" -e $setting
  expect_exit 1 'no packages found' installed_version coordinator
  [[ $(as_alice cat "${cluster[1]}") == "$lines" ]] || fail "the upgrade changed the worker's key"
  play remove '' -e counterchain_share=
  in_new_login rm /share/released/mine
  lab run coordinator sh -ec 'groupdel counterchain-share; rm -r /var/lib/counterchain /share/released'
}

# The hosts have that package, and the coordinator can use every worker.
# Usage: expect_cluster_of PACKAGE HOST...
expect_cluster_of() {
  local host
  for host in "${@:2}"; do
    [[ $(installed_version "$host") == "$(dpkg-deb --field "$1" Version)" ]] || fail "$host lacks $1"
  done
  as_alice counterchain status "${cluster[@]}"
}

# Prints a setting that has one value on a host, and another on the rest.
# Usage: only_on HOST SETTING VALUE OTHER_VALUE
only_on() { echo "{\"$2\": \"{{ '$3' if inventory_hostname == '$1' else '$4' }}\"}"; }

# Two workers make batches of one, so each run has hosts of both protocols midway.
cross_protocols() {
  local hosts=(coordinator node1 node2) alone=(-e counterchain_share=) lines
  use_inventory coordinator 'node1 node2'
  play_released 79817d4 deploy "$released" "${alone[@]}"
  lines=$(as_alice cat "${cluster[1]}")
  make_plaintext 4M
  as_alice counterchain encrypt -k file.key "${cluster[@]}" /share/plain >"$share/sealed"

  # On the way up, the second worker fails. The first has its port changed too, and must get it back.
  expect_exit 2 'stopped at node2.*Taken back to their old package: node1\.' \
    play upgrade "$package" "${alone[@]}" -e counterchain_port=7701 \
    -e "$(only_on node2 counterchain_listen 10.77.0.99 '*')"
  expect_cluster_of "$released" "${hosts[@]}"

  expect_exit 0 'This run left out or missed node2\.' \
    play upgrade "$package" "${alone[@]}" --limit coordinator,node1
  expect_exit 4 'node1:7700 +up.*node2:7700 +down.*[Uu]pgrade' as_alice counterchain status "${cluster[@]}"
  play upgrade "$package" "${alone[@]}"
  expect_cluster_of "$package" "${hosts[@]}"
  as_alice counterchain decrypt -k file.key "${cluster[@]}" /share/sealed | cmp "$share/plain" -

  # On the way down, the coordinator fails, when both workers have crossed.
  repack mute counterchain
  expect_exit 2 'stopped at coordinator.*Taken back to their old package: node1, node2\.' \
    play upgrade '' "${alone[@]}" -e "$(only_on coordinator counterchain_package "$state/mute.deb" "$released")"
  expect_cluster_of "$package" "${hosts[@]}"
  play upgrade "$released" "${alone[@]}"
  expect_cluster_of "$released" "${hosts[@]}"

  [[ $(as_alice cat "${cluster[1]}") == "$lines" ]] || fail "the workers' keys have changed"
  play remove '' "${alone[@]}"
}

check_released() {
  git cat-file -e 2902597 || skip "this clone lacks the releases"
  released=$(tests/lab/released_package.sh)
  lab stock "$(dpkg-deb --field "$released" Depends)"
  upgrade_without_records
  cross_protocols
}
