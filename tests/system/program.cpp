#include "tests/system/program.hpp"

#include <fmt/core.h>

namespace counterchain::test {

std::string Program::ok(const std::string& command) const {
  const Outcome outcome = run("set -e\n" + command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
  return outcome.out;
}

void Program::refused(const std::string& command, int status, std::string_view words) const {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, status) << command << "\n" << outcome.err;
  EXPECT_THAT(outcome.err, testing::HasSubstr(std::string(words))) << command;
  const std::string lines = "\n" + outcome.err;
  EXPECT_TRUE(lines.find("\nerror: ") != std::string::npos &&
              lines.find("\nerror: ") == lines.rfind("\nerror: "))
      << command << lines;
}

Worker Program::start_worker(const std::string& flags, const std::string& address,
                             std::string_view storage) const {
  Worker worker{
      start(fmt::format("{} exec counterchain-worker --listen {} {}",
                        storage.empty() ? "" : fmt::format("on {}", storage), address, flags)),
      {}};
  constexpr std::string_view ready = "listening on ";
  const bool started = eventually([&] {
    const std::string log = worker.process->err();
    return (log.find(ready) != std::string::npos && log.ends_with('\n')) ||
           ("\n" + log).find("\nerror:") != std::string::npos;
  });
  const std::string log = worker.process->err();
  if (!started || log.find(ready) == std::string::npos) {
    throw std::runtime_error("the worker did not start: " + log);
  }
  const std::size_t from = log.find(ready) + ready.size();
  worker.address = log.substr(from, log.find('\n', from) - from);
  return worker;
}

void Program::write(std::string_view name, std::string_view content) const {
  write_file(directory / name, bytes_of(content));
}

void Program::write_random(std::string_view name, std::size_t size, std::uint64_t seed) const {
  write_file(directory / name, seeded_bytes(size, seed));
}

std::string Program::read(std::string_view name) const {
  return std::string(text_of(read_file(directory / name)));
}

}  // namespace counterchain::test
