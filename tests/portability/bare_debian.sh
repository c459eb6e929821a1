#!/usr/bin/env bash
# In a bare Debian root, as a user with sudo: clones this repository's HEAD by URL, runs the README's
# two commands, installs both ways, deletes the clone, and runs the main job. Run it as root.
# Usage: tests/portability/bare_debian.sh bookworm|trixie
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh

install_packages git mmdebstrap
root=$(mktemp -d -p /var/tmp)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
mmdebstrap --quiet --variant=apt --include=git,passwd,sudo --dpkgopt=force-unsafe-io "${1:?name a release}" "$root"
git init -q --bare -b main "$root/srv/counterchain.git"
git push -q "$root/srv/counterchain.git" HEAD:refs/heads/main
chroot "$root" useradd -m stranger
chroot "$root" chown -R stranger /srv/counterchain.git
echo 'stranger ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/stranger"
echo "127.0.0.1 localhost $(hostname)" >>"$root/etc/hosts"

cat >"$root/srv/try.sh" <<'END'
set -eu
git clone -q file:///srv/counterchain.git
cd counterchain
scripts/demo.sh
scripts/test.sh
cmake --install build --prefix ~/prefix >/dev/null
sudo apt-get install -qq -y --no-install-recommends "$(scripts/package.sh)" >/dev/null
cd
rm -rf counterchain
for program in ~/prefix/bin/counterchain /usr/bin/counterchain; do
  rm -f key key.pub
  $program keygen -o key
  $program encrypt -k key --local 8 /bin/bash | $program decrypt -k key | cmp - /bin/bash
  echo "$program works on $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release)"
done
END
unshare --mount --pid --fork bash -ec "
  mount -t proc proc '$root/proc'
  mount --rbind /dev '$root/dev'
  chroot '$root' su - stranger -c 'bash /srv/try.sh'"
