#include "common/mode/gathering.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/names.hpp"

namespace counterchain {

const Gathering* gathering_of(const Mode& mode) {
  const auto row = std::ranges::find(gatherings(), mode.name,
                                     [](const Gathering& each) { return each.mode.name; });
  return row == gatherings().end() ? nullptr : &*row;
}

Scheme in_pieces(const Scheme& scheme) {
  Scheme spread = scheme;
  if (const Gathering* gathering = gathering_of(scheme.mode())) {
    spread.mode_ = &gathering->mode;
  }
  return spread;
}

bool is_in_pieces(const Scheme& scheme) {
  return std::ranges::any_of(gatherings(),
                             [&](const Gathering& each) { return &each.mode == &scheme.mode(); });
}

void check_tag(KeyedScheme& keyed, const Layout& layout, ByteView trailer) {
  if (Secret(keyed.join(layout)) != Secret(trailer)) {
    throw_forged_message(keyed.scheme());
  }
}

void check_associated_data(const Scheme& scheme, ByteView data) {
  const Gathering* own = gathering_of(scheme.mode());
  if (data.empty() || (own != nullptr && own->associate != nullptr)) {
    return;
  }
  std::vector<std::string_view> names;
  for (const Gathering& gathering : gatherings()) {
    if (gathering.associate != nullptr) {
      names.push_back(gathering.mode.name);
    }
  }
  throw Error(
      Failure::usage, fmt::format("{} takes no associated data", scheme.mode().name),
      {"leave out {}, or use {} {}", Setting{"aad-hex"}, Setting{"mode"}, comma_separated(names)});
}

Gatherer::Gatherer(const Scheme& scheme, ByteView key)
    : gathering_(*gathering_of(scheme.mode())),
      blocks_(select_kernel(scheme.cipher(), auto_kernel).make(key)),
      keyed_{scheme.cipher(), *blocks_, key} {}

void Gatherer::associate(Layout& layout, ByteView data) const {
  if (!data.empty()) {
    gathering_.associate(keyed_, layout.spans[0].state.writable(), data);
  }
}

void Gatherer::add(const Secret& ended) {
  if (total_.empty()) {
    total_ = ended;
  } else {
    gathering_.gather(keyed_, total_.writable(), ended.view());
  }
}

}  // namespace counterchain
