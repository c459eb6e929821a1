# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# What the playbooks do to the shared directory.

# Usage: access_of PATH_IN_THE_SHARE
access_of() { stat --format '%a %u:%g' "$share/$1"; }

# Usage: play_on_share PLAYBOOK PATH [ARGUMENT...]
play_on_share() {
  play "$1" "$tarball" -e "$(jq --null-input --arg path "$2" '{counterchain_share: $path}')" "${@:3}"
}

# shellcheck disable=SC2016 # The name must stay text.
check_share() {
  local made='new %h $HOME'
  use_inventory "coordinator node2" node1
  add_alice node2
  mkdir -m 1777 "$share/scratch"
  mkdir -m 0755 "$share/project"
  touch "$share/project/notes"
  expect_exit 2 'open to everyone.*counterchain_share_take_over' play_on_share deploy /share/scratch
  expect_exit 2 'already holds files' play_on_share deploy /share/project
  [[ $(access_of scratch) == '1777 0:0' && $(access_of project) == '755 0:0' ]]
  for_each "coordinator node1 node2" lab run HOST test ! -e /etc/counterchain

  play_on_share deploy /share/scratch -e counterchain_share_take_over=true
  play_on_share deploy "/share/$made"
  in_new_login touch /share/scratch/mine "/share/$made/mine"
  play_on_share remove "/share/$made" --limit node1,node2
  [[ $(access_of scratch) == '3770 0:7700' && $(access_of "$made") == '2770 0:7700' ]]

  expect_exit 0 'scratch is open to everyone again.*counterchain-share stays on' play_on_share remove ''
  [[ $(access_of scratch) == '1777 0:0' ]]
  in_new_login rm /share/scratch/mine "/share/$made/mine"
  play_on_share remove ''
  [[ ! -e $share/$made ]]
  for_each "coordinator node2" lab run HOST sh -c \
    '! grep counterchain /etc/group && ! test -e /var/lib/counterchain'
  rm -r "$share/scratch" "$share/project"
}
