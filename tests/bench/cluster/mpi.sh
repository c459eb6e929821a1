# shellcheck shell=bash disable=SC2154 # cluster.sh sets the variables.
# Our transport against MPI's scatter and gather, around the same kernels.
# Waiting ranks sleep instead of polling.

scatter_gather=${bin%/*}/tests/bin/scatter_gather

# Usage: time_mpi HOST_COUNT SCATTER_GATHER_ARGUMENT...
time_mpi() {
  # Only TCP may carry data, and a piece under the eager limit leaves without a handshake.
  lab run coordinator mpirun --allow-run-as-root --bind-to none --stdin none \
    --host "coordinator,$(seq -s , -f node%g "$1")" --mca orte_tmpdir_base "$state" \
    --mca plm_rsh_agent "$PWD/tests/bench/cluster/mpi_shell.sh" --mca plm_rsh_no_tree_spawn 1 \
    --mca pml ob1 --mca btl tcp,self \
    --mca btl_tcp_eager_limit 262144 --mca btl_tcp_max_send_size 262144 \
    "$scatter_gather" "${@:2}" | sed "s/^/$1 /" >>"$state/baselines"
}

# The kernels are scalar, as the papers' are. BYTES is an expression, which may use `nodes`.
# No PIECE or AHEAD that was tried in the lab did clearly better than those below.
# Usage: compare_with_mpi WHAT CIPHER MODE BYTES PIECE AHEAD LINK [LAB_FLAG...]
compare_with_mpi() {
  local what="\`$2\` in \`$3\`, $1 at $7" cipher=$2 mode=$3 bytes=$4 piece=$5 ahead=$6 link=$7
  local round nodes ours='' whole='' pieces=''
  raise_insecure --link "$link" "${@:8}"
  for ((round = $(rounds_at "$link"); round > 0; --round)); do
    for nodes in "${host_counts[@]}"; do
      undisturbed time_mpi "$nodes" "$cipher" "$mode" scalar $((bytes)) "$ahead" 0 "$piece"
      sweep --cipher "$cipher" --mode "$mode" --kernel scalar --sizes $((bytes)) --nodes "$nodes"
    done
  done
  for nodes in "${host_counts[@]}"; do
    ours+=" $(our_best "$cipher" "$mode" $((bytes)) "$nodes")"
    whole+=" $(baseline_best "$nodes 0")"
    pieces+=" $(baseline_best "$nodes $piece")"
  done
  baseline_row "$what, against one MPI scatter and gather" "$ours" "$whole"
  baseline_row "The same, against MPI pipelined in pieces of $((piece / 1000)) kB" "$ours" "$pieces"
}

bench_mpi() {
  local cipher megabytes
  install_packages libopenmpi-dev openmpi-bin
  [[ -x $scatter_gather ]] || TARGETS=scatter_gather scripts/build.sh --benchmarks >&2
  compare_with_mpi "1 MB" 2des ecb 1000000 4000 2 100mbit
  for cipher in speck speck-5r; do
    compare_with_mpi "4 MB" $cipher ctr-triangular 4000000 16000 2 1gbit
  done
  # A cap works in periods of 20 ms, which is over a tenth of the shorter job.
  for megabytes in 1 4; do
    compare_with_mpi "$megabytes MB for each host of 0.2 core" 2des ecb \
      "nodes * ${megabytes}000000" 32000 4 1gbit --cpu 0.2
  done
}
