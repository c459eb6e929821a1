#include "coordinator/cli/side_files.hpp"

#include <fcntl.h>

#include "common/program/program.hpp"

namespace counterchain {
namespace {

bool is_stats(std::string_view front) {
  const Json json = Json::parse(front, nullptr, false);
  return json.contains("retries") && json.contains("workers");
}

bool is_trace(std::string_view front) { return front.starts_with(Trace::opening); }

std::unique_ptr<Output> open_side_file(const std::string& path, bool force,
                                       bool (*is_of_its_kind)(std::string_view front),
                                       const std::vector<ProtectedFile>& kept) {
  if (std::error_code ignored; !force && std::filesystem::is_regular_file(path, ignored)) {
    Bytes front(mebibyte);
    front.resize(File::open(path, O_RDONLY).read(front));
    force = front.empty() || is_of_its_kind(text_of(front));
  }
  return open_output(path, {.force = force}, kept, program_caller());
}

}  // namespace

std::unique_ptr<Output> open_stats(const Options& options, const std::vector<ProtectedFile>& kept) {
  return options.has("stats")
             ? open_side_file(options.text("stats"), options.is_on("force"), is_stats, kept)
             : nullptr;
}

std::unique_ptr<Trace> open_trace(const Options& options, const std::vector<ProtectedFile>& kept) {
  return options.has("trace") ? std::make_unique<Trace>(open_side_file(
                                    options.text("trace"), options.is_on("force"), is_trace, kept))
                              : nullptr;
}

}  // namespace counterchain
