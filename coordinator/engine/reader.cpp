#include "common/crypto/cipher/failed_kernels.hpp"
#include "coordinator/archive/snapshot_reader.hpp"
#include "coordinator/engine/job_scope.hpp"
#include "coordinator/engine/listing.hpp"
#include "coordinator/job/plaintext.hpp"

namespace counterchain {
namespace {

std::shared_ptr<SnapshotReader> read_snapshot(const fs::path& archive, std::string_view snapshot,
                                              std::optional<std::string_view> only,
                                              const Keys& keys, const Notify& notify,
                                              const Control& control, const Speller& speller) {
  const Caller caller{notify, [&] { pulse_for(control, 0, std::nullopt); }, nullptr, speller};
  const Access access = KeyLoader(caller).access(keys);
  auto reader = std::make_shared<SnapshotReader>(archive, snapshot, access, caller, only);
  warn_of_failed_kernels(notify);
  return reader;
}

}  // namespace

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
    : Reader(open_member(read_snapshot(archive, snapshot, member, keys, notify, control, speller),
                         0)) {}

Reader::Reader(std::unique_ptr<Input> plaintext) : state_(std::make_shared<State>()) {
  state_->plaintext = std::move(plaintext);
}

std::uint64_t Reader::size() const { return *state_->plaintext->size(); }

std::uint64_t Reader::segment_size() const { return state_->segment_size; }

std::size_t Reader::read(std::uint64_t offset, MutableBytes out) const {
  return state_->plaintext->read(offset, out);
}

Archive::Archive(const std::filesystem::path& archive, const Keys& keys, std::string_view snapshot,
                 const Notify& notify, const Control& control, const Speller& speller)
    : snapshot_(read_snapshot(archive, snapshot, std::nullopt, keys, notify, control, speller)) {}

std::string Archive::snapshot() const { return snapshot_->id().text(); }

bool Archive::is_proven() const { return snapshot_->is_proven(); }

void Archive::list(const std::function<void(const ArchiveEntry&)>& visit,
                   const std::vector<std::string>& members) const {
  list_members(*snapshot_->index(), members, visit);
}

std::optional<ArchiveEntry> Archive::entry(std::string_view path) const {
  const std::shared_ptr<const Index> index = snapshot_->index();
  const std::optional<std::size_t> number = index->number_of(normal_path(path));
  return number ? std::optional(listed(index->entries[*number])) : std::nullopt;
}

std::vector<ArchiveEntry> Archive::children(std::string_view path) const {
  const std::shared_ptr<const Index> index = snapshot_->index();
  const std::string directory = normal_path(path);
  const std::optional<std::size_t> own = index->number_of(directory);
  if (!own && !directory.empty()) {
    return {};
  }
  std::vector<ArchiveEntry> found;
  const std::size_t end = own ? index->end_of(*own) : index->entries.size();
  for (std::size_t at = own ? *own + 1 : 0; at < end;) {
    const IndexEntry& child = index->entries[at];
    found.push_back(listed(child));
    at = S_ISDIR(child.mode) ? index->end_of(at) : at + 1;
  }
  return found;
}

Reader Archive::open(std::string_view member) const {
  const std::shared_ptr<const Index> index = snapshot_->index();
  // What list() has given must open, also if it is how another name is shown.
  const std::optional<std::size_t> own = index->number_of(member);
  return Reader(open_member(snapshot_, own ? *own : index->find(member)));
}

}  // namespace counterchain
