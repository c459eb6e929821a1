# shellcheck shell=bash
# A first run, a restore and an idle update of 20,000 real files.

tar_age() { tar -c tree | age -R age.pub -o out; }
find_stamps() { find tree -printf '%s %T@\n' >/dev/null; }

empty_restic() {
  rm -rf restic restic-cache
  cp -a blank restic
}

prepare_tree() {
  find_restic
  generate real_files tree 20000
  age-keygen -o age.key 2>/dev/null
  age-keygen -y age.key >age.pub
  RCLONE_CRYPT_PASSWORD=$(rclone obscure benchmark)
  export RCLONE_CRYPT_PASSWORD
  restic_in blank init
}

bench_tree() {
  take_turns 5 <<'END'
rm -rf archive; time_once archive ours archive tree -o archive
time_once uncompressed ours archive tree -o out --compression none
empty_restic; time_once 'restic backup' synced restic_in restic backup tree
rm -rf crypt; time_once 'rclone copy' synced rclone copy tree :crypt,remote=crypt:
time_once 'tar \| age' synced tar_age
END
  take_turns 5 <<'END'
time_once extract ours extract archive -o out; require_same tree out
time_once 'restic restore' synced restic_in restic restore latest --target out
time_once 'rclone copy back' synced rclone copy :crypt,remote=crypt: out
time_once unlock restic_in restic cat config --no-lock
END
  local sizes
  sizes="The files hold $(megabytes_in tree) MB, the archive $(megabytes_in archive) MB and restic's $(megabytes_in restic) MB."
  await_rest tree
  ours archive tree -o archive --update
  take_turns 15 <<'END'
time_once update ours archive tree -o archive --update
time_once find find_stamps
END
  heading
  row 'Archiving 20,000 files' archive 'restic backup' faster 2.5
  row 'Archiving 20,000 files' archive 'rclone copy' faster 2
  row 'The same, without compression' uncompressed 'tar \| age' time 1
  row 'Extracting them' extract 'restic restore' faster 2.5
  row 'Extracting them' extract 'rclone copy back' faster 2
  row 'Updating them, with nothing changed' update find time 3
  # shellcheck disable=SC2154 # table.sh sets it.
  printf '\n%s restic takes %d ms to open its repository.\n' "$sizes" $((best[unlock] / 1000))
}
