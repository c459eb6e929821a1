#include "common/crypto/cipher/failed_kernels.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/engine/job_scope.hpp"
#include "coordinator/job/plaintext.hpp"

namespace counterchain {

struct Reader::State {
  std::unique_ptr<Input> sealed;
  std::unique_ptr<Input> plaintext;
  std::uint64_t segment_size = default_segment_size;
};

Reader::Reader(const Source& source, const Keys& keys, const Notify& notify, const Control& control,
               const Speller& speller)
    : state_(std::make_shared<State>()) {
  const Caller caller{notify, [&] { pulse_for(control, 0, std::nullopt); }, nullptr, speller};
  const Credentials credentials = KeyLoader(caller).credentials(keys, KeyUse::opening);
  Input& sealed = *(state_->sealed = Hooks::open(source, {}));
  // An empty file is read as a stream, and the header says best what is wrong with it.
  const bool is_file = sealed.file() != nullptr && S_ISREG(sealed.file()->status().st_mode);
  if (sealed.is_device() || (!sealed.size() && (!is_file || sealed.has_byte_at(0)))) {
    throw Error(Failure::usage, sealed.name() + " cannot seek, or has no known end",
                {"decrypt it with {} and {} instead", Setting{"offset"}, Setting{"length"}});
  }
  const Container container = unlock_input(sealed, keys, credentials, caller);
  state_->plaintext = plaintext_of(sealed, container, {});
  state_->segment_size = container.segment_size;
  warn_of_failed_kernels(notify);
}

Reader::Reader(const std::filesystem::path& archive, std::string_view member, const Keys& keys,
               const Notify& notify, const Control& control, const Speller& speller)
    : Reader(archive, latest_snapshot, member, keys, notify, control, speller) {}

Reader::Reader(const std::filesystem::path& archive, std::string_view snapshot,
               std::string_view member, const Keys& keys, const Notify& notify,
               const Control& control, const Speller& speller)
    : state_(std::make_shared<State>()) {
  const Caller caller{notify, [&] { pulse_for(control, 0, std::nullopt); }, nullptr, speller};
  const Access access = KeyLoader(caller).access(keys);
  OpenArchive opened(archive, snapshot, access, caller);
  state_->plaintext = open_member(opened, member);
  warn_of_failed_kernels(notify);
}

std::uint64_t Reader::size() const { return *state_->plaintext->size(); }

std::uint64_t Reader::segment_size() const { return state_->segment_size; }

std::size_t Reader::read(std::uint64_t offset, MutableBytes out) const {
  return state_->plaintext->read(offset, out);
}

}  // namespace counterchain
