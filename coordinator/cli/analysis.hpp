#pragma once

#include <fmt/core.h>

#include "common/program/options.hpp"
#include "coordinator/research/audit/statistics.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {

// What `analyze` prints, in both its forms.
struct Analysis {
  Json json;
  std::string text{};
  // Of several.
  bool is_of_one_page = false;

  void add_line(std::string_view label, std::string_view content) {
    text += fmt::format("{:<19} {}\n", label, content);
  }
};

// `unit` is what it has counted, such as "byte".
void add_histogram(const Histogram& histogram, std::string_view unit, Analysis& found);

Analysis analyze_image(const Options& options);

}  // namespace counterchain
