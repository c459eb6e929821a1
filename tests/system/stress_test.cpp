#include <fmt/core.h>

#include <fstream>
#include <iterator>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using Stress = Program;

std::ptrdiff_t descriptors_of(const Process& process) {
  return std::distance(
      std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", process.id())), {});
}

std::size_t memory_of(const Process& process) {
  std::size_t pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process.id())) >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST_F(Stress, AWorkerStaysFlatOverAThousandJobsAndKilledCoordinators) {
  write_random("plain", 300'000);
  ok("counterchain keygen -o key; counterchain keygen --node -o node");
  const Worker worker = start_worker("--node-key node --allow node.pub --threads 2");
  write("cluster", worker.address + " " + read("node.pub"));
  const std::ptrdiff_t descriptors = descriptors_of(*worker.process);
  // Every twentieth coordinator is killed with tasks in flight.
  const auto run_jobs = [&](int twenties) {
    ok(fmt::format(R"(
      encrypt='counterchain encrypt -k key --cluster cluster --node-key node'
      for round in $(seq {}); do
        for job in $(seq 19); do $encrypt plain >/dev/null; done
        exec 3< <(exec $encrypt /dev/zero)
        head -c 2000000 <&3 >/dev/null
        kill -KILL $!
        exec 3<&-
      done)",
                   twenties));
    EXPECT_TRUE(eventually([&] { return descriptors_of(*worker.process) == descriptors; }));
    return memory_of(*worker.process);
  };
  const std::size_t warm = run_jobs(10);
  const std::size_t later = run_jobs(40);
  // One task leaked for each killed coordinator would be 40 MiB.
  EXPECT_LT(later, warm + 16 * mebibyte);
  RecordProperty("memory", fmt::format("{} then {}", warm, later));
}

TEST_F(Stress, FilesPastFourGibibytesWork) {
  // A counter of 2^28 belongs to the block at 4 GiB.
  EXPECT_EQ(ok(R"(
    truncate -s 4G big; echo 'the end' >> big; counterchain keygen -o key
    counterchain encrypt -k key big | counterchain decrypt -k key --offset 4GiB
    raw="--raw --mode ctr --key-hex $(printf %064d 1) --iv-hex"
    counterchain encrypt $raw $(printf %032x 0) big | tail -c 8 | counterchain decrypt $raw $(printf %032x $((1 << 28))))"),
            "the end\nthe end\n");
}

}  // namespace
}  // namespace counterchain::test
