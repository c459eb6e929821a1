# shellcheck shell=bash disable=SC2154 # test.sh sets the variables.
# Carol has an SSH key and the portable tarball, on hosts with nothing of ours installed.

carols=/share/carol
as_carol() { lab run carol@coordinator bash -lec "cd $carols; $*"; }

make_carol() {
  install -d -m 0700 -o 3000 -g 3000 "$share/carol"
  install -m 0600 -o 3000 "$tarball" "$state/ssh_key" "$state/known_hosts" "$share/carol"
  on_all_hosts useradd --create-home --shell /bin/bash --uid 3000 carol
  on_all_hosts runuser -u carol -- tar -xf "$carols/${tarball##*/}" -C /home/carol --strip-components 1
  # shellcheck disable=SC2016 # Her shell expands this.
  as_carol 'mkdir -m 0700 ~/.ssh; mv ssh_key ~/.ssh/id_ed25519; mv known_hosts ~/.ssh
    echo "PATH=~/bin:\$PATH; umask 077" >~/.bash_profile'
  as_carol counterchain keygen -q -o key
}

remove_carol() {
  on_all_hosts userdel --force --remove carol
  rm -r "$share/carol"
}

no_worker_runs() {
  local node
  for node in "${nodes[@]}"; do
    if lab signal "$node" 0 2>/dev/null; then return 1; fi
  done
}

nothing_is_left() { no_worker_runs && ! lab run coordinator pgrep -u carol -x 'ssh|srun'; }

# Usage: use_the_cluster PREFIX PLACEMENT_FLAGS
use_the_cluster() {
  rm -rf "$share"/carol/{tree,results,archive,back}
  as_carol "$1 counterchain reproduce counter-chain --quick --repeat 1 $2 -o results"
  grep -qx '8,8,scalar,cluster,curve' <(cut -d, -f7-11 "$share/carol/results/results.csv")

  as_carol "mkdir -p tree/deep; head -c 64M /dev/urandom | split -b 1M - tree/deep/
    $1 counterchain archive tree -o archive -k key $2 --shared . --stats stats.json --force
    $1 counterchain extract archive -o back -k key $2 --shared $carols
    diff -r tree back; find tree archive back -perm /077" 2>&1 | tee "$state/printed"
  # A pack that a worker could not do would have brought a warning.
  expect_exit 1 '^$' grep -v '^salloc: ' "$state/printed"
  expect_json "$share/carol/stats.json" '[.workers[] | select(.tasks > 0)] | length == 8'
  nothing_is_left
}

# It waits for input until finish_waiting_job.
# Usage: start_waiting_job PREFIX PLACEMENT_FLAGS
start_waiting_job() {
  # The last job's log would pass for this one's until the background shell has opened it.
  rm -f "$share"/carol/{go,job,sealed} "$state/job.log"
  as_carol "$1 bash -c '{ head -c 4M /dev/zero; until test -e go; do sleep 0.1; done; } |
    (echo \$BASHPID >job; exec env --default-signal=INT counterchain encrypt -v -k key -o sealed $2)'" \
    2>"$state/job.log" &
  job=$!
  wait_until grep -s 'on 8 nodes' "$state/job.log"
}

finish_waiting_job() {
  touch "$share/carol/go"
  wait "$job"
}

# The workers would put up with far more silence than this waits for.
# Usage: kill_the_coordinator PREFIX PLACEMENT_FLAGS
kill_the_coordinator() {
  local signal killed
  for signal in INT KILL; do
    start_waiting_job "$1" "$2 --timeout 10min"
    lab signal node8 0
    as_carol "kill -s $signal $(<"$share/carol/job")"
    killed=${EPOCHREALTIME/./}
    wait_until nothing_is_left
    echo "nothing is left $(((${EPOCHREALTIME/./} - killed) / 1000)) ms after SIG$signal"
    finish_waiting_job || true
    [[ ! -e $share/carol/sealed ]]
  done
}

# Settings that suit a login, and a user of a Windows domain.
log_in_oddly() {
  cat >"$share/carol/logins" <<'END'
Host node1
  RemoteCommand tmux new -A
  RequestTTY force
  PermitLocalCommand yes
  LocalCommand touch logged-in
Host node2
  SessionType none
  StdinNull yes
  ForkAfterAuthentication yes
END
  lab run node3 tee -a /etc/passwd <<<'LAB\carol:*:3000:3000::/home/carol:/bin/sh'
  as_carol "counterchain status --ssh 'node[1-2],LAB\\carol@node3' --ssh-command 'ssh -F logins'"
  [[ ! -e $share/carol/logged-in ]]
  lab run node3 sed -i /^LAB/d /etc/passwd
}

check_tutorial() {
  make_carol
  install -m 0644 docs/tutorial.md tests/support/follow_manual.py "$share/carol"
  as_carol "mv counterchain-*.tar.gz ~
    python3 follow_manual.py tutorial.md --terminal --section 'Use eight hosts over SSH'"
  nothing_is_left
  remove_carol
}

check_ssh() {
  on_all_hosts sh -c '! ldconfig -p | grep -e libzmq -e libprotobuf -e libsodium -e libfmt'
  make_carol
  as_carol 'printf "Host alias\n  HostName node1\n" >~/.ssh/config
    counterchain status --ssh alias'
  log_in_oddly
  # shellcheck disable=SC2016 # Each node's shell expands this.
  on_nodes sh -c 'sed -i "1i printf Welcome" ~carol/.bashrc'
  use_the_cluster '' "--ssh 'node[1-8]'"
  kill_the_coordinator '' '--ssh node[1-8]'

  start_waiting_job '' '--ssh node[1-8] --timeout 6'
  lab link node2 cut
  # shellcheck disable=SC2016 # The inner shell expands this.
  wait_until bash -c '! tests/lab/lab.sh signal node2 0'
  finish_waiting_job
  nothing_is_left

  local settings=/etc/ssh/sshd_config.d/password.conf
  lab run node3 sh -ec "printf 'Match User carol\nPubkeyAuthentication no\n' >$settings; systemctl reload ssh"
  lab run carol@node4 mv bin aside
  expect_exit 4 'node1 +up.*node2 +down +ssh: connect to host node2.*node3 +down [^
]*asks for a password.*node4 +down +it lacks the program' as_carol "counterchain status --ssh 'node[1-4]' --timeout 9"
  as_carol "counterchain verify -k key sealed --ssh 'node[1-4]'"
  lab run node3 sh -ec "rm $settings; systemctl reload ssh"
  lab link node2 restored
  remove_carol
}
