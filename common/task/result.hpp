#pragma once

#include "common/base/hash.hpp"
#include "common/task/task.hpp"

namespace counterchain {

struct Result {
  // A tag did not match, so there is no output.
  bool forged = false;
  std::uint64_t size = 0;
  // The output, but for what went to the task's storage.
  Buffer data{};
  // Where each span's piece ended.
  std::vector<Secret> states{};
  // An encrypted GMAC, which stands for stored output so that results can still be compared.
  Bytes receipt{};
  // CPU time, without reading and writing. An emulated machine gives the time that it would take.
  double compute_seconds = 0;
  // The part of that which went on a raw message's key, and is the same for all of its tasks.
  double setup_seconds = 0;
  // A worker gives only the first one's cause and code.
  std::vector<Fault> faults{};
  // Of sealing a pack: its cells, as far as it has taken them, and its file's size if it has one.
  std::vector<CellResult> cells{};
  std::uint64_t stored_size = 0;
  // One for each errand, or for those of a pack's parts that have something to say.
  std::vector<Sighting> sightings{};
  // Of the task's tree, as view_of() gives it, if the task asks for that.
  Bytes view{};
};

// What a worker says of a task whose real reply is still to come.
enum class Interim { advancing, waiting_for_storage };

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
  std::variant<Result, Error, Interim> outcome;
  // Of a result. On the node's clock until a pool has put it on its own.
  Stay stay{};
};

// How the output of a segment with shared files lies on the pages of its file. These are sizes.
struct PageCut {
  PageCut(const Segment& segment, std::uint64_t output_size);

  // Before the first page that the task writes.
  std::uint64_t head;
  // That, unless the task before writes it.
  std::uint64_t returned_head;
  // After the last page that the task writes.
  std::uint64_t returned_tail = 0;
  // Of the next segment, to fill that page.
  std::uint64_t spill = 0;

  std::uint64_t returned() const { return returned_head + returned_tail; }
};

// Whether the result has the shape that the task must give.
bool fits(const Result& result, const Task& task);

// Equal for two results that agree.
Digest summary_of(const Result& result);

}  // namespace counterchain
