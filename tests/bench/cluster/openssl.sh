# shellcheck shell=bash disable=SC2154 # cluster.sh sets the variables.
# One chain of ours against `openssl enc` behind a socket.

openssl_port=7800
openssl_key=000102030405060708090a0b0c0d0e0f
openssl_iv=101112131415161718191a1b1c1d1e1f

# One process serves all of a connection's messages, so none waits for it to start. It must then
# hold no bytes back: there is no padding and no output buffer, and its reads divide each message.
serve_openssl() {
  local encrypt="openssl enc -aes-128-cbc -nopad -bufsize 8000 -K $openssl_key -iv $openssl_iv"
  lab run node1 setsid --fork socat -b 65536 "TCP-LISTEN:$openssl_port,fork,nodelay" \
    "EXEC:stdbuf -o0 $encrypt" </dev/null >&2
  await_listener node1 $openssl_port
}

# Times a warm-up and five messages, as a sweep does. Usage: time_openssl BYTES
time_openssl() {
  local seconds
  head -c $((6 * $1)) /dev/urandom >"$share/plain"
  seconds=$(lab run coordinator python3 tests/bench/cluster/socket_client.py node1 $openssl_port \
    "$1" "$share/plain" "$share/replies")
  "$bin/counterchain" encrypt -q --raw --cipher aes-128 --mode cbc --padding none \
    --key-hex $openssl_key --iv-hex $openssl_iv "$share/plain" | cmp "$share/replies" - >&2
  echo "$1 $seconds" >>"$state/baselines"
}

bench_openssl() {
  local link round bytes nodes ours theirs
  install_packages openssl python3 socat
  for link in 100mbit 1gbit; do
    raise_insecure --link $link
    serve_openssl
    for bytes in 1000000 8000000; do
      for ((round = $(rounds_at $link); round > 0; --round)); do
        undisturbed time_openssl $bytes
        for nodes in "${host_counts[@]}"; do
          sweep --cipher aes-128 --mode cbc --sizes $bytes --nodes "$nodes"
        done
      done
      ours='' theirs=''
      for nodes in "${host_counts[@]}"; do
        ours+=" $(our_best aes-128 cbc $bytes "$nodes")"
        theirs+=" $(baseline_best $bytes)"
      done
      baseline_row "Raw \`cbc\`, $((bytes / 1000000)) MB of AES at $link, against \`openssl enc\` on one host" \
        "$ours" "$theirs"
    done
  done
}
