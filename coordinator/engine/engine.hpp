#pragma once

#include <concepts>
#include <ctime>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "common/base/error.hpp"
#include "common/format/header/damage.hpp"
#include "common/format/header/header.hpp"
#include "common/format/header/history.hpp"
#include "common/format/header/settings.hpp"
#include "common/task/machine.hpp"

// CMake sets this to the worker that was installed with the library.
#ifndef COUNTERCHAIN_WORKER
#define COUNTERCHAIN_WORKER "counterchain-worker"
#endif

// Sealing and opening files and directories, as the command line does.
//
// Fields are named after the flags, which errors' hints mention. The structs may gain fields, so
// use them by name. Failures are thrown as Error, and whatever a callback throws passes through.
// Nothing here prints, or handles a signal: a pipe with no reader raises SIGPIPE, as write() does.
namespace counterchain {

class Input;
class Output;
class SnapshotReader;
struct Caller;
struct Hooks;
struct SinkNeeds;

// Where bytes come from. A job opens it, and calls its function on the job's own thread only.
class Source {
 public:
  // A file, a device or a FIFO. A job fails if a file changes while it is read.
  template <std::convertible_to<std::filesystem::path> Path>
  Source(const Path& path) : Source(file(path)) {}
  static Source file(const std::filesystem::path& path);
  // They must stay as they are until the job or the Reader has ended.
  static Source memory(ByteView bytes);
  // From where it stands. It is not closed. A file's position moves only when a job succeeds.
  static Source descriptor(int descriptor, const std::string& name = "the input");
  // `read` fills some of the buffer and returns how much, which is 0 only at the end.
  static Source stream(std::function<std::size_t(MutableBytes)> read,
                       const std::string& name = "the input");
  // `read` fills all of the buffer from that offset, or throws.
  static Source seekable(std::uint64_t size, std::function<void(std::uint64_t, MutableBytes)> read,
                         const std::string& name = "the input");
  // What a shell prints for it, under `set -e -o pipefail`. If the command fails, so does the job,
  // and also if SIGCHLD is ignored. A job that fails kills the shell alone; what that has started
  // loses its pipe.
  static Source command(const std::string& command);

 private:
  friend struct Hooks;
  using Opener = std::function<std::unique_ptr<Input>(const Caller&)>;
  explicit Source(Opener open) : open_(std::move(open)) {}

  Opener open_;
  std::filesystem::path path_;
};

// Where bytes go. After a failure, a file or memory is as it was before, unless the storage failed
// while the new file got its name: one of the two is then left, and the error names it. Anything
// else has had the start of the result, and no plaintext of a sealed file that is not authentic.
class Sink {
 public:
  // A regular file gets its name once it is whole and synced. Without `force` it must be new. An
  // empty stream may be a writer that failed, so the file that it replaces is kept as PATH.old.
  template <std::convertible_to<std::filesystem::path> Path>
  Sink(const Path& path) : Sink(file(path)) {}
  static Sink file(const std::filesystem::path& path, bool force = false);
  // It is assigned at the end, so it may be the source too.
  static Sink memory(Bytes& bytes);
  // From where it stands. It is not closed.
  static Sink descriptor(int descriptor, const std::string& name = "the output");
  // `write` gets the bytes in order, on the job's own thread.
  static Sink stream(std::function<void(ByteView)> write);

 private:
  friend struct Hooks;
  using Opener = std::function<std::unique_ptr<Output>(const SinkNeeds&)>;
  explicit Sink(Opener open) : open_(std::move(open)) {}

  Opener open_;
};

// Sealing makes a slot for each, and any one of them opens the file. Each job reads the files.
struct Keys {
  // Files from keygen, which may be sealed with a passphrase.
  std::vector<std::filesystem::path> keys{};
  // Their .pub files. For sealing only.
  std::vector<std::filesystem::path> recipients{};
  // From Engine::load_keys().
  std::vector<UserKey> loaded{};
  // Its first line counts. The function is called only if there is need, and if there is no file.
  std::optional<std::filesystem::path> passphrase_file{};
  std::function<Secret()> passphrase{};
  // Likewise for a sealed key file. They add no slot.
  std::optional<std::filesystem::path> key_passphrase_file{};
  std::function<Secret(const std::filesystem::path& key)> key_passphrase{};
  // Do not open through a slot that anyone with the public key could have made.
  bool no_recipient_slots = false;
  // Take an archive's snapshots that open only through such a slot for your own: build on them,
  // count them when pruning, take them for the latest, and extract set-id bits and capabilities.
  bool trust_archive = false;
  // Of a new passphrase slot.
  Argon2Cost cost{};
  // As the new keys of a rekey in place: go on even if they are only other people's public keys, or
  // the file has other hard links, which keep the old keys.
  bool force = false;
};

// At most one of `threads`, `local`, `ssh`, `slurm`, `cluster` and `workers`. With none, a thread
// for each core.
struct Placement {
  std::optional<unsigned> threads{};
  // One-thread worker processes, which end with the engine or with this process.
  std::optional<unsigned> local{};
  // "[USER@]HOST,...". These and Slurm's nodes get a worker each, which ends in the same way.
  std::optional<std::string> ssh{};
  // In place of "ssh", for /bin/sh.
  std::optional<std::string> ssh_command{};
  bool slurm = false;
  std::optional<std::filesystem::path> cluster{};
  std::optional<std::filesystem::path> node_key{};
  // "HOST:PORT,...", in the clear, so it needs `insecure`.
  std::optional<std::string> workers{};
  bool insecure = false;
  // This host's mount of the workers' directory. For seal(), open() and archives.
  std::filesystem::path shared{};
  // Have local workers emulate machines this many times as fast.
  std::optional<double> node_speed{};
  // For `local`, `ssh` and `slurm`. Without a slash, it is looked for on the PATH.
  std::optional<std::filesystem::path> worker_program{};
  // If that is not given. Another host that lacks this one uses the one on its PATH.
  std::filesystem::path installed_worker = COUNTERCHAIN_WORKER;
};

struct EngineSettings {
  Placement placement{};
  // The longest wait for any result from a worker.
  double timeout_seconds = 30;
  // Have a second node confirm each result.
  bool recheck = false;
  std::string kernel{auto_kernel};
  // Called on the job's thread.
  Notify notify{};
  // Ciphers for raw messages, each in a .so or a .c. The engine loads them into this process for
  // good, and has the workers that it starts load the same paths.
  std::vector<std::filesystem::path> plugins{};
};

struct Opening {
  // Of the plaintext. Only the segments that hold it are read.
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> length{};
  // Write zeros for what is damaged, and list it in the report. Otherwise damage throws.
  bool salvage = false;
};

struct ArchiveEntry {
  // Any bytes but zero.
  std::string path;
  // "file", "directory" or "symlink".
  std::string type;
  std::uint64_t size = 0;
  // Without the type.
  unsigned mode = 0;
  unsigned owner = 0;
  unsigned group = 0;
  std::timespec modified{};
  // Of a symbolic link.
  std::string target{};
};

// A scheme's bare message, for experiments: without a tag, most changes go undetected.
struct Raw {
  SchemeNames scheme{};
  Secret key{};
  // Counter Chain draws its own if there is none, and carries it.
  std::optional<Bytes> iv{};
  Padding padding = Padding::pkcs7;
  std::optional<std::uint64_t> task_size{};
  // For `ccm`, `gcm` and `ocb`: bytes that the tag covers, and the message does not hold.
  Bytes aad{};
};

struct NewKey {
  // A network key, for a coordinator or a worker. It cannot be sealed.
  bool node = false;
  // With either, the secret key's file is sealed.
  std::optional<std::filesystem::path> key_passphrase_file{};
  std::function<Secret()> key_passphrase{};
  Argon2Cost cost{};
};

struct Control {
  // Any thread may request it. The job throws Cancelled within 0.2 s, unless it has to wait for a
  // callback, a file or a terminal that has stalled, or for a long task on one of its own threads.
  std::stop_token stop{};
  // Called on the job's thread at least every 0.1 s, but for the same waits. Counts input.
  std::function<void(std::uint64_t done, std::optional<std::uint64_t> total)> progress{};
  // Likewise for an archive's files. There is no total while they are being found.
  std::function<void(std::uint64_t done, std::optional<std::uint64_t> total)> file_progress{};
};

// It is no Error, since nothing has gone wrong.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the job was cancelled"; }
};

struct Report {
  struct Worker {
    std::string name;
    std::uint64_t tasks = 0;
    std::uint64_t bytes = 0;
    double compute_seconds = 0;
    // Not 1 if it emulates another machine.
    double speed = 1;
    // Those of a raw `cc` message that it ran, counting from 1.
    std::vector<unsigned> processes{};
  };

  // Of plaintext. verify() counts the sealed segments, and archive() what it has stored.
  std::uint64_t bytes = 0;
  // Without start-up, Argon2 or the final sync.
  double seconds = 0;
  std::uint64_t retries = 0;
  bool emulated = false;
  std::vector<Worker> workers{};
  // Of a raw `cc` message.
  Bytes mac{};
  // Read by open() or verify().
  std::uint64_t segments = 0;
  std::vector<Damage> damage{};

  struct FileFailure {
    std::string path;
    std::string cause;
  };

  // The rest is of an archive. `files` counts all but directories, in the source or extracted.
  bool is_archive = false;
  std::uint64_t files = 0;
  std::uint64_t files_unchanged = 0;
  std::uint64_t packs = 0;
  std::vector<FileFailure> failures{};
  // The one that was added or extracted.
  std::string snapshot{};
  // Of the snapshot before, those that archive() has not found in the source, or has excluded. The
  // new snapshot has the kept ones beside `files`.
  std::uint64_t files_kept = 0;
  std::uint64_t files_removed = 0;
  // Of the source, whether or not they were new.
  std::uint64_t bytes_read = 0;
  // Of the packs that were added. prune() frees so much more than that.
  std::uint64_t bytes_stored = 0;
  std::uint64_t bytes_freed = 0;
  // What a dry run of archive() would have changed.
  std::vector<ArchiveChange> differences{};
  // By prune(), the oldest first.
  std::vector<Snapshot> kept{};
  std::vector<Snapshot> dropped{};
};

// What a header says. No key has authenticated any of it.
struct Inspection {
  // An archive's has the slots of its newest key file, and a weak scheme if any pack has one.
  Header header{};
  // Unknown if this build lacks the scheme.
  std::optional<bool> weak{};
  // Of a sealed file. Counting its segments takes its scheme, and a source with a size.
  std::optional<std::uint64_t> header_size{};
  std::optional<std::uint64_t> segments{};
  // The rest is of an archive.
  bool is_archive = false;
  std::uint64_t packs = 0;
  std::uint64_t stored_bytes = 0;
};

// Of one that is not reachable, there is only a name and a problem.
struct WorkerStatus : Machine {
  std::string name;
  bool reachable = false;
  std::string problem{};
  std::string build{};
  unsigned threads = 0;
  double round_trip_seconds = 0;
};

// Some of an archive's files have failed or are damaged, and all the rest is done.
class IncompleteError : public Error {
 public:
  IncompleteError(const Error& error, Report report)
      : Error(error), report_(std::make_shared<Report>(std::move(report))) {}

  const Report& report() const { return *report_; }

 private:
  std::shared_ptr<const Report> report_;
};

// Runs one job at a time, on the thread that calls it and on its placement. Any thread may do so,
// and a call during another is refused. Engines share nothing.
//
// A job looks at its keys, source, sink, header and workers in that order, and the first that is
// wrong decides the Failure. After any failure, Sink says what is left, and the engine still works.
class Engine {
 public:
  // Checks the settings. Threads and workers start at the first job, and are kept for the next.
  explicit Engine(EngineSettings settings = {});
  // For the command line and Python.
  Engine(EngineSettings settings, Hooks hooks);
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  // The sink may not be the source's file, nor one of the keys'.
  Report seal(const Source& source, const Sink& sink, const Keys& keys, const Sealing& sealing = {},
              const Control& control = {});
  // Likewise. A new file gets mode 0600.
  Report open(const Source& source, const Sink& sink, const Keys& keys, const Opening& opening = {},
              const Control& control = {});
  // Checks every segment and writes nothing. Damage is reported, and thrown only for the header.
  // The source may be an archive's path: it then throws only if no snapshot can be read.
  Report verify(const Source& source, const Keys& keys, const Control& control = {});
  // Only that snapshot, and the packs that it names.
  Report verify_snapshot(const std::filesystem::path& archive, std::string_view snapshot,
                         const Keys& keys, const Control& control = {});

  // Seals afresh, in the same scheme, under a new file key that only `to` opens. No plaintext
  // reaches a file, and any damage throws.
  Report rekey(const Source& source, const Sink& sink, const Keys& from, const Keys& to,
               const Control& control = {});
  // The same, replacing a regular file atomically, with its mode, owner and extended attributes.
  // After a failure it is as it was. Of an archive, it rewrites the keys and, for a new reader, the
  // packs that hold bytes which no snapshot names. If that is cut off, call it again.
  Report rekey(const std::filesystem::path& file, const Keys& from, const Keys& to,
               const Control& control = {});

  // Adds a snapshot of a directory or a file, going on from where any such call stopped. After a
  // failure there is no new one, unless that is an IncompleteError.
  Report archive(const std::filesystem::path& source, const std::filesystem::path& archive,
                 const Keys& keys, const Archiving& archiving = {}, const Control& control = {});
  // No file gets its name until all are whole. Without `salvage`, damage is an IncompleteError. A
  // call that fails or is cancelled may leave hidden directories, from which the same call goes on.
  Report extract(const std::filesystem::path& archive, const std::filesystem::path& directory,
                 const Keys& keys, const Extracting& extracting = {}, const Control& control = {});
  // The content of the one member, which must be a regular file, on this thread. Damage throws.
  Report extract_file(const std::filesystem::path& archive, const Sink& sink, const Keys& keys,
                      const Extracting& extracting, const Control& control = {});
  // Reads only the snapshot. A directory comes before what it holds.
  void list(const std::filesystem::path& archive, const Keys& keys,
            const std::function<void(const ArchiveEntry&)>& visit, const Control& control = {});
  void list(const std::filesystem::path& archive, const Keys& keys, const Listing& listing,
            const std::function<void(const ArchiveEntry&)>& visit, const Control& control = {});
  // The oldest first. One that cannot be read has a problem, and that is thrown if all have.
  std::vector<Snapshot> snapshots(const std::filesystem::path& archive, const Keys& keys,
                                  const Control& control = {});
  // In the order of list(). What cannot be read of a directory is an IncompleteError.
  void diff(const std::filesystem::path& archive, const Keys& keys, const Comparing& comparing,
            const std::function<void(const ArchiveChange&)>& visit, const Control& control = {});
  // Drops snapshots, and frees their space. After a failure, all that it keeps are whole. It merges
  // the packs of several runs only if the keys, with their `recipients`, are all of the archive's.
  Report prune(const std::filesystem::path& archive, const Keys& keys, const Pruning& pruning,
               const Control& control = {});

  // As seal() and open(), but nothing that the sink gets is authenticated.
  Report encrypt_raw(const Source& source, const Sink& sink, const Raw& raw,
                     const Control& control = {});
  Report decrypt_raw(const Source& source, const Sink& sink, const Raw& raw,
                     const Control& control = {});

  // Writes `path` and `path`.pub, which must be new, and returns the fingerprint. A failure may
  // leave the secret key alone, but never the public one.
  std::string keygen(const std::filesystem::path& path, const NewKey& key = {},
                     const Control& control = {});
  // Reads the secret keys once for many jobs, which saves a sealed one's Argon2. Writes nothing.
  std::vector<UserKey> load_keys(const Keys& keys, const Control& control = {});

  // Reads the header of a sealed file, or those of an archive at that path. It takes no key.
  Inspection inspect(const Source& source, const Control& control = {});
  // Asks each remote worker over a connection of its own. One that is down is no failure.
  std::vector<WorkerStatus> status(const Control& control = {});

  struct State;

 private:
  std::unique_ptr<State> state_;
};

// A sealed file's plaintext, read at any offset. It starts no thread. Any number of threads may
// read at once, and each then calls the source's function itself. A failure leaves it usable.
class Reader {
 public:
  // Authenticates the header. The source must be able to seek, and cannot be a device. The
  // last three are used only here. A file that changes later still gives only authentic bytes.
  Reader(const Source& source, const Keys& keys, const Notify& notify = {},
         const Control& control = {}, const Speller& speller = {});
  // One file of an archive's latest snapshot, or of another, as from an Archive. Each such call
  // reads the whole list of entries, and keeps only that one.
  Reader(const std::filesystem::path& archive, std::string_view member, const Keys& keys,
         const Notify& notify = {}, const Control& control = {}, const Speller& speller = {});
  Reader(const std::filesystem::path& archive, std::string_view snapshot, std::string_view member,
         const Keys& keys, const Notify& notify = {}, const Control& control = {},
         const Speller& speller = {});

  // Authenticates the last segment, so a file that was cut short or extended throws.
  std::uint64_t size() const;
  // Reading opens whole segments of this much plaintext. At least the last 16 are kept.
  std::uint64_t segment_size() const;
  // Short only at the authenticated end. If it throws, `out` holds nothing that is not authentic.
  std::size_t read(std::uint64_t offset, MutableBytes out) const;

 private:
  friend class Archive;
  explicit Reader(std::unique_ptr<Input> plaintext);

  struct State;
  std::shared_ptr<State> state_;
};

// One snapshot of an archive, whose entries are read once. It starts no thread, and its copies
// share all that it holds. Any number of threads may use it and its Readers at once, and so may a
// child of fork(), whatever they were reading then. A failure leaves it usable.
//
// It stays on its snapshot, and follows a prune or a rekey that moves the content, for which it
// keeps the keys. Once the snapshot is dropped, reading what has been freed is Failure::io.
class Archive {
 public:
  // The last three, and the functions of `keys`, are used only here.
  Archive(const std::filesystem::path& archive, const Keys& keys,
          std::string_view snapshot = latest_snapshot, const Notify& notify = {},
          const Control& control = {}, const Speller& speller = {});

  // Its ID.
  std::string snapshot() const;
  // As in Snapshot.
  bool is_proven() const;

  // As Engine::list().
  void list(const std::function<void(const ArchiveEntry&)>& visit,
            const std::vector<std::string>& members = {}) const;
  // These two take a path's own bytes, and follow no symbolic link. The top's path is empty, and it
  // may have no entry. What is no directory has no children.
  std::optional<ArchiveEntry> entry(std::string_view path) const;
  std::vector<ArchiveEntry> children(std::string_view path) const;

  // A regular file, by its path or, if none has that, as `list` shows it. It may outlive this.
  Reader open(std::string_view member) const;

 private:
  std::shared_ptr<SnapshotReader> snapshot_;
};

}  // namespace counterchain
