# shellcheck shell=bash disable=SC2154 # init.sh sets the protocol.
# In the guest: the server, 10.7.0.1, and the clients a, b and c. Each client has network and mount
# namespaces of its own, and so its own caches. It sees the server's /export as /mnt.

clients=(a b c)

# Usage: export_directory DIRECTORY NUMBER
export_directory() { exportfs -o "rw,fsid=$2,crossmnt,no_subtree_check,no_root_squash" "*:$1"; }

# The lease and the grace after a restart are as short as they can be.
start_nfs() { rpc.nfsd --lease-time 10 --grace-time 10 4; }

start_server() {
  modprobe -a bridge btrfs cifs loop nfsd nfsv3 nfsv4 nls_utf8 quota_v2 veth
  mkdir -p /export /mnt /etc/samba /run/{rpcbind,samba} /var/{cache,log}/samba \
    /var/lib/{samba/private,nfs/{rpc_pipefs,sm,sm.bak,v4recovery}}
  touch /etc/exports /var/lib/nfs/etab
  mkfs.ext4 -q /dev/vdb
  mount /dev/vdb /export
  ip link set lo up
  ip link add switch up type bridge
  ip address add 10.7.0.1/24 dev switch
  echo 127.0.0.1 localhost server >/etc/hosts
  echo server >/proc/sys/kernel/hostname

  mount -t nfsd nfsd /proc/fs/nfsd
  rpcbind
  rpc.mountd
  export_directory /export 0
  start_nfs
  cat >/etc/samba/smb.conf <<END
[global]
guest account = root
map to guest = bad user
disable spoolss = yes
[export]
path = /export
guest ok = yes
writable = yes
END
  smbd
}

start_clients() {
  local number=2 host
  for host in "${clients[@]}"; do
    mkfifo "/run/$host.ready"
    unshare --mount --net --uts sh -c \
      "echo $host >/proc/sys/kernel/hostname; : >/run/$host.ready; exec sleep infinity" &
    echo $! >"/run/$host.process"
    : <"/run/$host.ready"
    ip link add "port-$host" up master switch type veth peer name lan netns $!
    printf '%s\n' 'link set lo up' "address add 10.7.0.$number/24 dev lan" 'link set lan up' |
      on "$host" ip -batch -
    echo "10.7.0.$((number++)) $host" >>/etc/hosts
  done
  # As --ssh-command. Its last arguments are the host and the command.
  {
    echo '#!/bin/bash'
    declare -f on
    # shellcheck disable=SC2016
    echo '[[ " $* " == *" -G "* ]] || on "${@: -2:1}" sh -c "${@: -1}"'
  } >/usr/local/bin/log-in
  chmod +x /usr/local/bin/log-in
}

# Usage: on HOST COMMAND...
on() { nsenter --target "$(<"/run/$1.process")" --mount --net --uts --wdns="$PWD" "${@:2}"; }

# Usage: mount_on HOST [OPTIONS]   Afresh, and so with empty caches.
mount_on() {
  on "$1" umount --lazy /mnt 2>/dev/null || true
  case $protocol in
    nfs3) on "$1" mount -t nfs -o "vers=3,nolock,${2:-rw}" 10.7.0.1:/export /mnt ;;
    nfs4) on "$1" mount -t nfs -o "vers=4.2,${2:-rw}" 10.7.0.1:/ /mnt ;;
    smb) wait_until on "$1" mount -t cifs -o "guest,vers=3.1.1,${2:-rw}" //10.7.0.1/export /mnt ;;
  esac
}

mount_everywhere() {
  [[ ${mounted:-} == "$protocol" ]] || for_each "${clients[*]}" mount_on HOST
  mounted=$protocol
}
