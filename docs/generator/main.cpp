// Usage: generate_docs SHARE_DIRECTORY

#include <filesystem>

#include "common/program/program.hpp"
#include "coordinator/io/output.hpp"
#include "docs/generator/pages.hpp"
#include "worker/usage.hpp"

namespace counterchain {
namespace {

int generate(const std::vector<std::string>& arguments) {
  const auto write = [&](const std::string& name, const std::string& content) {
    const std::filesystem::path path = std::filesystem::path(arguments.at(0)) / name;
    std::filesystem::create_directories(path.parent_path());
    const auto output = open_output(path, {.force = true});
    output->write(0, bytes_of(content));
    output->commit();
  };
  const std::vector<Command> all = commands();
  for (const Command& command : all) {
    const std::string name(command.name);
    write("man/man1/counterchain-" + name + ".1",
          man_page("counterchain " + name, usage_of(command)));
  }
  write("man/man1/counterchain-worker.1", man_page("counterchain-worker", worker_usage()));
  write("man/man1/counterchain.1", overview_man_page(command_groups()));
  for (const std::string program : {"counterchain", "counterchain-worker"}) {
    write("bash-completion/completions/" + program, bash_completion(all, worker_usage()));
  }
  return 0;
}

}  // namespace
}  // namespace counterchain

int main(int argc, char** argv) {
  return counterchain::run_program(argc, argv, counterchain::generate);
}
