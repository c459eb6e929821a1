// Runs NIST's and NESSIE's vectors over every kernel.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "common/crypto/cipher/cipher.hpp"
#include "tests/support/data.hpp"

namespace counterchain {
namespace {

namespace fs = std::filesystem;

struct Vector {
  Bytes key;
  Bytes plaintext;
  Bytes ciphertext;
};

using Vectors = std::vector<Vector>;

// A triple-DES record's keys are joined, and its one `KEYs` stands for all three.
Vectors read_cavp(const fs::path& path) {
  Vectors vectors;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const auto value = [&] { return from_hex(line.substr(line.find('=') + 1)); };
    if (line.starts_with("COUNT")) {
      vectors.emplace_back();
    } else if (line.starts_with("KEY")) {
      for (int copies = line.starts_with("KEYs") ? 3 : 1; copies > 0; --copies) {
        append(vectors.back().key, value());
      }
    } else if (line.starts_with("PLAINTEXT")) {
      vectors.back().plaintext = value();
    } else if (line.starts_with("CIPHERTEXT")) {
      vectors.back().ciphertext = value();
    }
  }
  return vectors;
}

Vectors read_nessie(const fs::path& path) {
  Vectors vectors;
  std::ifstream file(path);
  std::string heading;
  std::getline(file, heading);
  for (std::string key, plaintext, ciphertext; file >> key >> plaintext >> ciphertext;) {
    vectors.push_back({from_hex(key), from_hex(plaintext), from_hex(ciphertext)});
  }
  return vectors;
}

Bytes repeated(const Bytes& bytes, std::size_t times) {
  Bytes all(bytes.size() * times);
  for (std::size_t i = 0; i < times; ++i) {
    std::memcpy(&all[i * bytes.size()], bytes.data(), bytes.size());
  }
  return all;
}

using Process = std::function<void(ByteView in, MutableBytes out)>;

// Out of place, then in place at an odd address.
bool turns(const Process& process, const Bytes& from, const Bytes& to) {
  Bytes out(from.size());
  process(from, out);
  Bytes storage(from.size() + 1);
  const MutableBytes misaligned = MutableBytes(storage).subspan(1);
  copy_bytes(from, misaligned);
  process(misaligned, misaligned);
  return out == to && copy_of(misaligned) == to;
}

// A kernel may leave short inputs to scalar code, so each vector is also repeated to fill lanes.
bool passes(const Kernel& kernel, const Vector& vector) {
  const auto keyed = kernel.make(vector.key);
  const std::size_t filling = 259 * keyed->block_size() / vector.plaintext.size();
  return std::ranges::all_of(std::array<std::size_t, 2>{1, filling}, [&](std::size_t times) {
    const Bytes plaintext = repeated(vector.plaintext, times);
    const Bytes ciphertext = repeated(vector.ciphertext, times);
    return turns(std::bind_front(&BlockCipher::encrypt_blocks, &*keyed), plaintext, ciphertext) &&
           turns(std::bind_front(&BlockCipher::decrypt_blocks, &*keyed), ciphertext, plaintext);
  });
}

// All the vectors as one message, each block under its own key.
bool passes_with_block_keys(const Kernel& kernel, const Vectors& vectors, std::size_t block_size) {
  Vector all;
  for (const Vector& vector : vectors) {
    append(all.key, repeated(vector.key, vector.plaintext.size() / block_size));
    append(all.plaintext, vector.plaintext);
    append(all.ciphertext, vector.ciphertext);
  }
  const auto process = [&](Direction direction) {
    return std::bind_front(kernel.key_per_block, direction, ByteView(all.key));
  };
  return turns(process(Direction::encrypt), all.plaintext, all.ciphertext) &&
         turns(process(Direction::decrypt), all.ciphertext, all.plaintext);
}

void expect_kernels_to_pass(const Cipher& cipher, const Vectors& vectors) {
  for (const Kernel& kernel : cipher.kernels) {
    for (const Vector& vector : vectors) {
      ASSERT_TRUE(passes(kernel, vector))
          << kernel.name << ", key " << to_hex(vector.key) << ", " << to_hex(vector.plaintext);
    }
    if (kernel.key_per_block) {
      EXPECT_TRUE(passes_with_block_keys(kernel, vectors, cipher.block_size)) << kernel.name;
    }
  }
}

void run(std::string_view cipher_name, const std::vector<std::string>& files) {
  const auto cipher = std::ranges::find(ciphers(), cipher_name, &Cipher::name);
  if (cipher == ciphers().end()) {
    GTEST_SKIP() << cipher_name << " is not built in";
  }
  for (const std::string& name : files) {
    SCOPED_TRACE(name);
    const auto path = test::public_vectors(name);
    if (!path) {
      GTEST_SKIP() << "COUNTERCHAIN_VECTORS does not name a folder with " << name;
    }
    Vectors vectors = name.ends_with(".rsp") ? read_cavp(*path) : read_nessie(*path);
    ASSERT_GE(vectors.size(), 10);
    for (Vector& vector : vectors) {
      // Triple DES under three equal keys is single DES.
      vector.key.resize(cipher->key_size);
    }
    expect_kernels_to_pass(*cipher, vectors);
  }
}

std::vector<std::string> aes_files(const std::string& bits) {
  std::vector<std::string> files;
  for (const std::string kind : {"GFSbox", "KeySbox", "MMT", "VarKey", "VarTxt"}) {
    files.push_back(std::string("cavp/ECB").append(kind).append(bits).append(".rsp"));
  }
  return files;
}

std::vector<std::string> single_des_files() {
  return {"cavp/TECBMMT1.rsp",   "cavp/TECBinvperm.rsp", "cavp/TECBpermop.rsp",
          "cavp/TECBsubtab.rsp", "cavp/TECBvarkey.rsp",  "cavp/TECBvartext.rsp"};
}

TEST(PublicVectors, Aes128) { run("aes-128", aes_files("128")); }
TEST(PublicVectors, Aes192) { run("aes-192", aes_files("192")); }
TEST(PublicVectors, Aes256) { run("aes-256", aes_files("256")); }
TEST(PublicVectors, Des) { run("des", single_des_files()); }
TEST(PublicVectors, TripleDesWithOneKey) { run("3des", single_des_files()); }
TEST(PublicVectors, TripleDes) { run("3des", {"cavp/TECBMMT2.rsp", "cavp/TECBMMT3.rsp"}); }
TEST(PublicVectors, Serpent) { run("serpent", {"nessie-serpent256.txt"}); }

}  // namespace
}  // namespace counterchain
