#include "coordinator/engine/settings.hpp"

namespace counterchain {
namespace {

std::vector<SettingRow> setting_rows(Calls calls, CallSettings& to) {
  using enum Calls;
  constexpr Calls seals = encrypt | archive;
  constexpr Calls opens = decrypt | extract | list | verify | rekey | snapshots | diff | prune;
  constexpr Calls raw = encrypt_raw | decrypt_raw;
  constexpr Calls messages = encrypt | decrypt | raw;
  constexpr Calls writes = messages | archive | extract;
  constexpr Calls jobs = writes | verify | rekey | prune;
  constexpr Calls remote = jobs | measure | status;
  constexpr SettingTraits text_file{.reads_text = true};
  constexpr SettingTraits letter_o{.letter = 'o'};
  constexpr std::string_view which_snapshot =
      "an ID or its start, latest (default), latest~N, or the last by a date or a time";
  Placement& place = to.engine.placement;

  // clang-format off
  const std::vector<std::pair<SettingGroup, std::vector<SettingRow>>> table{
    {{"Keys", "is for sealed files; --raw takes --key-hex or --key-hex-file"}, {
      {"key", "FILE", "a secret key from keygen; may repeat",
       seals | opens, &to.keys, {.letter = 'k', .keyword = "keys", .reads_text = true}},
      {"recipient", "FILE.pub", "a public key whose secret key will open the file; may repeat",
       seals, &to.keys.recipients, {.letter = 'r', .keyword = "recipients", .reads_text = true}},
      {"recipient", "FILE.pub",
       "the archive's other keys, without which it merges only the packs of one run; may repeat",
       prune, &to.keys.recipients, {.letter = 'r', .keyword = "recipients", .reads_text = true}},
      {"ask-passphrase", "", "ask for a passphrase on the terminal", seals,
       member::Passphrase{&to.keys.passphrase, "Passphrase", true}, {.keyword = "passphrase"}},
      {"ask-passphrase", "", "ask for a passphrase on the terminal", opens,
       member::Passphrase{&to.keys.passphrase, "Passphrase"}, {.keyword = "passphrase"}},
      {"passphrase-file", "FILE", "take the passphrase from the file's first line",
       seals | opens, &to.keys.passphrase_file, text_file},
      {"ask-key-passphrase", "", "ask for the passphrase of a sealed key file",
       seals | opens | load_key, &to.keys.key_passphrase, {.keyword = "key_passphrase"}},
      {"key-passphrase-file", "FILE",
       "take a sealed key file's passphrase from this file's first line",
       seals | opens | load_key, &to.keys.key_passphrase_file, text_file},
      {"no-configured-keys", "", "seal to none of a config file's keys, if others are given",
       seals | encrypt_raw},
      {"no-recipient-slots", "",
       "refuse a file that is sealed only to a public key, since anyone could have made it",
       opens, &to.keys.no_recipient_slots},
      {"trust-archive", "",
       "trust snapshots that anyone with your public key could have made",
       archive | extract | list | verify | rekey | diff | prune, &to.keys.trust_archive}}},

    {{"New keys, which replace all the old ones"}, {
      {"new-key", "FILE", "a secret key that will open it; may repeat",
       rekey, &to.new_keys, {.keyword = "new_keys", .reads_text = true}},
      {"new-recipient", "FILE.pub", "a public key whose secret key will open it; may repeat",
       rekey, &to.new_keys.recipients, {.keyword = "new_recipients", .reads_text = true}},
      {"ask-new-passphrase", "", "ask for a new passphrase on the terminal",
       rekey, member::Passphrase{&to.new_keys.passphrase, "New passphrase", true},
       {.keyword = "new_passphrase"}},
      {"new-passphrase-file", "FILE", "take the passphrase from the file's first line",
       rekey, &to.new_keys.passphrase_file, text_file}}},

    {{"Key"}, {
      {"output", "FILE", "the secret key; the public one goes to FILE.pub", keygen, {}, letter_o},
      {"node", "", "make a network key for a coordinator or a worker", keygen, &to.new_key.node},
      {"ask-key-passphrase", "", "seal the secret key with a passphrase from the terminal",
       keygen, member::Passphrase{&to.new_key.key_passphrase, "Passphrase for the new key", true},
       {.keyword = "key_passphrase"}},
      {"key-passphrase-file", "FILE",
       "seal the secret key with the passphrase in this file's first line",
       keygen, &to.new_key.key_passphrase_file, text_file}}},

    {{"Archive"}, {
      {"output", "ARCHIVE", "the archive, which is a directory", archive, {}, letter_o},
      {"update", "", "add a snapshot of what has changed, or make the archive if it is missing",
       archive, &to.archiving.update},
      {"delete", "", "with --update, leave out files that are gone from PATH",
       archive, &to.archiving.delete_missing},
      {"exclude", "PATTERN", "leave out what matches, by the rules of .gitignore; may repeat",
       archive | diff, &to.archiving.exclude, {.adds_up = true}},
      {"exclude-from", "FILE", "take --exclude patterns from the file's lines; may repeat",
       archive | diff, &to.archiving.exclude_from, {.reads_text = true, .adds_up = true}},
      {"one-file-system", "", "leave out what is on other devices",
       archive | diff, &to.archiving.one_file_system},
      {"force", "", "read and store everything afresh; the older snapshots stay",
       archive, &to.archiving.force},
      {"compression", "LEVEL", "zstd's level (default: 1), or none",
       archive, member::Compression{&to.archiving.compression}},
      {"pack-size", "SIZE", "make packs of about this size, for tape and object stores",
       archive, &to.archiving.pack_size},
      {"host-name", "NAME", "what the snapshot calls this host, if its name changes from run to run",
       archive, &to.archiving.host_name},
      {"source-name", "NAME", "what the snapshot calls PATH, if the path changes from run to run",
       archive, &to.archiving.source_name},
      {"dry-run", "", "say what would be stored, and write nothing", archive, &to.archiving.dry_run},
      {"drop-missing-disks", "",
       "let --delete or --force drop the files of a disk that is not mounted",
       archive, &to.archiving.drop_missing_disks},
      {"output", "DIR", "the directory that becomes a copy of the snapshot; - for one file on stdout",
       extract, {}, letter_o},
      {"", "", "", extract, &to.extracting.members, {.keyword = "members"}},
      {"force", "", "replace files that are there", extract, &to.extracting.force},
      {"salvage", "", "keep damaged files, with zeros for what is lost, and exit 1",
       extract, &to.extracting.salvage},
      {"snapshot", "WHICH", which_snapshot, extract, &to.extracting.snapshot},
      {"", "", "", list, &to.listing.members, {.keyword = "members"}},
      {"snapshot", "WHICH", which_snapshot, list, &to.listing.snapshot},
      {"snapshot", "WHICH", "check only this snapshot: an ID or its start, latest, latest~N or a date",
       verify, &to.snapshot}}},

    {{"What to keep, for each host and source"}, {
      {"keep-last", "N", "keep the newest N snapshots", prune, &to.pruning.keep_last},
      {"keep-daily", "N", "keep the newest of each of the last N days that have any",
       prune, &to.pruning.keep_daily},
      {"keep-weekly", "N", "keep the newest of each of the last N weeks that have any",
       prune, &to.pruning.keep_weekly},
      {"keep-monthly", "N", "keep the newest of each of the last N months that have any",
       prune, &to.pruning.keep_monthly},
      {"snapshot", "WHICH", "drop only this snapshot: an ID, latest~N or a date",
       prune, &to.pruning.snapshot},
      {"dry-run", "", "say what would be dropped, and change nothing", prune, &to.pruning.dry_run}}},

    {{"Output and work"}, {
      {"output", "OUT", "where to write (default: stdout)", messages, {}, letter_o},
      {"force", "", "replace OUT if it exists", messages, &to.force},
      {"output", "OUT", "where to write (default: replace IN)", rekey, {}, letter_o},
      {"force", "", "replace OUT if it exists; without -o, go on even if you lose access",
       rekey, &to.force},
      {"from-command", "COMMAND", "take this shell command's output as IN, and fail if it fails",
       encrypt | encrypt_raw},
      {"json", "", "print JSON", list | verify | inspect | status | snapshots | diff},
      {"stats", "FILE", "write what each worker did, as JSON", writes | prune},
      {"trace", "FILE", "write a timeline of every task, which Perfetto opens", writes | prune},
      {"progress", "", "report progress in plain lines, for a log", jobs, &to.control.progress},
      {"segment-size", "SIZE", "the plaintext in each sealed segment (default: 1MiB)",
       seals, &to.sealing.segment_size},
      {"kernel", "NAME", "auto (default), scalar, or one that `schemes` lists",
       jobs, &to.engine.kernel},
      {"recheck", "", "have every result confirmed by a second node", jobs, &to.engine.recheck},
      {"shared", "DIR",
       "a directory that all hosts mount, in which the workers read and write the files",
       seals | decrypt | extract | verify | prune, &place.shared},
      {"node-speed", "FACTOR",
       "have --local workers emulate machines this many times as fast, at most 1",
       jobs, &place.node_speed}}},

    {{"Part of a sealed file"}, {
      {"offset", "SIZE", "start at this byte of the plaintext", decrypt, &to.opening.offset},
      {"length", "SIZE", "stop after this many bytes", decrypt, &to.opening.length},
      {"salvage", "", "write zeros for damaged segments, list them, and exit 1",
       decrypt, &to.opening.salvage}}},

    {{"Scheme, for sealing or for a raw message (`counterchain schemes` lists the names)",
      "is not needed: a sealed file's header gives its scheme"}, {
      {"cipher", "NAME", "the block cipher, or a variant such as speck:key=256 (default: aes-256)",
       seals | raw, &to.sealing.scheme.cipher},
      {"mode", "NAME", "the mode of operation (default: cc)", seals | raw, &to.sealing.scheme.mode},
      {"block-keys", "NAME", "a generator of a key for each block (default: none)",
       seals | raw, &to.sealing.scheme.block_keys},
      {"processes", "N", "the chains of a cc message, 1 to 16 (default: 16)",
       seals | raw, &to.sealing.scheme.processes},
      {"allow-weak", "", "seal with a weak scheme; a raw message may use any",
       seals | raw, &to.sealing.allow_weak}}},

    {{"Raw message (for experiments and other tools; only ccm, gcm and ocb detect changes)",
      "needs --raw; a sealed file takes -k or a passphrase, and picks its own IVs and tasks"}, {
      {"raw", "", "a raw message, for experiments: no header and no added tags", messages},
      {"image", "", "work on a picture's samples, and write a lossless picture of the same size",
       raw, {}, {.is_for_one_run = true}},
      {"key-hex", "HEX", "the cipher's key", raw, &to.raw.key, {.keyword = "key"}},
      {"key-hex-file", "FILE", "a file with the cipher's key, in hex",
       raw, {}, text_file},
      {"iv-hex", "HEX", "the IV; cc draws and carries its own", raw, &to.raw.iv, {.keyword = "iv"}},
      {"aad-hex", "HEX", "associated data, which the tag of ccm, gcm or ocb also covers",
       raw, &to.raw.aad, {.keyword = "aad"}},
      {"padding", "NAME", "pkcs7 (default), none or zero, for ecb, cbc and cc",
       raw, &to.raw.padding},
      {"task-size", "SIZE", "the size of a raw message's tasks (default: what keeps the link full)",
       raw, &to.raw.task_size}}},

    {{"Ciphers of your own", "needs --raw, since a plug-in never seals a file"}, {
      {"plugin", "FILE", "add the cipher in this .so, or in this .c, which cc compiles; may repeat",
       raw | measure, &to.engine.plugins, text_file}}},

    {{"Placement (threads, or one kind of workers)"}, {
      {"threads", "N", "run on N threads (default: all cores, within any CPU quota)",
       jobs | measure, &place.threads},
      {"local", "N", "start N one-thread worker processes on this host",
       jobs | measure, &place.local},
      {"ssh", "[USER@]HOST,...", "start a worker on each host, such as 'node[1-8]', through ssh",
       remote, member::Hosts{&place.ssh}},
      {"ssh-command", "COMMAND", "run this in place of ssh, such as 'ssh -F FILE'",
       remote, &place.ssh_command},
      {"slurm", "", "start a worker on each node of this Slurm allocation", remote, &place.slurm},
      {"worker-program", "PATH",
       "the worker to start (default: the one beside this program, or else on the host's PATH)",
       remote, &place.worker_program},
      {"cluster", "FILE", "use the workers in the file, with keys",
       remote, &place.cluster, text_file},
      {"node-key", "FILE", "this coordinator's secret key, for --cluster",
       remote, &place.node_key, text_file},
      {"workers", "HOST:PORT,...", "use these workers, without keys; needs --insecure",
       remote, member::Hosts{&place.workers}},
      {"insecure", "", "let keys and data cross the network in the clear", remote, &place.insecure},
      {"timeout", "SECONDS", "give up after this long without progress (default: 30)",
       remote, &to.engine.timeout_seconds}}},
  };
  // clang-format on

  std::vector<SettingRow> taken;
  for (const auto& [group, rows] : table) {
    for (const SettingRow& row : rows) {
      if (overlap(row.calls, calls)) {
        taken.emplace_back(row).group = group;
      }
    }
  }
  return taken;
}

}  // namespace

std::vector<SettingRow> settings_of(Calls calls) {
  static CallSettings unread;
  return setting_rows(calls, unread);
}

CallSettings read_settings(Calls call, const std::function<void(const SettingRow&)>& read) {
  CallSettings given;
  for (const SettingRow& row : setting_rows(call, given)) {
    read(row);
  }
  // What several structs have.
  given.archiving.sealing = given.sealing;
  given.comparing.exclude = given.archiving.exclude;
  given.comparing.exclude_from = given.archiving.exclude_from;
  given.comparing.one_file_system = given.archiving.one_file_system;
  given.raw.scheme = given.sealing.scheme;
  given.new_keys.key_passphrase = given.keys.key_passphrase;
  given.new_keys.key_passphrase_file = given.keys.key_passphrase_file;
  given.new_keys.force = given.force;
  return given;
}

}  // namespace counterchain
