#include "coordinator/archive/selection.hpp"

#include <chrono>
#include <cstring>

#include <ranges>
#include "common/base/text.hpp"
#include "common/format/header/settings.hpp"

namespace counterchain {
namespace {

// For latest and latest~N.
std::optional<std::uint64_t> steps_back_in(std::string_view text) {
  if (text == latest_snapshot) {
    return 0;
  }
  constexpr std::string_view start = "latest~";
  std::uint64_t steps = 0;
  if (!text.starts_with(start)) {
    return std::nullopt;
  }
  const auto [end, problem] = std::from_chars(text.begin() + start.size(), text.end(), steps);
  return problem == std::errc() && end == text.end() ? std::optional(steps) : std::nullopt;
}

bool is_start_of_id(std::string_view text) {
  return !text.empty() && text.size() <= 16 && is_hex(text, text.size());
}

using Moment = std::pair<time_t, long>;

// Takes what strptime() makes of the front of `rest`.
bool take_fields(const char*& rest, const char* format, std::tm& fields) {
  std::tm more = fields;
  const char* end = strptime(rest, format, &more);
  if (end != nullptr) {
    rest = end;
    fields = more;
  }
  return end != nullptr;
}

// The last moment of a day, a minute, a second or a part of one. Without a zone, it is local.
std::optional<Moment> last_moment_of(const std::string& text) {
  std::tm fields{};
  const char* rest = text.c_str();
  if (text.find('-') != 4 || !take_fields(rest, "%F", fields) ||
      !(std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday).ok()) {
    return std::nullopt;
  }
  fields.tm_hour = 23;
  fields.tm_min = fields.tm_sec = 59;
  std::string fraction;
  if ((take_fields(rest, "T%R", fields) || take_fields(rest, " %R", fields)) &&
      take_fields(rest, ":%S", fields) && *rest == '.') {
    fraction.assign(rest + 1, std::strspn(rest + 1, "0123456789"));
    rest += 1 + fraction.size();
  }
  fraction.resize(9, '9');
  const bool has_zone = *rest != 0;
  if (has_zone && (!take_fields(rest, "%z", fields) || *rest != 0)) {
    return std::nullopt;
  }
  const long offset = fields.tm_gmtoff;
  fields.tm_isdst = -1;
  return Moment(has_zone ? timegm(&fields) - offset : mktime(&fields), std::stol(fraction));
}

Error no_such_snapshot(const Store& store, const std::string& problem) {
  return {Failure::usage,
          fmt::format("{} {}", store.path().string(), problem),
          {"{} lists them", Subcommand{"snapshots"}}};
}

// Anyone with the public key could otherwise choose what gets restored.
void require_trust(Store& store, RunId id) {
  if (store.is_trusted(id) || !store.has_proven_snapshot()) {
    return;
  }
  store.head_of(id);
  throw Error(Failure::usage,
              fmt::format("snapshot {} is not proven, though others are: anyone with your public "
                          "key could have made it",
                          id.text()),
              {"{}; otherwise name one by its ID, as {} shows it", trust_advice(),
               Subcommand{"snapshots"}});
}

RunId snapshot_starting(const Store& store, std::string_view start) {
  std::vector<RunId> found;
  std::ranges::copy_if(store.snapshots().all, std::back_inserter(found),
                       [&](RunId id) { return id.text().starts_with(start); });
  if (found.size() != 1) {
    throw no_such_snapshot(store, fmt::format("has {} snapshots whose ID starts with {}",
                                              found.empty() ? "no" : "several", start));
  }
  return found[0];
}

}  // namespace

bool may_name_a_snapshot(std::string_view text) {
  return steps_back_in(text) || is_start_of_id(text) || last_moment_of(std::string(text));
}

const std::vector<RunId>& require_snapshots(const Store& store) {
  if (store.snapshots().all.empty()) {
    throw Error(Failure::damaged, store.path().string() + " has lost all its snapshots",
                "bring them back from another copy of the archive");
  }
  return store.snapshots().all;
}

RunId select_snapshot(Store& store, std::string_view text) {
  const std::vector<RunId>& all = require_snapshots(store);
  if (is_start_of_id(text)) {
    return snapshot_starting(store, text);
  }
  if (const std::optional<std::uint64_t> steps = steps_back_in(text)) {
    if (*steps >= all.size()) {
      throw no_such_snapshot(
          store, fmt::format("has no {}: the oldest snapshot is latest~{}", text, all.size() - 1));
    }
    const std::span counted = std::span(all).last(*steps + 1);
    for (const RunId id : std::views::reverse(counted)) {
      require_trust(store, id);
    }
    return counted.front();
  }
  const std::optional<Moment> limit = last_moment_of(std::string(text));
  if (!limit) {
    throw Error(Failure::usage, fmt::format("'{}' names no snapshot", printable(text)),
                "give an ID or its start, latest, latest~N, a date such as 2027-01-31, or a time "
                "such as 2027-01-31T18:00");
  }
  const auto newest_first = std::views::reverse(all);
  const auto found = std::ranges::find_if(newest_first, [&](RunId id) {
    const timespec time = store.head_of(id).time;
    return Moment(time.tv_sec, time.tv_nsec) <= *limit;
  });
  if (found == newest_first.end()) {
    throw no_such_snapshot(store, fmt::format("has no snapshot as old as {}", printable(text)));
  }
  require_trust(store, *found);
  return *found;
}

Snapshot summary_of(Store& store, const IndexHead& head) {
  return {head.id.text(),    head.time,         head.host,
          head.source,       head.files,        head.bytes,
          head.bytes_stored, head.files_failed, store.is_proven(head.id)};
}

}  // namespace counterchain
