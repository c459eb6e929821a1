# shellcheck shell=bash disable=SC2154 # lab.sh sets the variables.
# Hosts that boot systemd in a container, each on its own overlay of the image, reached by SSH.

lab_users=(alice bob)
# Ansible's account. Its number leaves the users' free on every host.
login=admin login_uid=2000

make_ssh_settings() {
  ssh-keygen -q -t ed25519 -N '' -f "$state/ssh_key"
  ssh-keygen -q -t ed25519 -N '' -f "$state/host_key"
  echo "* $(<"$state/host_key.pub")" >"$state/known_hosts"
  mkdir -m 0700 "$state/sockets"
  cat >"$state/ssh_config" <<END
User root
IdentityFile $state/ssh_key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile $state/known_hosts
UpdateHostKeys no
BatchMode yes
ConnectTimeout 10
KexAlgorithms curve25519-sha256
ControlMaster auto
ControlPath $state/sockets/%r@%h:%p
ControlPersist 10m
LogLevel error
END
}

make_inventory() {
  cat >"$state/inventory.yml" <<END
all:
  vars:
    ansible_user: $login
    ansible_python_interpreter: /usr/bin/python3
  children:
    counterchain_coordinators:
      hosts:
        coordinator:
      vars:
        counterchain_users: [$(IFS=, && echo "${lab_users[*]}")]
    counterchain_workers:
      hosts:
        node[1:$(nodes | wc -l)]:
END
}

# Replaces this shell.
boot() {
  local host=$state/$1 binds=(--bind="$state/share:/share" --bind-ro="$image/mirror:/srv/mirror")
  [[ ! -e /dev/fuse ]] || binds+=(--bind=/dev/fuse)
  mkdir -p "$host"/{changes/etc/ssh/sshd_config.d,work,root}
  cp "$state/hosts" "$host/changes/etc/hosts"
  cp "$state/host_key" "$host/changes/etc/ssh/ssh_host_ed25519_key"
  cp "$state/ssh_key.pub" "$host/changes/etc/ssh/authorized_keys"
  echo "AuthorizedKeysFile /etc/ssh/authorized_keys" >"$host/changes/etc/ssh/sshd_config.d/lab.conf"
  join_cgroups "$1"
  # The private /run keeps nspawn's own files apart from those of another lab's host of this name.
  # shellcheck disable=SC2016 # The inner shell expands these.
  exec setsid nsenter --net="$(namespace_of "$1")" \
    unshare --mount --cgroup --pid --fork --mount-proc sh -ec '
      mount -t cgroup2 none /sys/fs/cgroup
      mkdir -p /run/systemd/nspawn
      mount -t tmpfs none /run/systemd/nspawn
      mount -t overlay overlay -o "lowerdir=$0,upperdir=$1/changes,workdir=$1/work" "$1/root"
      shift
      exec "$@"' "$image/root" "$host" \
    systemd-nspawn --boot --directory="$host/root" --machine="$1" --register=no --keep-unit \
    --console=pipe --resolv-conf=off --link-journal=no "${binds[@]}"
}

# An ordinary account, whose sudo asks for a password.
add_login() {
  run "$1" sh -ec "useradd --create-home --uid $login_uid --groups sudo $login
    chpasswd --crypt-method SHA256" <<<"$login:$(<"$state/sudo_password")"
}

boot_hosts() {
  local host user deadline=$((SECONDS + 120))
  make_ssh_settings
  make_inventory
  (umask 077 && head -c 12 /dev/urandom | base64 >"$state/sudo_password")
  for host in $(hosts); do
    boot "$host" </dev/null &>"$state/$host.log" &
    disown
  done
  for host in $(hosts); do
    until (run "$host" test ! -e /run/nologin </dev/null 2>/dev/null); do
      ((SECONDS < deadline)) || fail "$host did not boot: $(tail "$state/$host.log")"
      sleep 0.2
    done
    (add_login "$host")
  done
  for user in "${lab_users[@]}"; do
    (run coordinator useradd --create-home --shell /bin/bash "$user" </dev/null)
  done
}

play() {
  booted || fail "playbooks need booted hosts"
  install_packages ansible-core
  local playbooks=${LAB_PLAYBOOKS:-$repository/ansible}
  export ANSIBLE_CONFIG=$playbooks/ansible.cfg ANSIBLE_HOME=$state/ansible
  export ANSIBLE_SSH_ARGS="-F $state/ssh_config" LC_ALL=C.UTF-8
  exec_in switch ansible-playbook -i "${LAB_INVENTORY:-$state/inventory.yml}" \
    --become-password-file "$state/sudo_password" "$playbooks/$1.yml" "${@:2}"
}
