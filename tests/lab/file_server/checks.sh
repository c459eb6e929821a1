# shellcheck shell=bash disable=SC2154 # init.sh sets the variables.
# Each check has a directory that is $stored on the server and $dir on the clients. It starts in
# another, which is local.

# Usage: on_a COMMAND ARGUMENT...
on_a() { on a counterchain "$@" -k /tmp/key; }
on_workers() { on_a "$@" --ssh b,c --ssh-command log-in --shared /mnt; }
on_server() { counterchain "$@" -k /tmp/key; }
random_file() { head -c "$2" /dev/urandom >"$1"; }

# Usage: expect_restores ARCHIVE TREE   Both as the server sees them.
expect_restores() {
  rm -rf restored
  on_server extract "$1" -o restored
  diff -r "$2" restored
}

# Usage: hold_open HOST FILE...   Until let_go.
hold_open() {
  # shellcheck disable=SC2016
  on "$1" bash -c 'for file; do exec {held}<"$file"; done
    touch holding; while [[ -e holding ]]; do sleep 0.2; done' - "${@:2}" &
  holder=$!
  wait_until test -e holding
}

let_go() {
  rm holding
  wait "$holder"
}

has_staged_data() { [[ -n $(find "$1" -type f -name '.counterchain-*' -size +64k 2>/dev/null) ]]; }

check_round_trip() {
  mkdir -p "$stored/tree/folder"
  random_file "$stored/tree/large" 5000001
  echo text >"$stored/tree/folder/small"
  on_workers encrypt "$dir/tree/large" -o "$dir/sealed"
  on_workers decrypt "$dir/sealed" -o "$dir/opened"
  cmp "$stored/tree/large" "$stored/opened"
  # Enough for the workers to walk it, and to make its files.
  for number in {1..40}; do echo "$number" >"$stored/tree/folder/$number"; done
  on_workers archive "$dir/tree" -o "$dir/box"
  on_workers extract "$dir/box" -o "$dir/out"
  diff -r "$stored/tree" "$stored/out"
  # As a client sees them, since a mount may round times.
  diff <(on a sh -c "stat -c %y $dir/tree/folder $dir/tree/folder/*") \
    <(on a sh -c "stat -c %y $dir/out/folder $dir/out/folder/*")
}

# One host writes, and another, whose cache has seen the archive, prunes it under a reader.
check_history() {
  mkdir "$stored/tree"
  seq 100000 >"$stored/tree/log"
  random_file "$stored/tree/dropped" 300000
  on_workers archive "$dir/tree" -o "$dir/box"
  on b counterchain verify "$dir/box" -k /tmp/key
  rm "$stored/tree/dropped"
  on a sh -c "echo more >>$dir/tree/log"
  on_workers archive "$dir/tree" -o "$dir/box" --update --delete
  local latest=("$stored"/box/snapshots/*00000002*)
  hold_open a "${latest[@]/#"$stored"/$dir}"
  on b counterchain prune "$dir/box" -k /tmp/key --keep-last 1 --ssh c --ssh-command log-in --shared /mnt
  let_go
  (($(cat "$stored"/box/packs/* | wc -c) < 300000))
  on_a extract "$dir/box" -o out
  diff -r "$stored/tree" out
}

# One host sees another's renewals, and takes over when that is suspended.
check_lease() {
  mkdir tree
  echo text >tree/file
  random_file slow 24000000
  on_server archive tree -o "$stored/box"
  local update=(on b counterchain archive tree -o "$dir/box" -k /tmp/key --update) status=0
  on a sh -c "echo \$\$ >job; exec counterchain archive slow -o $dir/box -k /tmp/key --update \
    --threads 1 --pack-size 1MiB --cipher 3des --mode cbc --kernel scalar --allow-weak" 2>said &
  local job=$!
  wait_until test -s "$stored/box/lock"
  expect_exit 2 'process [0-9]+ on a' "${update[@]}"
  kill -STOP "$(<job)"
  # It would otherwise wait for 30 s.
  sed -i 's/ 30000 / 500 /' "$stored/box/lock"
  "${update[@]}"
  kill -CONT "$(<job)"
  wait $job || status=$?
  cat said
  ((status == 3))
  on_server verify "$stored/box"
  expect_restores "$stored/box" tree
  [[ $(ls -A "$stored/box") != *@(lock|lease)* ]]
}

# The guest's own, through the workers both ways. It is too slow to run unless named.
check_usr() {
  local kept=(-printf '%P %y %m %U %G %l %n %Ts\n')
  # SMB without its POSIX extensions has no owners or links, so there it holds only the archive.
  if [[ $protocol == smb ]]; then
    on_a archive /usr -o "$dir/box"
    on b counterchain extract "$dir/box" -o out -k /tmp/key
  else
    cp -a /usr "$stored/usr"
    on_workers archive "$dir/usr" -o "$dir/box"
    on_workers extract "$dir/box" -o "$dir/out"
    ln -s "$stored/out" out
  fi
  diff -r --no-dereference /usr/ out/
  diff <(find /usr/ ! -type d "${kept[@]}" | sort) <(find out/ ! -type d "${kept[@]}" | sort)
}

check_replaced_while_open() {
  mkdir "$stored/tree" "$stored/out"
  echo new >"$stored/tree/file"
  echo old >"$stored/out/file"
  on_server encrypt "$stored/out/file" -o "$stored/sealed"
  on_server archive "$stored/out" -o "$stored/box"
  on_a rekey "$dir/sealed" --new-key /tmp/key
  [[ $(on_server decrypt "$stored/sealed") == old ]]

  local snapshots=("$stored"/box/snapshots/*)
  hold_open a "$dir"/{sealed,out/file} "${snapshots[@]/#"$stored"/$dir}"
  on_a encrypt "$dir/tree/file" -o "$dir/sealed" --force
  on_a archive "$dir/tree" -o "$dir/box" --update
  on_a extract "$dir/box" -o "$dir/out" --force
  let_go
  [[ $(on_server decrypt "$stored/sealed") == new && $(<"$stored/out/file") == new ]]
  on_server verify "$stored/box"
}

check_finished_write() {
  mkdir "$stored/tree"
  echo start >"$stored/tree/log"
  on_a archive "$dir/tree" -o box
  on a ls -l "$dir/tree"
  on b sh -c "echo end >>$dir/tree/log; echo new >$dir/tree/more"
  on_a archive "$dir/tree" -o box --update
  expect_restores box "$stored/tree"
}

check_times_on_workers() {
  mkdir tree
  for name in {1..12}; do random_file "tree/$name" 500000; done
  touch -d 2020-02-02 tree/*
  on_server archive tree -o "$stored/box"
  on_workers extract "$dir/box" -o "$dir/out"
  # SMB's clients close a file some time after their programs have.
  [[ $protocol != smb ]] || sleep 6
  diff -r tree "$stored/out"
  diff <(stat -c %Y tree/*) <(stat -c %Y "$stored"/out/*)
}

check_case_twins() {
  mkdir tree
  echo upper >tree/Name
  echo lower >tree/name
  on_server archive tree -o box
  for _ in 1 2; do
    expect_exit 3 'out/name' on_a extract box -o "$dir/out" --force
    [[ $(cat "$stored"/out/*) == upper ]]
  done
}

check_swapped_directory() {
  mkdir "$stored"/{now,next}
  echo one >"$stored/now/file"
  echo two >"$stored/next/file"
  touch -d 2020-02-02 "$stored"/*/file
  on b cat "$dir/now/file"
  on a cat "$dir/now/file"
  on c sh -c "cd $dir; mv now old; mv next now"
  on_a archive "$dir/now" -o "$dir/box" --ssh b --ssh-command log-in --shared /mnt 2>said
  expect_restores "$stored/box" "$stored/now"
  diff /dev/null said
}

check_remade_output() {
  mkdir "$stored/tree"
  echo text >"$stored/tree/file"
  for _ in 1 2; do
    on a rm -rf "$dir/box"
    on_a archive "$dir/tree" -o "$dir/box" --ssh b --ssh-command log-in --shared /mnt
  done
  expect_restores "$stored/box" "$stored/tree"
}

# Usage: export_disk MOUNT_OPTIONS MKFS_COMMAND...   As $stored/disk.
export_disk() {
  truncate -s 128M disk
  "${@:2}" disk >/dev/null
  mkdir "$stored/disk"
  mount -o "loop,$1" disk "$stored/disk"
  export_directory "$stored/disk" "$(stat -c %i "$stored")"
}

# Each btrfs subvolume numbers its own files, and NFS shows them all as one device.
check_repeated_inodes() {
  export_disk rw mkfs.btrfs -q
  local tree=$stored/disk/tree
  btrfs -q subvolume create "$tree"
  btrfs -q subvolume create "$stored/disk/backups"
  mkdir "$tree/folder"
  echo old >"$tree/folder/file"
  ln "$tree/folder/file" "$tree/link"
  btrfs -q subvolume snapshot "$tree" "$tree/earlier"
  rmdir "$tree/earlier/earlier" 2>/dev/null || true
  echo new >"$tree/link"
  on_a archive "$dir/disk/tree" -o "$dir/disk/backups/box"
  [[ $(on a stat -c %d:%i "$dir"/disk/{tree/folder,backups/box} | uniq | wc -l) == 1 ]]
  expect_restores "$stored/disk/backups/box" "$tree"
  [[ restored/link -ef restored/folder/file && restored/earlier/link -ef restored/earlier/folder/file ]]
}

check_others_write_error() {
  export_disk usrquota mkfs.ext4 -q -O quota
  chmod 777 "$stored/disk"
  setquota -u 1234 0 64 0 0 "$stored/disk"
  mkdir tree
  echo text >tree/file
  on_server archive tree -o "$stored/box"
  expect_exit 1 quota on a setpriv --reuid 1234 dd if=/dev/zero of="$dir/disk/full" bs=1M count=2
  on_a extract "$dir/box" -o "$dir/disk/out"
  diff -r tree "$stored/disk/out"
}

# Without noatime, reading would make the client ask for the times again.
check_torn_input() {
  mount_on a noatime
  random_file "$stored/data" 8000000
  mkfifo sealed
  on_a encrypt "$dir/data" --threads 1 --segment-size 64KiB >sealed 2>said &
  local job=$! status=0
  {
    head -c 100000 >/dev/null
    on b sh -c "echo changed 1<>$dir/data"
    cat >/dev/null
  } <sealed
  wait $job || status=$?
  ((status == 3))
  grep 'changed while' said
}

check_terminated() {
  mkdir tree "$stored/out"
  dd if=/dev/zero of=tree/zeros bs=1M count=40 status=none
  on_server archive tree -o "$stored/box"
  on a sh -c "echo \$\$ >job; exec counterchain extract $dir/box -o $dir/out -k /tmp/key" &
  wait_until has_staged_data "$stored/out"
  kill "$(<job)"
  local status=0
  wait $! || status=$?
  ((status == 128 + 15))
  diff /dev/null <(ls "$stored/out")
  on b counterchain extract "$dir/box" -o "$dir/out" -k /tmp/key
  diff -r tree "$stored/out"
}

# Usage: link_to_server HOST up|down   Its link to the other clients stays.
link_to_server() {
  on "$1" ip route "$([[ $2 == down ]] && echo add || echo delete)" blackhole 10.7.0.1
}

check_stalled_worker() {
  random_file plain 24000000
  on_server encrypt plain -o "$stored/sealed"
  on_workers decrypt "$dir/sealed" -o "$dir/opened" &
  local job=$! first
  wait_until has_staged_data "$stored"
  first=$(stat -c %i "$stored"/.counterchain-*)
  link_to_server c down
  wait $job || true
  link_to_server c up
  cmp plain "$stored/opened"
  [[ $(stat -c %i "$stored/opened") != "$first" ]]
}

check_plain_acl() {
  mkdir "$stored/tree"
  echo text >"$stored/tree/file"
  on_a archive "$dir/tree" -o box
  on_server extract box -o out 2>said
  diff /dev/null said
  [[ $(stat -c %a out out/file | xargs) == '755 644' ]]

  chmod 600 "$stored/tree/file"
  setfacl -m u:1234:rw "$stored/tree/file"
  on_a archive "$dir/tree" -o box --update
  on_a extract box -o "$dir/out"
  diff <(getfacl -c "$stored/tree/file") <(getfacl -c "$stored/out/file")
  on_server extract box -o other
  getfacl -c other/file | grep -x 'group::---'
}

check_outage() {
  random_file "$stored/plain" 24000000
  on_workers encrypt "$dir/plain" -o "$dir/sealed" --timeout 8 &
  local job=$!
  wait_until has_staged_data "$stored"
  rpc.nfsd 0
  sleep 12
  [[ ! -e $stored/sealed ]]
  start_nfs
  wait $job
  on_server decrypt "$stored/sealed" | cmp - "$stored/plain"
}
