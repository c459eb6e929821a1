#pragma once

#include "common/program/options.hpp"
#include "coordinator/engine/engine.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {

// How the commands show what an archive holds: a line, or an object of a JSON array.

std::string line_for(const ArchiveEntry& entry);
std::string line_for(const Snapshot& snapshot);
std::string line_for(const ArchiveChange& difference);
Json json_of(const ArchiveEntry& entry);
Json json_of(const Snapshot& snapshot);
Json json_of(const ArchiveChange& difference);

// There may be millions, so they are printed as they come.
class ListPrinter {
 public:
  explicit ListPrinter(bool as_json) : as_json_(as_json), text_(as_json ? "[" : "") {}

  template <typename Item>
  void operator()(const Item& item) {
    add(as_json_ ? std::string(std::exchange(separator_, ",\n")) + json_line(json_of(item))
                 : line_for(item));
  }
  void finish();

 private:
  void add(const std::string& text);

  bool as_json_;
  std::string text_;
  std::string_view separator_ = "\n";
};

std::string required_operand(const Options& options, std::string_view what);

}  // namespace counterchain
