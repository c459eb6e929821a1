#include "coordinator/cli/key_flags.hpp"

#include <fcntl.h>
#include <termios.h>

#include <array>

#include "common/base/file.hpp"
#include "common/base/text.hpp"
#include "common/program/cleanup.hpp"
#include "common/program/program.hpp"

namespace counterchain {
namespace {

Secret first_line(const Secret& text, const std::string& where) {
  Secret line(bytes_of(split(text_of(text.view()), '\n').front()));
  // All of it, since a binary file may happen to start with a short line of text.
  if (!is_utf8(text.view())) {
    throw Error(Failure::usage, where + " is not UTF-8 text",
                "a passphrase is text; for a random secret, use `counterchain keygen`");
  }
  if (holds_key_text(text_of(text.view()))) {
    throw Error(Failure::usage, where + " is from a key file, and would be no secret",
                "give a key file with -k or -r");
  }
  if (line.empty()) {
    throw Error(Failure::usage, where + " is empty");
  }
  return line;
}

Secret ask(const File& terminal, std::string_view prompt) {
  const Cleanup restore = Cleanup::restore_terminal(terminal.descriptor());
  termios settings{};
  tcgetattr(terminal.descriptor(), &settings);
  settings.c_lflag = (settings.c_lflag & ~ECHO) | ECHONL | ICANON;
  tcsetattr(terminal.descriptor(), TCSANOW, &settings);
  terminal.write(bytes_of(prompt));

  // A terminal's longest line.
  Secret typed(4096);
  std::size_t size = 0;
  while (size < typed.size() && terminal.read(typed.writable().subspan(size, 1)) == 1 &&
         typed.view()[size] != '\n') {
    ++size;
  }
  return first_line(Secret(typed.view().first(size)), "the passphrase");
}

Secret ask_passphrase(Direction direction) {
  const File terminal(open("/dev/tty", O_RDWR | O_CLOEXEC), "the terminal");
  if (terminal.descriptor() < 0) {
    throw Error(Failure::usage, "there is no terminal on which to ask for a passphrase",
                "use --passphrase-file FILE");
  }
  Secret passphrase = ask(terminal, "Passphrase: ");
  if (direction == Direction::encrypt && passphrase != ask(terminal, "Passphrase again: ")) {
    throw Error(Failure::usage, "the two passphrases differ");
  }
  return passphrase;
}

}  // namespace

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
    const std::string path = options.text("passphrase-file");
    credentials.passphrase =
        [line = first_line(read_text_file(path), "the passphrase in " + path)] { return line; };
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

}  // namespace counterchain
