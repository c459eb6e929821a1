#include <fmt/core.h>

#include "common/container/user_key.hpp"
#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/job/replacement.hpp"

namespace counterchain {
namespace {

int run(const Options& options) {
  const std::string path = options.text("output", "-");
  if (path == "-") {
    throw Error(Failure::usage, "keygen needs -o FILE");
  }
  const std::string public_path = path + ".pub";
  for (const std::string& each : {path, public_path}) {
    if (struct stat status{}; lstat(each.c_str(), &status) == 0) {
      throw Error(Failure::usage, each + " already exists",
                  "keygen never overwrites a key; choose another name");
    }
  }
  const bool node = options.is_on("node");
  const Secret secret = Secret::random(key_size_in_text);
  const PublicKey public_key = node ? public_key_of(secret.view()) : UserKey(secret).public_key();
  const std::string fingerprint = to_hex(fingerprint_of(public_key));

  Replacement secret_file(path, {.mode = 0600});
  const Secret text = Secret::joined(
      bytes_of(fmt::format("# Keep this secret. Fingerprint: {}\n", fingerprint)),
      key_to_text(node ? KeyKind::node_secret : KeyKind::secret, secret.view()).view());
  secret_file.write(0, Secret::joined(text.view(), bytes_of("\n")).view());
  Replacement public_file(public_path, {});
  public_file.write(
      0, bytes_of(public_key_to_text(node ? KeyKind::node_public : KeyKind::recipient, public_key) +
                  "\n"));
  // In this order, there is never a public key to seal to whose secret is missing.
  secret_file.commit();
  public_file.commit();
  log::info(fmt::format("wrote {} and {} (fingerprint {})", path, public_path, fingerprint));
  return 0;
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .synopsis = "-o FILE [--node]",
          .summary = "Make a secret key and its public key",
          .examples = {"counterchain keygen -o my.key",
                       "counterchain keygen --node -o coordinator.key"},
          .options = {{"Key",
                       {{"output", "FILE", "the secret key; the public one goes to FILE.pub", 'o'},
                        {"node", "", "make a network key for a coordinator or a worker"}}}},
          .run = run};
}

}  // namespace counterchain
