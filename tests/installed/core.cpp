// A user's program, which includes only the core's headers that docs/library.md names.
// Usage: core tests/data/format-1

#include <counterchain/base/error.hpp>
#include <counterchain/cipher/cipher.hpp>
#include <counterchain/container/header.hpp>
#include <counterchain/mode/keyed_scheme.hpp>
#include <counterchain/mode/message.hpp>
#include <counterchain/segment/segment.hpp>
#include <fstream>
#include <iostream>
#include <iterator>
#include <source_location>

using namespace counterchain;

namespace {

int failures = 0;

void check(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) {
    std::cerr << "line " << where.line() << " does not hold\n";
    ++failures;
  }
}

// The exit code that the action fails with, or zero.
int failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return static_cast<int>(error.failure());
  }
  return 0;
}

Bytes content_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// SP 800-38A, F.2.1.
constexpr std::string_view cbc_key = "2b7e151628aed2a6abf7158809cf4f3c";
constexpr std::string_view cbc_iv = "000102030405060708090a0b0c0d0e0f";
constexpr std::string_view cbc_plaintext = "6bc1bee22e409f96e93d7e117393172a";
constexpr std::string_view cbc_ciphertext = "7649abac8119b246cee98e9b12e9197d";

void use_ciphers() {
  check(ciphers().size() >= 9);
  for (const Cipher& cipher : ciphers()) {
    const KnownAnswer& answer = cipher.known_answer;
    for (const std::string_view kernel : {auto_kernel, scalar_kernel}) {
      const auto blocks = select_kernel(cipher, kernel).make(from_hex(answer.key));
      Bytes block = from_hex(answer.plaintext);
      blocks->encrypt_blocks(block, block);
      check(block == from_hex(answer.ciphertext));
      blocks->decrypt_blocks(block, block);
      check(block == from_hex(answer.plaintext));
    }
  }
}

void use_messages() {
  const Bytes key = from_hex(cbc_key);
  const Bytes iv = from_hex(cbc_iv);
  const Bytes plaintext = from_hex(cbc_plaintext);
  const Scheme cbc({.cipher = "aes-128", .mode = "cbc"});
  const MessageSettings settings{cbc, key, iv, padding_named("none"), scalar_kernel};
  Bytes message(cbc.message_size(settings.padding, plaintext.size()));
  encrypt_message(settings, plaintext, message);
  check(to_hex(message) == cbc_ciphertext && message == encrypt_message(settings, plaintext));
  check(decrypt_message(settings, message) == plaintext &&
        decrypt_message(settings, message, message) == plaintext.size());

  for (const char* mode : {"ccm", "gcm"}) {
    const MessageSettings tagged{Scheme({.cipher = "aes-128", .mode = mode}), key,
                                 ByteView(iv).first(12)};
    message = encrypt_message(tagged, plaintext);
    check(decrypt_message(tagged, message) == plaintext);
    message[0] ^= 1;
    check(failure_of([&] { decrypt_message(tagged, message); }) == 1);
  }
}

void use_spans() {
  const Bytes iv = from_hex(cbc_iv);
  const Bytes plaintext = from_hex(cbc_plaintext);
  KeyedScheme keyed(Scheme({.cipher = "aes-128", .mode = "cbc"}), from_hex(cbc_key));
  Layout layout = keyed.plan_encryption(iv, plaintext.size());
  Bytes message(plaintext.size());
  const Span span{plaintext, message, layout.spans.at(0).state.writable()};
  check(keyed.run(Direction::encrypt, {&span, 1}) && keyed.join(layout).empty() &&
        to_hex(message) == cbc_ciphertext);

  layout = keyed.plan_decryption(iv, 32, ReadAt([](std::uint64_t, MutableBytes) {}));
  keyed.skip(layout.spans.at(0).state.writable(), 16, message);
  check(layout.spans[0].state == Secret(ByteView(message)));
}

// Also seals each segment again, which must give the same bytes.
Bytes plaintext_of(ByteView rest, const Credentials& credentials) {
  const auto take = [&](std::size_t most) {
    const ByteView part = rest.first(std::min(most, rest.size()));
    rest = rest.subspan(part.size());
    return part;
  };
  const auto read = [&](MutableBytes out) {
    const ByteView part = take(out.size());
    copy_bytes(part, out);
    return part.size();
  };
  const Container container = unlock(read_header(read, "the file"), credentials);
  const Scheme& scheme = container.scheme;
  Bytes plaintext;
  for (std::uint64_t index = 0; !rest.empty(); ++index) {
    const ByteView sealed = take(sealed_segment_size(scheme, container.segment_size));
    const Secret keys = container.keys.for_segment(scheme, index, rest.empty());
    Bytes opened(sealed.size());
    opened.resize(open_segment(scheme, auto_kernel, keys.view(), sealed, opened).value_or(0));
    Bytes again(sealed.size());
    seal_segment(scheme, auto_kernel, keys.view(), opened, again);
    check(again == copy_of(sealed) &&
          segment_is_authentic(scheme, auto_kernel, keys.view(), again));
    append(plaintext, opened);
  }
  return plaintext;
}

Bytes sealed_as_one_segment(ByteView plaintext, const Credentials& credentials) {
  const Container container = create_container(Scheme(), default_segment_size, credentials);
  const Secret keys = container.keys.for_segment(container.scheme, 0, true);
  Bytes segment(sealed_segment_size(container.scheme, plaintext.size()));
  seal_segment(container.scheme, auto_kernel, keys.view(), plaintext, segment);
  Bytes file = container.header_bytes;
  append(file, segment);
  return file;
}

void use_sealed_files(const std::string& folder) {
  const Bytes plaintext = content_of(folder + "/plain.txt");
  const Credentials key{
      .keys = {UserKey(read_secret_key_file(KeyKind::secret, folder + "/test.key"))}};
  check(plaintext_of(content_of(folder + "/default.cch"), key) == plaintext);
  check(plaintext_of(content_of(folder + "/recipient.cch"), key) == plaintext);

  const auto passphrase = [] { return Secret(bytes_of("sesame")); };
  const Bytes file = sealed_as_one_segment(
      plaintext, {.recipients = read_public_key_file(KeyKind::recipient, folder + "/test.key.pub"),
                  .passphrase = passphrase,
                  .cost = {8, 1}});
  check(plaintext_of(file, key) == plaintext);
  check(plaintext_of(file, {.passphrase = passphrase}) == plaintext);
  check(failure_of([&] { plaintext_of(file, {.keys = {UserKey(Secret::random(32))}}); }) == 5);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string folder = argc > 1 ? argv[1] : ".";
  use_ciphers();
  use_messages();
  use_spans();
  use_sealed_files(folder);
  return failures;
}
