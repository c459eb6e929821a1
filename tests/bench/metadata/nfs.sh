# shellcheck shell=bash disable=SC2154 # metadata.sh sets the variables.
# Boots the lab's file server, in which guest.sh does the measuring.
# The server has 64 threads, and netem delays its replies. With two emulated CPUs on a Xeon,
# 79817d4 took 25.1 s to archive and 55.6 s to extract. docs/performance.md has the other times.

# The guest is of this machine's Debian release, so it can use this machine's libraries.
# Usage: give_program PATH [NAME]
give_program() {
  cp "$1" "host/bin/${2:-${1##*/}}"
  { ldd "$1" 2>/dev/null || true; } | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread)\.so/ { print $3 }' |
    xargs -r cp -t host/lib
}

prepare_nfs() {
  local program
  find_restic
  find_earlier_release
  # So small a tree needs small folders, or some of the 16 peers would get none.
  generate make_tree nfs-tree "$nfs_files" "$median_size" 20
  mkdir -p host/{bin,lib}
  for program in awk counterchain restic rsync tar; do give_program "$(command -v $program)"; done
  give_program "$EARLIER_RELEASE" earlier
  cp "$repository"/tests/bench/{table.sh,archives/support.sh,metadata/{jobs,sixteen}.sh} \
    "$repository/tests/lab/file_server/hosts.sh" host
  cp "$repository/tests/bench/metadata/guest.sh" host/init.sh
  tar -c -f host/tree.tar -C nfs-tree .
  printf '%s=%q\n' protocol "${PROTOCOL:-nfs4}" delay "$delay" files "$nfs_files" ROUNDS "${ROUNDS:-}" \
    >host/settings
}

bench_nfs() {
  prepare_image
  truncate -s 4G export
  qemu-system-x86_64 -accel tcg -cpu Westmere -smp 2 -m 2048 -nic none -display none \
    -serial stdio -no-reboot -kernel "$image/kernel" -initrd "$image/ram-disk" \
    -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off' \
    -drive "file=$image/root.img,format=raw,if=virtio,snapshot=on" \
    -drive file=export,format=raw,if=virtio,cache=unsafe \
    -virtfs local,path=host,mount_tag=host,security_model=none </dev/null >&2
  cat host/results || fail 'the guest did not finish'
}
