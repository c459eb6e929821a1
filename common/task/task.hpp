#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/base/buffer.hpp"
#include "common/base/error.hpp"
#include "common/base/hash.hpp"
#include "common/mode/scheme.hpp"
#include "common/task/pack.hpp"

namespace counterchain {

inline constexpr std::size_t max_task_size = 256 * mebibyte;

// What a node runs on. Older workers do not say.
struct Machine {
  std::string cpu{};
  unsigned cores = 0;
  std::string boot_id{};
  // Under 1 if it emulates a slower one.
  double speed = 1;
  // It honours Task::least_seconds.
  bool emulates = false;
  // It honours Task::paging.
  bool keeps_to_pages = false;
  // It runs tasks with a pack.
  bool takes_packs = false;
  // It honours Task::receipt_key.
  bool keys_receipts = false;
  // It knows the variants of the ciphers that it lists.
  bool has_variants = false;
};

// The values travel on the wire.
enum class Operation {
  encrypt_spans = 1,
  decrypt_spans = 2,
  seal_segment = 3,
  open_segment = 4,
  verify_segment = 5,
  seal_pack = 6,
  open_pack = 7,
  verify_pack = 8,
  // With its sources.
  compare_pack = 9,
};

// What an operation on a pack does to each of its segments.
Operation on_segments(Operation operation);

// All or part of a span, or a whole segment, which has no state.
struct Piece {
  std::uint64_t size = 0;
  Secret state{};
  std::uint64_t read_offset = 0;
  std::uint64_t write_offset = 0;
};

// A job's input and output, for tasks that name ranges instead of carrying bytes.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual void read(std::uint64_t offset, MutableBytes out) = 0;
  virtual void write(std::uint64_t offset, ByteView bytes) = 0;
};

// How a remote worker finds the job's files under its shared directory, and knows them.
struct SharedFiles {
  static constexpr std::size_t sample_size = 4096;

  std::string input;
  std::string output;
  std::uint64_t input_size = 0;
  std::int64_t input_modified_nanoseconds = 0;
  Bytes input_sample;
};

// Some file systems write back whole pages, so no two hosts may write parts of one. A task with
// this writes only whole pages, and its result carries the bytes before and after them.
struct Paging {
  static constexpr std::uint64_t page_size = 64 * kibibyte;

  // The task before this one fills the page in which its output starts.
  bool start_is_taken = false;
  // Of the segment after this one, which is at least a page long, or else empty. The task seals as
  // much of that as fills its own last page.
  Secret next_key{};
  std::uint64_t next_size = 0;
};

// A pure function of its contents, so any task can run twice. One that seals a pack is not: its
// sources may change, and its key must never meet two plaintexts.
struct Task {
  Operation operation = Operation::encrypt_spans;
  Scheme scheme{};
  std::string kernel{auto_kernel};
  Secret key{};
  std::vector<Piece> pieces{};
  // The pieces end to end, unless there is a `storage`.
  Buffer data{};
  Storage* storage = nullptr;
  // It only reads its storage.
  bool returns_output = false;
  // A worker finds that among the descriptors that it was started with, or by these names.
  bool inherited = false;
  std::optional<SharedFiles> shared{};
  std::optional<Paging> paging{};
  bool wants_digest = false;
  // For receipt_for(), which makes the digests. Older workers ignore it.
  Secret receipt_key{};
  // A worker runs such tasks of one coordinator in turn, and so counts as one thread.
  bool one_at_a_time = false;
  // A worker takes at least this long over it, and so emulates a slower machine.
  double least_seconds = 0;
  // Its only piece then counts the parts' bytes.
  std::shared_ptr<const Pack> pack{};
  const Site* site = nullptr;

  std::uint64_t size() const;
  // Of what it brings to its node, or else takes away.
  std::uint64_t carried_size() const { return returns_output ? size() : data.size(); }
  bool stores_output() const { return storage != nullptr && !returns_output; }
  bool is_segment() const { return operation >= Operation::seal_segment && !pack; }
};

struct Result {
  // A tag did not match, so there is no output.
  bool forged = false;
  std::uint64_t size = 0;
  // The output, but for what went to the task's storage.
  Buffer data{};
  // Where each span's piece ended.
  std::vector<Secret> states{};
  // Of the output, if the task wants it.
  Bytes digest{};
  // CPU time, without reading and writing. An emulated machine gives the time that it would take.
  double compute_seconds = 0;
  // The part of that which went on a raw message's key, and is the same for all of its tasks.
  double setup_seconds = 0;
  // If it kept to pages: the digest of what it wrote of the next segment, which may be nothing.
  Bytes spill_digest{};
  // Of a pack. A worker gives only the first one's cause.
  std::vector<Fault> faults{};
  // No result yet, but word that a worker is getting on with a pack.
  bool unfinished = false;
  // No result either, but word that a task with shared files is getting no further.
  bool waits_for_storage = false;
};

// Says which attempt at which task a reply answers.
struct Ticket {
  std::uint64_t job = 0;
  std::uint64_t task = 0;
  std::uint32_t attempt = 0;
};

// When a task was at its node.
struct Stay {
  double arrived = 0;
  double started = 0;
  double finished = 0;
};

struct Reply {
  Ticket ticket;
  std::variant<Result, Error> outcome;
  // On the node's clock until a pool has put it on its own. Older workers give none.
  std::optional<Stay> stay{};
};

// Whether the result has the shape that the task must give.
bool fits(const Result& result, const Task& task);

// Equal for two results that agree, also if only one of them kept to pages.
struct Summary {
  Digest own;
  Bytes spill;
  // Summaries that differ in this say nothing about each other.
  bool is_keyed = false;

  bool operator==(const Summary& other) const {
    return own == other.own && (spill.empty() || other.spill.empty() || spill == other.spill);
  }
};

Summary summary_of(const Result& result);

}  // namespace counterchain
