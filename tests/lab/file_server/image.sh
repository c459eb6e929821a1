# shellcheck shell=bash
# The guest's kernel, initial RAM disk and root, from this machine's Debian release.

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# A change to this file makes a new image.
image=${LAB_CACHE:-/var/cache/counterchain-lab}/guest-$release-$(sha256sum <"${BASH_SOURCE[0]}" | cut -c1-8)

guest_packages=(acl attr base-passwd bash btrfs-progs busybox-static cifs-utils coreutils dash
  diffutils e2fsprogs findutils grep iproute2 kmod libc-bin linux-image-amd64 mount netbase
  nfs-kernel-server procps quota samba sed util-linux)

# The packages are only unpacked, so this does what their scripts would have.
configure_root() {
  local root=$1 kernel=$2
  rm -rf "$root"/usr/share/{doc,locale,man} "$root"/lib/modules/*/kernel/{sound,drivers/{gpu,media}}
  mkdir -p "$root"/{dev,host,proc,run,sys,tmp,var}
  cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
  cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
  printf '%s::%s:65534:::\n' _rpc 101 statd 102 >>"$root/etc/passwd"
  ln -sfn /run "$root/var/run"
  # rpc.mountd crashes without it.
  ln -sf /proc/mounts "$root/etc/mtab"
  chroot "$root" depmod "$kernel"
  chroot "$root" ldconfig
}

# It mounts the root, and the host's folder in that, whose init.sh does the rest.
make_ram_disk() {
  local root=$1 kernel=$2 disk=$3 module
  mkdir -p "$disk"/{dev,root}
  cp "$root/bin/busybox" "$disk"
  {
    echo '#!/busybox sh'
    chroot "$root" modprobe -S "$kernel" -a --show-depends virtio_pci virtio_blk crc32c_generic ext4 \
      9pnet_virtio 9p | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
      cp "$root$module" "$disk"
      echo "/busybox insmod /${module##*/}"
    done
    echo '/busybox mount -t devtmpfs dev /dev && /busybox mount -t ext4 /dev/vda /root'
    echo '/busybox mount -t 9p -o trans=virtio,msize=262144 host /root/host'
    echo 'exec /busybox switch_root /root /bin/bash /host/init.sh'
  } >"$disk/init"
  chmod +x "$disk/init"
  (cd "$disk" && find . | ./busybox cpio -o -H newc 2>/dev/null)
}

build_image() {
  local root=$image/root kernel
  echo "Building the guest in $image" >&2
  rm -rf --one-file-system "$root" "$image/disk"
  mmdebstrap --quiet --variant=extract --include="${guest_packages[*]}" "$release" "$root"
  kernel=$(ls "$root/lib/modules")
  mv "$root/boot/vmlinuz-$kernel" "$image/kernel"
  configure_root "$root" "$kernel"
  make_ram_disk "$root" "$kernel" "$image/disk" >"$image/ram-disk"
  mkfs.ext4 -q -F -d "$root" "$image/unfinished" 2G >/dev/null
  rm -rf --one-file-system "$root" "$image/disk"
  mv "$image/unfinished" "$image/root.img"
}

prepare_image() {
  install_packages e2fsprogs mmdebstrap qemu-system-x86
  mkdir -p "$image"
  (
    flock 9
    [[ -f $image/root.img ]] || build_image
  ) 9>"$image/lock"
}
