#include <fmt/core.h>
#include <unistd.h>

#include "common/program/log.hpp"
#include "common/program/signals.hpp"
#include "coordinator/cli/cipher_picture.hpp"
#include "coordinator/cli/job_reporter.hpp"

namespace counterchain {
namespace {

// cron gives a pipe that has ended.
bool stdin_may_have_data() {
  const File input = File::duplicate(STDIN_FILENO, "stdin");
  std::uint8_t byte = 0;
  return !S_ISCHR(input.status().st_mode) && input.read_within({&byte, 1}, 1) != 0U;
}

Source source_from(const Options& options) {
  const std::string_view flag = "from-command";
  if (!options.operands().empty()) {
    options.refuse({flag}, "takes the place of IN, so give only one of them");
  } else if (options.has(flag)) {
    if (!options.on_command_line(flag) && stdin_may_have_data()) {
      throw Error(Failure::usage, "the input could be stdin, or the config file's from-command",
                  "name stdin as -, or add </dev/null to run the command");
    }
    return Source::command(options.text(flag));
  }
  return source_at(input_path(options));
}

Sink sink_from(const Options& options) {
  const std::string path = options.text("output", "-");
  return path == "-" ? Sink::descriptor(STDOUT_FILENO, "stdout")
                     : Sink::file(path, options.is_on("force"));
}

int run_keygen(const Options& options) {
  const std::string path = options.text("output", "-");
  if (path == "-") {
    throw Error(Failure::usage, "keygen needs -o FILE");
  }
  const CallSettings given = call_settings_from(options, Calls::keygen);
  const std::string fingerprint =
      Engine(given.engine, {.cleanups = program_cleanups()}).keygen(path, given.new_key);
  log::info(fmt::format("wrote {0} and {0}.pub (fingerprint {1})", path, fingerprint));
  return 0;
}

int run_encrypt(const Options& options) {
  const bool raw = options.is_on("raw");
  if (raw && options.is_on("image")) {
    return run_on_picture(options, Direction::encrypt);
  }
  const CallSettings given = call_settings_from(options, raw ? Calls::encrypt_raw : Calls::encrypt);
  run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    const Source source = source_from(options);
    return raw ? engine.encrypt_raw(source, sink_from(options), given.raw, control)
               : engine.seal(source, sink_from(options), given.keys, given.sealing, control);
  });
  return 0;
}

int run_decrypt(const Options& options) {
  const bool raw = options.is_on("raw");
  if (raw && options.is_on("image")) {
    return run_on_picture(options, Direction::decrypt);
  }
  const CallSettings given = call_settings_from(options, raw ? Calls::decrypt_raw : Calls::decrypt);
  const Report report = run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    const Source source = source_from(options);
    return raw ? engine.decrypt_raw(source, sink_from(options), given.raw, control)
               : engine.open(source, sink_from(options), given.keys, given.opening, control);
  });
  if (report.damage.empty()) {
    return 0;
  }
  std::uint64_t lost = 0;
  for (const Damage& damage : report.damage) {
    lost += damage.length;
  }
  throw Error(
      Failure::damaged,
      fmt::format("{} is damaged: {} bytes were recovered, and {} are zeros in place of lost ones",
                  source_name(input_path(options)), report.bytes - lost, lost));
}

int run_rekey(const Options& options) {
  CallSettings given = call_settings_from(options, Calls::rekey);
  // A config file's was meant for outputs.
  given.new_keys.force = options.on_command_line("force");
  const std::string path = input_path(options);
  // A config file's output was meant for other commands.
  const bool in_place = !options.on_command_line("output");
  if (in_place && path == "-") {
    throw Error(Failure::usage, "rekey needs a file to replace, or -o", "for stdout, use -o -");
  }
  run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    return in_place ? engine.rekey(path, given.keys, given.new_keys, control)
                    : engine.rekey(source_from(options), sink_from(options), given.keys,
                                   given.new_keys, control);
  });
  return 0;
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .synopsis = "-o FILE [--node]",
          .summary = "Make a secret key and its public key",
          .examples = {"counterchain keygen -o my.key",
                       "counterchain keygen --node -o coordinator.key"},
          .everyday = {"output", "ask-key-passphrase", "node"},
          .options = options_of(Calls::keygen),
          .run = run_keygen};
}

Command encrypt_command() {
  return {
      .name = "encrypt",
      .synopsis = "[IN] [-o OUT] -k KEY [FLAGS]",
      .summary = "Encrypt and authenticate (seal) a file, or make a raw message",
      .examples = {"counterchain encrypt -k my.key data.tar -o data.tar.cch",
                   "counterchain encrypt -r my.key.pub --from-command 'pg_dump shop' -o shop.cch",
                   "counterchain encrypt --raw --key-hex-file key.hex --local 8 in -o out",
                   "counterchain encrypt --ask-passphrase notes.txt -o notes.txt.cch"},
      .everyday = {"key", "recipient", "ask-passphrase", "output", "force", "from-command", "raw",
                   "key-hex-file", "threads"},
      .options = options_of(Calls::encrypt | Calls::encrypt_raw),
      .max_operands = 1,
      .run = run_encrypt};
}

Command decrypt_command() {
  return {
      .name = "decrypt",
      .synopsis = "[IN] [-o OUT] -k KEY [FLAGS]",
      .summary = "Decrypt a sealed file, or a raw message",
      .examples = {"counterchain decrypt -k my.key data.tar.cch -o data.tar",
                   "counterchain decrypt -k my.key --offset 5GiB --length 1MiB disk.cch -o part",
                   "counterchain decrypt --raw --key-hex-file key.hex in -o out"},
      .everyday = {"key", "ask-passphrase", "output", "force", "offset", "length", "salvage", "raw",
                   "key-hex-file", "threads"},
      .options = options_of(Calls::decrypt | Calls::decrypt_raw),
      .max_operands = 1,
      .run = run_decrypt};
}

Command rekey_command() {
  return {.name = "rekey",
          .synopsis = "IN [-o OUT] -k KEY --new-key KEY [FLAGS]",
          .summary = "Change the keys that open a sealed file or an archive",
          .examples = {"counterchain rekey -k old.key --new-key new.key data.tar.cch",
                       "counterchain rekey --ask-passphrase --ask-new-passphrase sealed.key"},
          .everyday = {"key", "ask-passphrase", "new-key", "new-recipient", "ask-new-passphrase",
                       "output", "force"},
          .options = options_of(Calls::rekey),
          .max_operands = 1,
          .run = run_rekey};
}

}  // namespace counterchain
