#pragma once

#include <map>

#include "coordinator/archive/access.hpp"
#include "coordinator/engine/engine.hpp"
#include "coordinator/io/input.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {

enum class KeyUse { opening, sealing, resealing };

// Reads one job's key and passphrase files. It reads each once, since it may be a pipe.
class KeyLoader {
 public:
  explicit KeyLoader(Caller caller) : caller_(std::move(caller)) {}

  // Throws if no key is given. A passphrase is asked for later, if it is needed.
  Credentials credentials(const Keys& keys, KeyUse use);
  Access access(const Keys& keys, KeyUse use = KeyUse::opening);
  std::vector<UserKey> secret_keys(const Keys& keys);
  // The same keys to open with, of which each is read, or asked for, only once.
  Keys for_many_jobs(Keys keys);

  // Of any other file that a user has written for the job.
  Secret text_of_file(const std::string& path);

  // Those read so far.
  std::vector<ProtectedFile> files() const;

 private:
  const Secret& content_of(const std::string& path);
  Secret passphrase_in(const std::string& path, Direction direction);
  UserKey secret_key(const std::string& path, const Keys& keys);
  Secret unseal(const std::string& path, const Keys& keys);

  Caller caller_;
  std::map<std::string, Secret> contents_;
  std::map<std::string, UserKey> secret_keys_;
  std::vector<std::string> recipient_files_;
};

// Reads the header, and opens it through a slot that the keys allow.
Container unlock_input(Input& input, const Keys& keys, const Credentials& credentials,
                       const Caller& caller);

}  // namespace counterchain
