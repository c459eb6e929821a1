#include "coordinator/archive/base.hpp"

#include <set>

#include "coordinator/archive/failures.hpp"

namespace counterchain {
namespace {

class BaseSearch {
 public:
  BaseSearch(Store& store, const BaseWish& wish) : store_(store), wish_(wish) {}

  Base run() {
    Base base;
    while ((base.id = best()) && !read(*base.id, base)) {
      passed_over_.insert(*base.id);
    }
    if (store_.snapshots().all.empty() && state_of(store_.path()) == ArchiveState::committed) {
      damage_.emplace(Failure::damaged, store_.path().string() + " has lost all its snapshots");
    }
    if (damage_ && !base.id && !refusal_ && !wish_.may_be_lost) {
      throw Error(damage_->failure(), damage_->cause_phrase(),
                  {"nothing has been changed; bring back what is lost from another copy of the "
                   "archive, or store everything afresh with {} and no {}",
                   Setting{"force"}, Setting{"update"}});
    }
    tell_why(base);
    return base;
  }

 private:
  std::optional<RunId> best() {
    constexpr int most_alike = 2;
    std::optional<RunId> found;
    int found_likeness = -1;
    const std::vector<RunId>& all = store_.snapshots().all;
    for (auto id = all.rbegin(); id != all.rend() && found_likeness < most_alike; ++id) {
      const std::optional<IndexHead> head =
          passed_over_.contains(*id) ? std::nullopt : head_of(*id);
      if (!head) {
        passed_over_.insert(*id);
        continue;
      }
      const int by_host = head->host == wish_.host ? most_alike : 1;
      if (const int likeness = head->source == wish_.source ? by_host : 0;
          likeness > found_likeness) {
        found = *id;
        found_likeness = wish_.is_newest ? most_alike : likeness;
      }
    }
    return found;
  }

  // Nothing unless it opens, and is trusted.
  std::optional<IndexHead> head_of(RunId id) {
    if (!store_.access().can_open()) {
      return store_.host_key() ? or_nothing([&] { return std::optional(store_.head_of(id)); })
                               : std::nullopt;
    }
    try {
      store_.keys().key_of(id);
      if (store_.is_trusted(id)) {
        return store_.head_of(id);
      }
      refuse(id, {"which anyone with your public key could have made; {}", trust_advice()});
    } catch (const Error& error) {
      note_damage(error);
    }
    return std::nullopt;
  }

  bool read(RunId id, Base& base) {
    try {
      const std::unique_ptr<IndexFile> file = store_.open(id);
      if (!store_.is_open_to_the_keys_given(*file, id)) {
        refuse(id, "which was not made for all the keys given");
        return false;
      }
      base.index = file->reader.rest();
      base.file = file->path;
      return true;
    } catch (const Error& error) {
      note_damage(error);
      return false;
    }
  }

  void refuse(RunId id, const Phrase& why) {
    refusal_ = refusal_.value_or(Phrase("not building on snapshot {}, {}", id.text(), why));
  }

  void note_damage(const Error& error) {
    if (error.failure() == Failure::usage) {
      throw Error(error);
    }
    damage_ = damage_.value_or(error);
  }

  void tell_why(const Base& base) const {
    const Caller& caller = store_.caller();
    if (damage_) {
      caller.tell(Notice::caution, {"going on without a snapshot: {}", damage_->cause_phrase()});
    }
    if (refusal_) {
      caller.tell(Notice::warning, *refusal_);
    } else if (!base.id && store_.host_key() && !store_.snapshots().all.empty()) {
      caller.tell(Notice::warning,
                  "storing everything, since this host's own key opens no snapshot; this run "
                  "cannot tell if a disk is missing");
    }
  }

  Store& store_;
  const BaseWish& wish_;
  std::set<RunId> passed_over_;
  // Each of the newest that it is about.
  std::optional<Error> damage_;
  std::optional<Phrase> refusal_;
};

}  // namespace

Base find_base(Store& store, const BaseWish& wish) { return BaseSearch(store, wish).run(); }

}  // namespace counterchain
