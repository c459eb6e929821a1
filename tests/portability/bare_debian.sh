#!/usr/bin/env bash
# In a bare Debian root, as a user with sudo: clones this repository's HEAD by URL, runs the README's
# two commands, installs both ways, builds the wheel, deletes the clone, and runs the main job. In a
# second root that has only Python, it installs that wheel and runs the Python page. Run it as root.
# Usage: tests/portability/bare_debian.sh bookworm|trixie
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh

install_packages git mmdebstrap
release=${1:?name a release}
roots=$(mktemp -d -p /var/tmp)
trap 'rm -rf --one-file-system "$roots"' EXIT
chmod 755 "$roots"

# Usage: make_root PACKAGE,...
make_root() {
  mmdebstrap --quiet --variant=apt --include="passwd,$1" --dpkgopt=force-unsafe-io "$release" "$root"
  chroot "$root" useradd -m stranger
  echo "127.0.0.1 localhost $(hostname)" >>"$root/etc/hosts"
  # For pip behind a proxy, whose certificate only this host has.
  cp /etc/ssl/certs/ca-certificates.crt "$root/srv"
  printf '[global]\ncert = /srv/ca-certificates.crt\n' >"$root/etc/pip.conf"
}

run_stdin_as_stranger() {
  cat >"$root/srv/try.sh"
  unshare --mount --pid --fork bash -ec "
    mount -t proc proc '$root/proc'
    mount --rbind /dev '$root/dev'
    chroot '$root' su - stranger -c 'bash -euo pipefail /srv/try.sh'" </dev/null
}

root=$roots/builder
make_root git,sudo
git init -q --bare -b main "$root/srv/counterchain.git"
git push -q "$root/srv/counterchain.git" HEAD:refs/heads/main
chroot "$root" chown -R stranger /srv/counterchain.git
echo 'stranger ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/stranger"
run_stdin_as_stranger <<'END'
git clone -q file:///srv/counterchain.git
cd counterchain
scripts/demo.sh 2>&1 | tee ~/demo.log
if grep -iE 'warn|^W: |debconf' ~/demo.log; then exit 1; fi
scripts/test.sh
cmake --install build --prefix ~/prefix >/dev/null
sudo apt-get install -qq -y --no-install-recommends "$(scripts/package.sh)" >/dev/null
mv "$(scripts/package.sh --wheel)" ~
cd
rm -rf counterchain
for program in ~/prefix/bin/counterchain /usr/bin/counterchain; do
  rm -f key key.pub
  $program keygen -o key
  $program encrypt -k key --local 8 /bin/bash | $program decrypt -k key | cmp - /bin/bash
  echo "$program works on $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release)"
done
END

root=$roots/python
make_root python3-venv
cp "$roots"/builder/home/stranger/*.whl "$root/srv"
git archive HEAD docs/python.md tests/python | tar -x -C "$root/srv"
run_stdin_as_stranger <<'END'
python3 -m venv venv
time venv/bin/pip install --no-index /srv/*.whl
venv/bin/pip install -q 'dask[dataframe]' fsspec pandas pyarrow pytest
venv/bin/pytest -q -p no:cacheprovider /srv/tests/python/test_manual.py -k test_the_python_examples
END
