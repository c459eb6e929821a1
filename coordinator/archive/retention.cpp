#include "coordinator/archive/retention.hpp"

#include <array>
#include <set>

namespace counterchain {
namespace {

std::string local_period_of(const timespec& time, const char* format) {
  std::tm fields{};
  localtime_r(&time.tv_sec, &fields);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &fields)};
}

}  // namespace

// The order is that of the runs, so a clock that was wrong never makes an older one pass for newer.
std::vector<bool> kept_by(const Pruning& rules, const std::vector<timespec>& times) {
  tzset();
  std::vector<bool> kept(times.size());
  std::fill_n(kept.rbegin(), std::min<std::size_t>(rules.keep_last, kept.size()), true);
  for (const auto& [count, format] : {std::pair(rules.keep_daily, "%F"),
                                      {rules.keep_weekly, "%G-%V"},
                                      {rules.keep_monthly, "%Y-%m"}}) {
    std::set<std::string> periods;
    for (std::size_t at = times.size(); at-- != 0 && periods.size() < count;) {
      if (periods.insert(local_period_of(times[at], format)).second) {
        kept[at] = true;
      }
    }
  }
  return kept;
}

}  // namespace counterchain
