#pragma once

#include "coordinator/io/input.hpp"

namespace counterchain {

// Anything that is read from its start to its end.
class StreamInput : public Input {
 public:
  explicit StreamInput(Caller caller) : caller_(std::move(caller)) {}

  std::optional<std::uint64_t> size() const override { return std::nullopt; }
  std::size_t read(std::uint64_t offset, MutableBytes out) override;
  bool has_byte_at(std::uint64_t offset) override;
  bool starts_with(std::string_view prefix) override;
  bool await(std::size_t size) override;
  Buffer take(std::uint64_t offset, std::size_t size, std::size_t spare_room) override;

 protected:
  // As File::read_within().
  virtual std::optional<std::size_t> read_within(MutableBytes out, double seconds) = 0;
  const Caller& caller() const { return caller_; }

 private:
  void require_position(std::uint64_t offset) const;
  void reserve(std::size_t size);
  // Adds to `filled` until that is all of `out`, or the stream or the time has ended.
  void pull(MutableBytes out, std::size_t& filled, double deadline);
  void read_ahead(std::size_t size, double deadline);

  Caller caller_;
  std::uint64_t position_ = 0;
  // Its first `held_` bytes are those from the position on.
  Buffer ahead_;
  std::size_t held_ = 0;
  // A terminal or a FIFO may give more after its end, which must stay the end.
  bool ended_ = false;
};

}  // namespace counterchain
