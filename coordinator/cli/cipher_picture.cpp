#include "coordinator/cli/cipher_picture.hpp"

#include <fmt/core.h>

#include "common/program/program.hpp"
#include "coordinator/cli/job_reporter.hpp"
#include "coordinator/research/audit/picture/picture_file.hpp"

namespace counterchain {
namespace {

void require_kept_length(const Scheme& scheme, const audit::Pages& pages) {
  const char* hint = "use --mode ctr, cfb or ofb, or for a picture of whole blocks, ecb or cbc";
  if (const std::size_t added = scheme.sizes().head + scheme.sizes().trailer; added != 0) {
    throw Error(Failure::usage,
                fmt::format("{} adds {} bytes, and a picture must keep its length",
                            scheme.mode().name, added),
                hint);
  }
  std::uint64_t bits = 0;
  for (const audit::Picture& page : pages) {
    bits += page.samples.size() * page.bits();
  }
  if (const std::size_t block = scheme.cipher().block_size;
      scheme.mode().padded && bits % (8 * block) != 0) {
    throw Error(Failure::usage,
                fmt::format("{} would pad this picture to whole blocks of {} bytes, and a picture "
                            "must keep its length",
                            scheme.mode().name, block),
                hint);
  }
}

// The one that a cipher picture cannot have itself, if the pages have such a maximum.
std::optional<unsigned> maximum_to_remember(const audit::Pages& pages) {
  const unsigned first = pages.front().maximum;
  if (std::ranges::all_of(pages,
                          [](auto& page) { return std::has_single_bit(page.maximum + 1); })) {
    return std::nullopt;
  }
  if (std::ranges::count(pages, first, &audit::Picture::maximum) != std::ssize(pages)) {
    throw Error(Failure::usage, "the pages have different maxima, which could not be restored",
                "encrypt each page alone");
  }
  return first;
}

// A wrong key gives samples above it, and then the noise is shown as it is.
void restore_maximum(audit::Pages& pages, unsigned maximum) {
  for (audit::Picture& page : pages) {
    if (maximum <= page.maximum && maximum > page.maximum / 2 &&
        std::ranges::max(page.samples) <= maximum) {
      page.maximum = maximum;
    }
  }
}

}  // namespace

int run_on_picture(Options options, Direction direction) {
  const bool encrypts = direction == Direction::encrypt;
  const std::vector<std::string_view> of_files{"from-command", "stats", "trace"};
  options.refuse(of_files, "does not go with --image");
  options.forget_configured(of_files);
  CallSettings given =
      call_settings_from(options, encrypts ? Calls::encrypt_raw : Calls::decrypt_raw);
  if (given.raw.padding != Padding::none) {
    options.refuse({"padding"}, "must be none with --image, since a picture must keep its length");
    given.raw.padding = Padding::none;
  }

  const auto input = open_input(input_path(options));
  const audit::PictureFile before = audit::load_picture(*input);
  require_kept_length(Scheme(given.raw.scheme), before.pages);
  std::vector<ProtectedFile> kept = text_files_named(options);
  kept.push_back(protect(*input->file(), "the input"));
  const std::string path = options.text("output", "-");
  const auto output = open_output(path, {.force = given.force, .mode = encrypts ? 0666U : 0600U},
                                  kept, program_caller());
  if (output->is_terminal()) {
    throw Error(Failure::usage, "a picture is not written to a terminal",
                "use -o FILE, or redirect the output");
  }

  const Bytes samples = packed(before.pages);
  Bytes result;
  run_job(options, given.engine, [&](Engine& engine, const Control& control) {
    return (engine.*(encrypts ? &Engine::encrypt_raw : &Engine::decrypt_raw))(
        Source::memory(samples), Sink::memory(result), given.raw, control);
  });
  audit::PictureFile after{unpacked(result, before.pages)};
  if (encrypts) {
    after.plain_maximum = maximum_to_remember(before.pages);
  } else if (before.plain_maximum) {
    restore_maximum(after.pages, *before.plain_maximum);
  }
  const Bytes file = encode_picture(after, path);
  output->resize(file.size());
  output->write(0, file);
  output->commit();
  return 0;
}

}  // namespace counterchain
