#!/usr/bin/env bash
# Makes a tree with everything that an archive must keep. Usage: awkward_tree.sh DIR
set -euo pipefail
mkdir "$1"
cd "$1"

mkdir -p empty 'a b/c' a a.b sticky read-only
: >nothing
head -c 5243003 /dev/urandom >large
head -c 1048576 /dev/urandom >one-segment
for number in {1..40}; do
  head -c $((number * number * 37)) /dev/urandom >"a b/c/$number"
done
for name in $'new\nline' $'stray\xff\xfe' $'\e[31mred' 'per%41cent' 'back\slash' -dash ' ' '*' \
  'é' $'e\xcc\x81' .counterchain-0.tmp "$(printf 'n%.0s' {1..255})" a/z a.b/z; do
  printf %s "$name" >"./$name"
done

truncate -s 200M sparse only-hole
for mebibyte in 3 70 71; do
  head -c 70000 /dev/urandom | dd of=sparse bs=1M seek=$mebibyte conv=notrunc status=none
done
printf end | dd of=hole-first bs=1M seek=9 status=none

ln -s large link
ln -s $'/no/such\nplace \xff' dangling
ln -s .. a/up
ln large a/hard
ln large 'a b/hard'
ln nothing nothing-too
ln -P link link-too

setfattr -n user.note -v 0x00ff200a25 large
setfattr -n user.empty a
setfacl -m u:12345:rw,g:54321:r one-segment
setfacl -d -m u:12345:rx a.b
setfattr -n user.kept -v yes hole-first
if ((EUID == 0)); then
  chown -h 12345:54321 link sparse 'a b' ./-dash
  setfattr -h -n trusted.mark -v 1 dangling
  chmod 0 a/z
fi
echo inside >read-only/file
chmod 6755 ./-dash
chmod 1777 sticky
chmod 444 hole-first
chmod 555 read-only
chmod 750 .
touch -d '1901-12-14 01:02:03.000000001' nothing
touch -d '2400-01-01 00:00:00.999999999' one-segment
touch -h -d '1969-12-31 23:59:59.5' link empty
