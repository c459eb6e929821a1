#include "coordinator/archive/upkeep.hpp"

#include <unistd.h>

#include "common/base/naming.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/lease_watch.hpp"

namespace counterchain {
namespace {

void remove_temporary_files_in(const fs::path& directory, const Store& store) {
  const std::vector<fs::path> files = temporary_files_in(directory);
  if (!files.empty()) {
    // They may be those of a new holder.
    store.require_lease();
  }
  for (const fs::path& file : files) {
    store.require_lease_lately();
    // It may be a directory that `extract` is filling.
    unlink(file.c_str());
  }
}

void add_missing_twin(const fs::path& path, const Store& store) {
  const fs::path there = is_there(path) ? path : twin_of(path);
  if (std::error_code ignored; fs::is_regular_file(there, ignored)) {
    mend_twin_of(there, store.author());
  }
}

// Neither file holds anything that the old keys did not open, so they keep the old slots and keys.
void make_first_snapshot(Store& store) {
  const IndexHead head = store.head_of(format_one_id);
  RunKey key = store.keys().key_of(format_one_id);
  if (const FormatOne& old = store.keys().format_one();
      &store.keys().holder_of(format_one_id) == &old.key_file) {
    // Its slots go on saying for whom it is proven.
    key.is_proven = !store.keys().has_later_run_with_a_secret();
    Header header = header_in(old.key_file.header.bytes);
    header.purpose = key_file_purpose;
    write_key_file(KeyFileName{format_one_id}.path_in(store.path()),
                   renewed_header(header, old.key_file.header.file_key), {key}, store.author());
  }
  const auto text = [&](const WriteBytes& write) {
    const std::unique_ptr<IndexFile> from = store.open(format_one_id);
    IndexWriter to(head, from->reader.entry_count(), IndexKind::snapshot, write);
    while (const std::optional<IndexEntry> entry = from->reader.next()) {
      to.add(*entry);
    }
    to.flush();
  };
  write_twice(snapshot_path(store.path(), format_one_id), header_for_run(store, key),
              compressed(text), store.author());
  store.reload();
}

bool opens_first_snapshot(Store& store) {
  return store.access().can_open() && store.snapshots().has(format_one_id) &&
         or_nothing([&] { return store.open(format_one_id); }, store.caller()) != nullptr;
}

}  // namespace

void remove_files(const Store& store, const std::vector<fs::path>& files) {
  if (!files.empty()) {
    store.require_lease();
  }
  for (const fs::path& file : files) {
    store.require_lease_lately();
    remove_file(file);
  }
}

void remove_with_twin(const Store& store, const fs::path& file) {
  // One removal that comes too late then leaves a copy.
  remove_files(store, {twin_of(file)});
  remove_files(store, {file});
}

void remove_temporary_files(const Store& store) {
  for (const char* folder : folder_names) {
    remove_temporary_files_in(store.path() / folder, store);
  }
}

void prepare_for_writing(Store& store) {
  const fs::path& archive = store.path();
  // It may have run out during the scan.
  store.require_lease_lately();
  // One listing spares a call for each name that is usually missing, or usually there.
  const std::vector<std::string> names = names_in(archive);
  const auto has = [&](const char* name) { return std::ranges::count(names, name) != 0; };
  const bool has_others = std::ranges::any_of(names, [](const std::string& name) {
    return name != lock_name && !is_lease_sign(name) && std::ranges::count(folder_names, name) == 0;
  });
  if (has_others) {
    bar_format_one_writers(archive, store.caller());
    remove_temporary_files_in(archive, store);
  }
  bool has_new_folder = false;
  for (const char* folder : {keys_name, packs_name, snapshots_name}) {
    has_new_folder |= !has(folder) && make_directory(archive / folder);
  }
  if (has_new_folder) {
    sync_path(archive);
    sync_path(real_path_of(archive).parent_path());
  }
  for (const KeyFileName& name : store.keys().files().single) {
    add_missing_twin(name.path_in(archive), store);
  }
  for (const RunId id : store.snapshots().single) {
    add_missing_twin(snapshot_path(archive, id), store);
  }
  if (has_others && has_format_one_files(archive) && opens_first_snapshot(store)) {
    if (store.has_format_one()) {
      make_first_snapshot(store);
    }
    store.require_sole_writer();
    remove_format_one_files(archive);
  }
}

void finish_rewriting(Store& store) {
  if (!is_there(store.path() / rewritten_name)) {
    return;
  }
  bool are_all_alike = true;
  for (const RunId id : store.snapshots().all) {
    store.caller().pulse();
    const fs::path twin = twin_of(snapshot_path(store.path(), id));
    const auto follow = [&] {
      const std::unique_ptr<IndexFile> file = store.open_copy(twin, id, true);
      const bool has_packs =
          std::ranges::all_of(file->reader.head().packs, std::bind_front(&Store::has_pack, &store));
      if (has_packs) {
        mend_twin_of(twin, store.author());
      }
      return has_packs;
    };
    // Either copy is whole, so a failure costs only room.
    are_all_alike &= problem_with_twin_of(twin).empty() || or_nothing(follow, store.caller());
  }
  if (are_all_alike) {
    remove_files(store, {store.path() / rewritten_name});
  }
}

void mend_opened_keys(Store& store) {
  for (const KeyFile* file : store.keys().opened()) {
    if (is_there(file->path) && (!store.has_format_one() || !file->runs.contains(format_one_id))) {
      mend_twin_of(file->path, store.author());
    }
  }
}

RunKey add_run(Store& store, const Credentials& credentials) {
  RunKey key{store.next_id()};
  write_key_file(KeyFileName{key.id}.path_in(store.path()),
                 key_file_header(credentials, store.caller()), {key}, store.author());
  return key;
}

KeyedHeader header_for_run(const Store& store, const RunKey& key) {
  Header header = small_header();
  Credentials credentials{.keys = {UserKey(key.snapshot)}};
  if (const std::optional<Secret>& own = store.host_key()) {
    credentials.keys.emplace_back(*own);
    header.made_for = store.labels_of_a_run();
  }
  return create_header(header, credentials);
}

void remove_snapshot(const Store& store, RunId id) {
  if (id == format_one_id) {
    store.require_lease();
    remove_format_one_files(store.path());
  }
  remove_with_twin(store, snapshot_path(store.path(), id));
}

}  // namespace counterchain
