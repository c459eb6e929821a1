#pragma once

#include <list>

#include "common/task/durability.hpp"
#include "common/task/pack_run.hpp"

namespace counterchain {

// Puts the parts' bytes into their files, and sees that they are stored. Where calls are slow, it
// gathers small parts, and writes them together.
class PartWriter {
 public:
  PartWriter(const Pack& pack, PackFiles& files);
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter();

  void write(const Part& part, std::uint64_t offset, ByteView bytes);
  // A whole file that could not be made, or any that a worker could not open, gets a sighting with
  // its problem.
  void finish(Result& result);

 private:
  class Target;

  std::list<Target>::iterator target_for(const Part& part);
  void end(std::list<Target>::iterator target);
  void write_gathered();
  void take_sighting(Target& target);

  const Pack& pack_;
  PackFiles& files_;
  Crew& crew_ = *pack_.root->crew;
  Durability durability_{*pack_.root, pack_.syncs_each_file};
  // Files that share a cell get their bytes in turns.
  std::list<Target> unfinished_;
  std::list<Target> gathered_;
  std::uint64_t bytes_gathered_ = 0;
  std::vector<Sighting> sightings_;
  // For each part.
  std::vector<bool> was_begun_;
};

}  // namespace counterchain
