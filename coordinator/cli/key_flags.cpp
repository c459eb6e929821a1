#include "coordinator/cli/key_flags.hpp"

#include "common/program/program.hpp"
#include "coordinator/cli/passphrase.hpp"
#include "coordinator/job/open_job.hpp"

namespace counterchain {

OptionGroup key_options(Direction direction) {
  OptionGroup group{
      "Keys",
      {{"key", "FILE", "a secret key from keygen; may repeat", 'k', true},
       {"ask-passphrase", "", "ask for a passphrase on the terminal"},
       {"passphrase-file", "FILE", "take the passphrase from the file's first line"}}};
  if (direction == Direction::encrypt) {
    group.options.insert(
        group.options.begin() + 1,
        {"recipient", "FILE.pub", "a public key whose secret key will open the file; may repeat",
         'r', true});
  } else {
    group.options.push_back(
        {"no-recipient-slots", "",
         "refuse a file that was sealed only to a public key, as anyone who has that can do"});
  }
  return group;
}

Credentials credentials_from(const Options& options, Direction direction) {
  Credentials credentials;
  for (const std::string& path : options.all("key")) {
    credentials.keys.emplace_back(load_secret_key(KeyKind::secret, path));
  }
  for (const std::string& path : options.all("recipient")) {
    const std::vector<PublicKey> keys = read_public_key_file(KeyKind::recipient, path);
    if (keys.empty()) {
      throw Error(Failure::usage, path + " holds no public key");
    }
    credentials.recipients.insert(credentials.recipients.end(), keys.begin(), keys.end());
  }
  if (options.one_of({"ask-passphrase", "passphrase-file"}) == "passphrase-file") {
    credentials.passphrase = [line = read_passphrase(options.text("passphrase-file"), direction)] {
      return line;
    };
  } else if (options.is_on("ask-passphrase")) {
    credentials.passphrase = [direction] { return ask_passphrase(direction); };
  }
  if (credentials.keys.empty() && credentials.recipients.empty() && !credentials.passphrase) {
    throw Error(Failure::usage, "no key given",
                direction == Direction::encrypt
                    ? "use -k FILE, -r FILE.pub, --ask-passphrase or --passphrase-file FILE; "
                      "`counterchain keygen -o FILE` makes a key"
                    : "use -k FILE, --ask-passphrase or --passphrase-file FILE; `counterchain "
                      "inspect` shows which the file takes");
  }
  return credentials;
}

Container unlock_input(const Options& options, Input& input, const Credentials& credentials) {
  StoredHeader stored = read_header(input);
  const auto is_recipients = [](const KeySlot& slot) { return slot.kind == recipient_slot; };
  if (options.is_on("no-recipient-slots")) {
    std::erase_if(stored.header.slots, is_recipients);
  }
  if (stored.header.slots.empty()) {
    throw Error(Failure::wrong_key,
                input.name() + " has only recipient slots, which --no-recipient-slots rules out",
                "anyone with the public key could have made it");
  }
  return unlock(stored, credentials);
}

}  // namespace counterchain
