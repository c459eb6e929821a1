#pragma once

#include "coordinator/archive/store.hpp"

namespace counterchain {

// The steps that all writers of an archive share. They remove no name that a run could not have
// made, and none without the lease.

// Those of them that are there. They must have been chosen before this is called.
void remove_files(const Store& store, const std::vector<fs::path>& files);
// Both copies.
void remove_with_twin(const Store& store, const fs::path& file);

// Those that killed writers have left in its folders.
void remove_temporary_files(const Store& store);

// Makes the folders, adds the twins that killed writers have not, and makes a state of
// format 1 the first snapshot, if the keys given open it.
void prepare_for_writing(Store& store);

// Where every snapshot's twin has been made to name new packs, has the other copies follow. Packs
// that only some snapshots had left would be kept beside their copies.
void finish_rewriting(Store& store);

// Copies each key file that has been opened over a twin that differs.
void mend_opened_keys(Store& store);

// Writes the file of a new run, which those keys open.
RunKey add_run(Store& store, const Credentials& credentials);

// Of a new snapshot or record. It is for the run's key, and for any key of this host's.
KeyedHeader header_for_run(const Store& store, const RunKey& key);

void remove_snapshot(const Store& store, RunId id);

}  // namespace counterchain
