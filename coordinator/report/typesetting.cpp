#include "coordinator/report/typesetting.hpp"

#include "common/base/letters.hpp"
#include "common/base/text.hpp"

namespace counterchain::report {
namespace {

double ems_of_letter(std::string_view letter) {
  const auto is_in = [&](std::string_view set) { return set.find(letter) != std::string::npos; };
  if (is_in(" ijlIJ.,:;'’|/")) {
    return 0.32;
  }
  if (is_in("frt()[]-!")) {
    return 0.4;
  }
  if (letter.size() > 2 || is_in("mMW%@")) {
    return 1;
  }
  if (letter.size() > 1 || is_in("w+=<>#&^~")) {
    return 0.84;
  }
  if (is_in("cksvxyz")) {
    return 0.56;
  }
  return letter >= "A" && letter <= "Z" ? 0.76 : 0.64;
}

}  // namespace

double ems_of(std::string_view text) {
  double ems = 0;
  for (const std::string_view letter : letters_of(text)) {
    ems += ems_of_letter(letter);
  }
  return ems;
}

std::vector<std::string> lines_within(std::string_view text, double ems) {
  std::vector<std::string> lines;
  double room = 0;
  const auto add = [&](std::string_view letter) {
    const double width = ems_of_letter(letter);
    if (width > room) {
      lines.emplace_back();
      room = ems;
    }
    lines.back() += letter;
    room -= width;
  };
  for (const std::string_view word : split(text, ' ')) {
    if (ems_of(" ") + ems_of(word) > room) {
      room = 0;
    } else {
      add(" ");
    }
    for (const std::string_view letter : letters_of(word)) {
      add(letter);
    }
  }
  return lines;
}

}  // namespace counterchain::report
