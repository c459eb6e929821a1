#include "coordinator/archive/walk.hpp"

#include <algorithm>

namespace counterchain {

Walk::Walk(const std::string& top, Visitor& visitor) : visitor_(visitor) { add({{}, top + '\0'}); }

void Walk::add(Listing listing) {
  if (listing.next < listing.names.size()) {
    std::string first = joined_path(listing.directory, &listing.names[listing.next]);
    listings_.emplace(std::move(first), std::move(listing));
  }
}

std::optional<ErrandBatch> Walk::next(std::size_t wanted) {
  // Only those before a listing count, so that what is needed next is never held up by what is not.
  constexpr std::size_t most_ahead = 32768;
  std::size_t ahead = 0;
  std::vector<Errand> errands;
  std::vector<std::string> firsts;

  for (auto run = runs_.begin(); !listings_.empty() && errands.size() < wanted;) {
    for (; run != runs_.end() && ahead < most_ahead &&
           comes_before(run->first, listings_.begin()->first);
         ++run) {
      ahead += run->second.paths.size();
    }
    if (ahead >= most_ahead) {
      break;
    }
    if (Run out = take_names(wanted, errands); !out.paths.empty()) {
      firsts.push_back(out.paths.front());
      // It lies before the listings that are left, and so is counted next.
      run = runs_.emplace(firsts.back(), std::move(out)).first;
    }
  }
  if (errands.empty()) {
    // The listings that were in their way may have had only names that are left out.
    return visit_all_that_are_next() ? next(wanted) : std::nullopt;
  }
  return ErrandBatch{
      std::move(errands), [this, firsts = std::move(firsts)](std::vector<Sighting>& sightings) {
        for (std::span<Sighting> rest = sightings; const std::string& first : firsts) {
          Run out = std::move(runs_.extract(first).mapped());
          const std::size_t count = out.paths.size();
          receive(std::move(out), std::exchange(rest, rest.subspan(count)).first(count));
        }
        visit_all_that_are_next();
      }};
}

Walk::Run Walk::take_names(std::size_t wanted, std::vector<Errand>& errands) {
  Listing listing = std::move(listings_.extract(listings_.begin()).mapped());
  std::string_view names = std::string_view(listing.names).substr(listing.next);
  Run run;
  for (; !names.empty() && errands.size() < wanted; --names_waiting_) {
    std::string path = joined_path(listing.directory, take_name(names));
    if (std::optional<Errand> errand = visitor_.errand_for(path)) {
      errands.push_back(std::move(*errand));
      run.paths.push_back(std::move(path));
    }
  }
  listing.next = listing.names.size() - names.size();
  add(std::move(listing));
  return run;
}

// It is cut after each directory, whose contents come there.
void Walk::receive(Run out, std::span<Sighting> sightings) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < sightings.size(); ++at) {
    Sighting& found = sightings[at];
    const bool is_entered = S_ISDIR(found.status.st_mode) && !found.problem &&
                            !found.content.empty() && visitor_.enters(out.paths[at], found);
    if (is_entered) {
      names_waiting_ += std::ranges::count(found.content, '\0');
      // One name stays, to show that it is not empty.
      std::string first = found.content.substr(0, found.content.find('\0'));
      add({out.paths[at], std::exchange(found.content, std::move(first))});
    }
    if (is_entered || at + 1 == sightings.size()) {
      Run& run = runs_[out.paths[start]];
      run.sightings.reserve(at + 1 - start);
      for (; start <= at; ++start) {
        run.paths.push_back(std::move(out.paths[start]));
        run.sightings.push_back(std::move(sightings[start]));
      }
    }
  }
}

bool Walk::visit_all_that_are_next() {
  bool any = false;
  for (; !runs_.empty() && !runs_.begin()->second.sightings.empty() &&
         (listings_.empty() || comes_before(runs_.begin()->first, listings_.begin()->first));
       runs_.erase(runs_.begin())) {
    Run& run = runs_.begin()->second;
    for (std::size_t at = 0; at < run.paths.size(); ++at) {
      visitor_.visit(std::move(run.paths[at]), run.sightings[at]);
    }
    any = true;
  }
  return any;
}

}  // namespace counterchain
