#!/usr/bin/env bash
# Tries the programs on real NFS 3, NFS 4.2 and SMB 3.1.1: one QEMU guest is the server and three
# clients. It needs root, but no KVM, and the guest has no network card.
#
# Usage: tests/lab/file_server/test.sh [PROTOCOL:CHECK...]
# The protocols are nfs3, nfs4 and smb, and the checks are the check_ functions in checks.sh.
# `usr` runs only if it is named.
# LAB_PROGRAMS names a folder with counterchain-portable and counterchain-worker-portable.
set -euo pipefail
cd "$(dirname "$0")/../../.."
source scripts/packages.sh
source tests/lab/file_server/image.sh

on_all=(round_trip history replaced_while_open finished_write times_on_workers)
on_nfs=(swapped_directory remade_output repeated_inodes others_write_error torn_input terminated
  stalled_worker plain_acl outage)
checks=("$@")
((${#checks[@]})) || checks=("${on_all[@]/#/smb:}" smb:case_twins smb:lease
  "${on_all[@]/#/nfs3:}" "${on_nfs[@]/#/nfs3:}" "${on_all[@]/#/nfs4:}" "${on_nfs[@]/#/nfs4:}"
  nfs4:lease)

programs=${LAB_PROGRAMS:-${BUILD_DIR:-build}/portable}
[[ -n ${LAB_PROGRAMS:-} ]] || TARGETS=portable scripts/build.sh >&2
prepare_image
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/host/bin"
cp tests/lab/file_server/{init,hosts,checks}.sh tests/lab/checks/support.sh "$work/host"
for program in counterchain counterchain-worker; do
  cp "$programs/$program-portable" "$work/host/bin/$program"
done
echo "${checks[*]}" >"$work/host/wanted"
truncate -s 4G "$work/export"

# QEMU 7.2 gets VAES wrong, so the CPU is one without it.
timeout 1500 qemu-system-x86_64 -accel tcg -cpu Westmere -smp 2 -m 1536 -nic none -display none \
  -serial stdio -no-reboot -kernel "$image/kernel" -initrd "$image/ram-disk" \
  -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off' \
  -drive "file=$image/root.img,format=raw,if=virtio,snapshot=on" \
  -drive "file=$work/export,format=raw,if=virtio,cache=unsafe" \
  -virtfs "local,path=$work/host,mount_tag=host,security_model=none" </dev/null | sed -u 's/\r$//'
[[ -e $work/host/passed ]]
