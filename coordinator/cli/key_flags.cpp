#include "coordinator/cli/key_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "coordinator/cli/passphrase.hpp"

namespace counterchain {
namespace {

std::vector<std::filesystem::path> paths_from(const Options& options, std::string_view flag) {
  const std::vector<std::string> all = options.all(flag);
  return {all.begin(), all.end()};
}

// One source's keys beside another's could be meant as more keys, or as the only ones.
void refuse_mixed_sources(const Options& options) {
  std::vector<std::string_view> given;
  for (const std::string_view flag : {std::string_view("key"), std::string_view("recipient"),
                                      options.one_of({"ask-passphrase", "passphrase-file"})}) {
    if (options.has(flag)) {
      given.push_back(flag);
    }
  }
  if (given.empty()) {
    return;
  }
  const auto [earlier, later] =
      std::ranges::minmax(given, {}, [&](std::string_view flag) { return options.source(flag); });
  if (options.source(earlier) != options.source(later)) {
    throw Error(
        Failure::usage,
        fmt::format(
            "--{} is given, and a config file has `{} = {}`: should that open the result too?",
            later, earlier, without_keys(options.text(earlier))),
        fmt::format("if so, give --{} as well; if not, add --no-configured-keys", earlier));
  }
}

// The flags of the keys that open a file, or those that seal it, start with `prefix`.
Keys keys_named(const Options& options, const std::string& prefix,
                const std::function<Secret()>& ask) {
  Keys keys{.keys = paths_from(options, prefix + "key"),
            .recipients = paths_from(options, prefix + "recipient"),
            .no_recipient_slots = options.is_on("no-recipient-slots"),
            .trust_archive = options.is_on("trust-archive")};
  const PassphraseFlags own = passphrase_from(options, prefix);
  keys.passphrase_file = own.file;
  if (own.asks) {
    keys.passphrase = ask;
  }
  const PassphraseFlags of_keys = passphrase_from(options, "key-");
  keys.key_passphrase_file = of_keys.file;
  if (of_keys.asks) {
    keys.key_passphrase = [](const std::filesystem::path& key) {
      return ask_passphrase("Passphrase for " + printable(key.string()));
    };
  }
  return keys;
}

}  // namespace

PassphraseFlags passphrase_from(const Options& options, const std::string& prefix) {
  const std::string ask = "ask-" + prefix + "passphrase";
  const std::string file = prefix + "passphrase-file";
  if (options.one_of({ask, file}) == file) {
    return {.file = options.text(file)};
  }
  return {.asks = options.is_on(ask)};
}

OptionGroup key_options(Direction direction) {
  OptionGroup group{"Keys",
                    {{"key", "FILE", "a secret key from keygen; may repeat", 'k', true},
                     {"ask-passphrase", "", "ask for a passphrase on the terminal"},
                     {"passphrase-file", "FILE", "take the passphrase from the file's first line"},
                     {"ask-key-passphrase", "", "ask for the passphrase of a sealed key file"},
                     {"key-passphrase-file", "FILE", "take that from the file's first line"}}};
  if (direction == Direction::encrypt) {
    group.options.insert(
        group.options.begin() + 1,
        {"recipient", "FILE.pub", "a public key whose secret key will open the file; may repeat",
         'r', true});
    group.options.push_back(
        {"no-configured-keys", "", "seal to none of a config file's keys, if others are given"});
  } else {
    group.options.push_back(
        {"no-recipient-slots", "",
         "refuse a file that was sealed only to a public key, as anyone who has that can do"});
  }
  return group;
}

Keys keys_from(const Options& options, Direction direction) {
  if (direction == Direction::decrypt) {
    return keys_named(options, "", [] { return ask_passphrase("Passphrase"); });
  }
  Options own = options;
  if (options.is_on("no-configured-keys")) {
    own.keep_latest_of({"key", "recipient", "passphrase-file", "ask-passphrase"});
  }
  refuse_mixed_sources(own);
  return keys_named(own, "", [] { return ask_new_passphrase("Passphrase"); });
}

OptionGroup new_key_options() {
  return {"New keys, which replace all the old ones",
          {{"new-key", "FILE", "a secret key; may repeat", 0, true},
           {"new-recipient", "FILE.pub", "a public key; may repeat", 0, true},
           {"ask-new-passphrase", "", "ask for a passphrase on the terminal"},
           {"new-passphrase-file", "FILE", "take the passphrase from the file's first line"}}};
}

Keys new_keys_from(const Options& options) {
  // The command line's are all the new keys: a configured one may be the one to be revoked.
  Options own = options;
  own.keep_latest_of({"new-key", "new-recipient", "new-passphrase-file", "ask-new-passphrase"});
  return keys_named(own, "new-", [] { return ask_new_passphrase("New passphrase"); });
}

}  // namespace counterchain
