#include <fmt/core.h>

#include "coordinator/engine/run.hpp"
#include "coordinator/job/replacement.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {

std::string Engine::keygen(const std::filesystem::path& path, const NewKey& key,
                           const Control& control) {
  Run run(*state_, control);
  const bool seals = key.key_passphrase_file || key.key_passphrase;
  if (seals && key.node) {
    throw Error(Failure::usage, "a node key cannot have a passphrase, since nobody could type it");
  }
  const std::string public_path = path.string() + ".pub";
  for (const std::string& each : {path.string(), public_path}) {
    if (struct stat status{}; lstat(each.c_str(), &status) == 0) {
      throw Error(Failure::usage, each + " already exists",
                  "keygen never overwrites a key; choose another name");
    }
  }
  Replacement secret_file(path, {.mode = 0600}, run.caller());
  Replacement public_file(public_path, {}, run.caller());

  const Secret secret = Secret::random(key_size_in_text);
  const PublicKey public_key =
      key.node ? public_key_of(secret.view()) : UserKey(secret).public_key();
  std::string fingerprint = to_hex(fingerprint_of(public_key));
  Secret text = Secret::joined(
      bytes_of(fmt::format("# Keep this secret. Fingerprint: {}\n", fingerprint)),
      key_to_text(key.node ? KeyKind::node_secret : KeyKind::secret, secret.view()).view());
  text = Secret::joined(text.view(), bytes_of("\n"));
  if (seals) {
    const Keys lock{.passphrase_file = key.key_passphrase_file,
                    .passphrase = key.key_passphrase,
                    .cost = key.cost};
    const Credentials credentials = run.keys().credentials(lock, KeyUse::sealing);
    text = Secret(sealed_bytes(
        create_container(Scheme(), default_segment_size, credentials, run.caller()), text.view()));
  }
  secret_file.write(0, text.view());
  public_file.write(
      0, bytes_of(
             public_key_to_text(key.node ? KeyKind::node_public : KeyKind::recipient, public_key) +
             "\n"));
  // In this order, there is never a public key to seal to whose secret is missing.
  secret_file.commit();
  public_file.commit();
  return fingerprint;
}

}  // namespace counterchain
