#pragma once

#include <map>

#include "coordinator/archive/courier.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

// Looks at a tree in any order, with many errands out at once, and shows what it finds in the order
// of an index. It runs only so far ahead of that.
class Walk final : public ErrandSource {
 public:
  class Visitor {
   public:
    virtual ~Visitor() = default;

    // In any order. Nothing for a path that is left out.
    virtual std::optional<Errand> errand_for(const std::string& path) = 0;
    // Likewise, for a directory that has been listed.
    virtual bool enters(const std::string& path, const Sighting& found) = 0;
    // In order.
    virtual void visit(std::string path, Sighting& found) = 0;
  };

  Walk(const std::string& top, Visitor& visitor);

  bool changes_the_tree() const override { return false; }
  std::size_t waiting() const override { return names_waiting_; }
  std::optional<ErrandBatch> next(std::size_t wanted) override;

 private:
  struct InOrder {
    bool operator()(const std::string& a, const std::string& b) const { return comes_before(a, b); }
  };

  // The names of a directory that have not been looked at.
  struct Listing {
    std::string directory;
    std::string names;
    std::size_t next = 0;
  };

  // Neighbours in a directory.
  struct Run {
    std::vector<std::string> paths{};
    // Empty while their errands are out.
    std::vector<Sighting> sightings{};
  };

  void add(Listing listing);
  Run take_names(std::size_t wanted, std::vector<Errand>& errands);
  void receive(Run out, std::span<Sighting> sightings);
  // Returns whether there were any.
  bool visit_all_that_are_next();

  Visitor& visitor_;
  // Both by their first path.
  std::map<std::string, Listing, InOrder> listings_;
  std::map<std::string, Run, InOrder> runs_;
  std::size_t names_waiting_ = 1;
};

}  // namespace counterchain
