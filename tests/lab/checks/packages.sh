# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# What scripts/package.sh makes.

check_portable() {
  local root=$state/empty
  mkdir -p "$root/proc" "$root/tmp" "$root/dev" "$root/etc"
  tar -xf "$tarball" -C "$root" --strip-components 1
  test -x "$root/share/counterchain/cluster.sbatch"
  dpkg-deb --contents "$package" | grep share/counterchain/cluster.sbatch
  echo 'größe 😀' >"$root/words"
  touch "$root/dev/null"
  # In a root with no library at all, not even the C one.
  # shellcheck disable=SC2016 # The inner shell expands these.
  unshare --mount --pid --fork sh -ec 'mount -t proc proc "$0/proc"; mount --bind /dev/null "$0/dev/null"
    chroot "$0" /bin/counterchain encrypt --passphrase-file words --local 2 bin/counterchain -o sealed' "$root"
  dpkg-deb --extract "$package" "$root/usual"
  "$root/usual/usr/bin/counterchain" decrypt --passphrase-file "$root/words" "$root/sealed" |
    cmp - "$root/bin/counterchain"
  local example=$root/usual/usr/share/doc/counterchain/docs/present.c
  test -f "$root/usual/usr/include/counterchain/plugin.h"
  "$root/usual/usr/bin/counterchain" schemes --plugin "$example" | grep 'gives its known answer'
  expect_exit 2 'cannot load a plug-in' "$root/bin/counterchain" schemes --plugin "$example"
  expect_exit 2 'cannot load a plug-in' "$root/bin/counterchain-worker" --insecure --listen 127.0.0.1:0 --plugin "$example"
  rm -r "$root"
}

check_versions() {
  local clone=$state/clone git
  git=(git -C "$clone" -c user.name=lab -c user.email=lab@lab.invalid)
  version() { echo "0.1.0.$("$clone/scripts/revision.sh")+$1"; }
  install -D scripts/revision.sh "$clone/scripts/revision.sh"
  "${git[@]}" init -q
  "${git[@]}" commit -q --allow-empty -m First
  local first
  first=$(version ffff)
  # Neither the hash nor a clock that is wrong may decide.
  GIT_COMMITTER_DATE=2001-01-01T00:00:00 "${git[@]}" commit -q --allow-empty -m Second
  dpkg --compare-versions "$(version 0000)" gt "$first"
  [[ $(dpkg-deb --field "$package" Version) == *".$(scripts/revision.sh)+"* ]]
  # It must also replace an installed package whose version is only a hash.
  dpkg --compare-versions "$(dpkg-deb --field "$package" Version)" gt 0.1.0+ffffffffffff.ffffff
  rm -rf "$clone"
}
