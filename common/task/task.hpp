#pragma once

#include <optional>
#include <variant>

#include "common/base/buffer.hpp"
#include "common/crypto/mode/scheme.hpp"
#include "common/task/errand.hpp"

namespace counterchain {

inline constexpr std::size_t max_task_size = 256 * mebibyte;
inline constexpr std::size_t receipt_key_size = 64;

// A job's input and output, for tasks that name ranges instead of carrying bytes.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual void read(std::uint64_t offset, MutableBytes out) = 0;
  virtual void write(std::uint64_t offset, ByteView bytes) = 0;
};

// A range of the input, and where its output goes.
struct Piece {
  std::uint64_t size = 0;
  std::uint64_t read_offset = 0;
  std::uint64_t write_offset = 0;
};

// Where the bytes of a task's pieces are.
struct Payload {
  // In the memory that a segment is processed in, so that its body starts on a cache line.
  static constexpr std::size_t body_start = 64;

  // End to end, unless there is a `storage`.
  Buffer data{};
  Storage* storage = nullptr;
  // The storage is only read.
  bool returns_output = false;
  // If given, it is that memory, and holds the data in its place. Such a task runs only once.
  MutableBytes room{};

  bool stores_output() const { return storage != nullptr && !returns_output; }
};

// A task's place in a chain, whose tasks each start from the states that the one before ended in.
struct ChainPlace {
  // Under max_processes.
  unsigned chain = 0;
  // From zero.
  std::uint64_t number = 0;
  bool is_last = false;
};

// Pieces of a raw message's spans, which run side by side.
struct Spans {
  Direction direction = Direction::encrypt;
  std::vector<Piece> pieces{};
  // From which each starts. None if the task is sent ahead, to the node that has the one before.
  std::vector<Secret> states{};
  Payload payload{};
  std::optional<ChainPlace> place{};

  std::uint64_t size() const;
};

// How a worker finds a job's files under its shared directory, and knows them.
struct SharedFiles {
  static constexpr std::size_t sample_size = 4096;

  std::string input;
  std::string output;
  std::uint64_t input_size = 0;
  std::int64_t input_modified_nanoseconds = 0;
  Bytes input_sample;
};

// Some file systems write back whole pages, so no two hosts may write parts of one. A task with
// shared files writes only whole pages, and its result carries the bytes before and after them.
struct Paging {
  static constexpr std::uint64_t page_size = 64 * kibibyte;

  // The task before this one fills the page in which its output starts.
  bool start_is_taken = false;
  // Of the segment after this one, which is at least a page long, or else empty. The task seals as
  // much of that as fills its own last page.
  Secret next_key{};
  std::uint64_t next_size = 0;
};

// One segment of a sealed file, or several in a row that are sealed at once. The task's key is
// their keys, end to end.
struct Segment {
  static constexpr std::size_t most_at_once = max_processes;
  Operation operation = Operation::seal;
  Piece piece{};
  Payload payload{};
  std::optional<SharedFiles> shared{};
  Paging paging{};
  // If there are several, the plaintext's size in each but the last.
  std::uint64_t each_size = 0;

  std::uint64_t size() const { return piece.size; }
  std::uint64_t count() const { return each_size == 0 ? 1 : divide_rounding_up(size(), each_size); }
  std::uint64_t size_of(std::uint64_t number) const {
    return number + 1 == count() ? size() - number * each_size : each_size;
  }
  std::uint64_t sealed_size(const Scheme& scheme) const;
};

// How a worker stands in for one node of an experiment.
struct Pacing {
  // It runs such tasks of one coordinator in turn, and so counts as one thread.
  bool one_at_a_time = false;
  // It takes at least this long, and so emulates a slower machine.
  double least_seconds = 0;
};

// A pure function of its contents and its states, so any task can run twice. One that seals a pack
// is not: its sources may change, and its key must never meet two plaintexts. Nor are errands.
struct Task {
  Scheme scheme{};
  std::string kernel{auto_kernel};
  Secret key{};
  std::variant<Spans, Segment, Pack, Errands> work{};
  // If given, the result has a receipt. Under a segment's keys, that would be a valid tag.
  Secret receipt_key{};
  Pacing pacing{};

  std::uint64_t size() const {
    return std::visit([](const auto& each) { return each.size(); }, work);
  }
};

// For std::visit: a function for each kind of work.
template <typename... Functions>
struct Cases : Functions... {
  using Functions::operator()...;
};

// What a second attempt at a task means.
enum class Retry {
  // It must give the same result.
  agrees,
  // That, and it may start only once the first one's node has fallen silent.
  agrees_after_silence,
  // It is a task of its own, and the first to finish counts.
  differs,
};

// All that those who schedule and hold tasks need to know of one.
struct Demands {
  std::uint64_t bytes = 0;
  // Of what it brings to its node, or else takes away.
  std::uint64_t carried_bytes = 0;
  // It may outlast any timeout, so its node reports progress. Little of it is in memory at once.
  bool long_running = false;
  // A worker may write to the job's files until it has answered.
  bool writes = false;
  Retry retry = Retry::agrees;
  std::optional<ChainPlace> place{};
  // Only a node whose latest task of that chain is the one before it can run it.
  bool lacks_start = false;
};

Demands demands_of(const Task& task);

// For a task that lacks its start.
Task starting_from(Task task, std::vector<Secret> states);

// Enough to check the shape of a result.
Task without_data(Task task);

// Equal for tasks of one scheme and kernel that run the same loop. A pack's is its segments'.
unsigned loop_of(const Task& task);

}  // namespace counterchain
