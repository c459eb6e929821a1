# shellcheck shell=bash disable=SC2154 # lab.sh sets the variables.
# What booted hosts start from: a minimal root of this machine's Debian release, and an apt
# repository in a folder, which stands in for a mirror. Labs share both.

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# A change to this file makes a new image.
image=${LAB_CACHE:-/var/cache/counterchain-lab}/$release-$(sha256sum <"${BASH_SOURCE[0]}" | cut -c1-8)

build_root() {
  local root=$image/unfinished
  echo "Building the hosts' root in $image" >&2
  rm -rf --one-file-system "$root"
  mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io \
    --include=systemd,systemd-sysv,dbus,openssh-server,python3,python3-apt,sudo,iproute2,procps \
    "$release" "$root"
  mkdir -p "$root/srv/mirror" "$root/share" "$image/lists/partial" "$image/mirror/partial"
  mv "$root/etc/apt/sources.list" "$image/sources.list"
  echo "deb [trusted=yes] copy:/srv/mirror ./" >"$root/etc/apt/sources.list"
  : >"$root/etc/machine-id"
  : >"$root/etc/resolv.conf"
  rm -f "$root/etc/hostname" "$root"/etc/ssh/ssh_host_* \
    "$root"/{etc,lib}/systemd/system/timers.target.wants/*
  mv "$root" "$image/root"
}

prepare_image() {
  install_packages dpkg-dev mmdebstrap openssh-client systemd-container
  mkdir -p "$image"
  (
    flock 9
    [[ -d $image/root ]] || build_root
  ) 9>"$image/lock"
}

stock() {
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$image/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$image/lists" -o Dir::State::status="$image/root/var/lib/dpkg/status"
    -o Dir::Cache="$image" -o Dir::Cache::Archives="$image/mirror" -o APT::Sandbox::User=root)
  (
    flock 9
    if grep -qsxF "$*" "$image/stocked"; then return; fi
    "${apt[@]}" update
    "${apt[@]}" satisfy --download-only --no-install-recommends "$@" >/dev/null
    cd "$image/mirror" || exit
    dpkg-scanpackages . >Packages.new 2>/dev/null
    mv Packages.new Packages
    echo "$*" >>"$image/stocked"
  ) 9>"$image/lock"
}
