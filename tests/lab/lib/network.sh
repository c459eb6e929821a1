# shellcheck shell=bash disable=SC2154 # lab.sh sets the variables.
# A network namespace for each host, and one for the switch. None touches this machine's own.

namespace_name() { echo "counterchain.$lab.$1"; }
namespace_of() { echo "/run/netns/$(namespace_name "$1")"; }
ip_in() { nsenter --net="$(namespace_of "$1")" ip "${@:2}"; }
tc_in() { nsenter --net="$(namespace_of "$1")" tc "${@:2}"; }

# Usage: add_namespace HOST NUMBER LINK_COMMAND...   The command makes the host's eth0.
add_namespace() {
  ip netns add "$(namespace_name "$1")"
  "${@:3}"
  # The route names the congestion control, which would otherwise be this machine's.
  ip_in "$1" -batch - <<<"link set lo up
    address add 10.77.0.$2/24 dev eth0 noprefixroute
    link set eth0 up
    route add 10.77.0.0/24 dev eth0 congctl lock cubic"
  # The kernel may have no IPv6.
  ip_in "$1" address add "fd77::$2/64" dev eth0 nodad 2>/dev/null || true
  echo "10.77.0.$2 $1" >>"$state/hosts"
}

# The switch's port is named after the host.
add_host() {
  add_namespace "$1" "$2" \
    ip_in switch link add "$1" up master eth0 type veth peer eth0 netns "$(namespace_name "$1")"
}

make_network() {
  local node
  echo "127.0.0.1 localhost" >"$state/hosts"
  # A bridge left to choose its address changes it when a link is cut.
  add_namespace switch 253 ip_in switch link add eth0 address 02:00:00:00:00:01 type bridge
  # A switch has no firewall, which would cost this machine's CPU for every packet.
  nsenter --net="$(namespace_of switch)" sh -c \
    'echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables' 2>/dev/null || true
  add_host coordinator 254
  for ((node = 1; node <= $1; ++node)); do add_host "node$node" "$node"; done
}

remove_network() {
  local path
  for path in "$(namespace_of '')"*; do
    if [[ -e $path ]]; then ip netns delete "${path##*/}"; fi
  done
}

# Under half a millisecond of traffic. A larger burst lets a whole small task through at once.
burst_for() {
  awk -v rate="$1" 'BEGIN {
    bytes = 32768 * rate * (rate ~ /gbit/ ? 1 : rate ~ /mbit/ ? 1e-3 : 0)
    printf "%.0f\n", bytes < 6144 ? 6144 : bytes }'
}

# Usage: set_link HOST RATE [BURST]
set_link() {
  local burst queue batch=65536
  case $2 in
    # The host keeps its carrier, so only silence tells either end.
    cut) ip_in switch link set "$1" nomaster; return ;;
    restored) ip_in switch link set "$1" master eth0; return ;;
    none) queue=(pfifo) ;;
    *)
      burst=${3:-$(burst_for "$2")}
      queue=(tbf rate "$2" burst "$burst" latency 20ms)
      # A network card cuts up a batch of segments for free. The shaper would spend this machine's
      # CPU on cutting any batch that is over its burst, headers included.
      [[ ${3:-} ]] || batch=$((burst * 9 / 10 < batch ? burst * 9 / 10 : batch))
      ;;
  esac
  tc_in switch qdisc replace dev "$1" root "${queue[@]}"
  tc_in "$1" qdisc replace dev eth0 root "${queue[@]}"
  ip_in "$1" link set eth0 gso_max_size "$batch"
}

traffic_of() {
  nsenter --net="$(namespace_of switch)" cat /proc/self/net/dev |
    awk -v port="$1:" '$1 == port { printf "%.0f\n", $2 + $10 }'
}
