// An input is read as each kind of text file and value. No host is looked up or contacted.

#include <sys/mman.h>

#include "common/base/file.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/program/program.hpp"
#include "coordinator/pool/cluster_file.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace counterchain::fuzz {
namespace {

void test(ByteView bytes) {
  const File file(memfd_create("text", MFD_CLOEXEC), "the input");
  file.write(bytes);
  const std::string path = "/proc/self/fd/" + std::to_string(file.descriptor());
  const std::string_view text = text_of(bytes);

  attempt([&] {
    const Secret normal = read_text_file(path);
    require(
        text_of(normal.view()).find_first_of(std::string_view("\r\0", 2)) == std::string_view::npos,
        "text is normalized");
  });
  attempt([&] { read_secret_key_file(KeyKind::secret, path); });
  attempt([&] { read_public_key_file(KeyKind::node_public, path); });
  attempt([&] {
    for (const WorkerAddress& worker : read_cluster_file(path)) {
      require(worker.key.has_value(), "a cluster's workers have keys");
    }
  });
  std::vector<WorkerAddress> workers;
  if (attempt([&] { workers = parse_worker_list(text); })) {
    require(attempt([&] { parse_worker_list(workers.back().name); }),
            "a worker's name is an address");
  }
  attempt([&] {
    const std::vector<OptionGroup> groups{
        general_options(), {"", {{"key", "FILE", "", 'k', true}, {"threads", "N", ""}}}};
    Options options(groups, {});
    options.add_config(path, Origin::config_file, groups);
    options.count("threads", 1, 8, 1);
    options.one_of({"quiet", "verbose"});
  });
  attempt([&] { from_hex(text); });
  attempt([&] { parse_size(text, "the size"); });
  attempt([&] { require(parse_seconds(text, "the time") >= 0, "a time is not negative"); });
}

}  // namespace
}  // namespace counterchain::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  counterchain::fuzz::test({data, size});
  return 0;
}
