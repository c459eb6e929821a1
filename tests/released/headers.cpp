// A user's program, written against the 18 headers of the release 2902597. It must build and pass
// unchanged with every later release. Structs are unpacked whole, so a new member breaks it too.
// Usage: headers tests/data/format-1

#include <counterchain/base/bytes.hpp>
#include <counterchain/base/error.hpp>
#include <counterchain/base/hash.hpp>
#include <counterchain/base/key_text.hpp>
#include <counterchain/base/secret.hpp>
#include <counterchain/block_keys/generator.hpp>
#include <counterchain/cipher/block_cipher.hpp>
#include <counterchain/cipher/cipher.hpp>
#include <counterchain/container/file_keys.hpp>
#include <counterchain/container/header.hpp>
#include <counterchain/container/key_slots.hpp>
#include <counterchain/container/user_key.hpp>
#include <counterchain/mode/keyed_scheme.hpp>
#include <counterchain/mode/message.hpp>
#include <counterchain/mode/mode.hpp>
#include <counterchain/mode/padding.hpp>
#include <counterchain/mode/scheme.hpp>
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

void use_bytes_and_errors() {
  Bytes bytes = from_hex("00ff");
  add_big_endian(bytes, 1);
  append(bytes, bytes_of("a"));
  xor_bytes(bytes, copy_of(bytes_of("\x01\x01\x01")), bytes);
  check(to_hex(bytes) == "000160" && text_of(bytes).back() == '`');
  Bytes word(8);
  store_be64(1, word.data());
  check(load_le64(word.data()) == 1ULL << 56);
  store_le64(1, word.data());
  check(load_be64(word.data()) == 1ULL << 56);
  check(divide_rounding_up(mebibyte + 1, kibibyte) == 1025);

  const Error error(Failure::wrong_key, "cause", "hint");
  check(error.what() + error.hint() == "causehint");
  check(std::array{Failure::damaged, Failure::usage, Failure::io, Failure::workers,
                   error.failure()} ==
        std::array{Failure{1}, Failure{2}, Failure{3}, Failure{4}, Failure{5}});
}

void use_secrets_and_hashes() {
  require_sodium();
  Secret secret = Secret::joined(Secret::random(3).view(), Secret(Bytes(1)).view());
  fill_random(secret.writable());
  wipe(secret.writable().data(), secret.size());
  check(secret == Secret(4) && !secret.empty() && equal_in_constant_time(secret.view(), Bytes(4)));

  // From FIPS 180-4, RFC 4231 and RFC 5869.
  const Digest digest = sha256({bytes_of("a"), bytes_of("bc")});
  check(to_hex(digest).starts_with("ba7816bf"));
  check(to_hex(hmac_sha256(Bytes(20, 0x0b), {bytes_of("Hi There")})).starts_with("b0344c61"));
  check(to_hex(hkdf_sha256(Bytes(22, 0x0b), {}, {}, 4).view()) == "8da4e775");
}

class Inverter final : public BlockCipher {
 public:
  Inverter() : BlockCipher(max_block_size) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    xor_bytes(in, Bytes(in.size(), 0xff), out);
  }
  void decrypt_blocks(ByteView in, MutableBytes out) override { encrypt_blocks(in, out); }
};

void use_ciphers() {
  const auto& [name, block_size, key_size, weakness, algorithm, answer, kernels] =
      Scheme().cipher();
  check(name == "aes-256" && block_size == 16 && key_size == 32 && weakness.empty() &&
        algorithm != 0);
  check(ciphers().size() >= 9 && kernels.back().name == scalar_kernel);
  const auto& [key, plaintext, ciphertext] = answer;
  const auto& [kernel, constant_time, make, key_per_block] =
      select_kernel(Scheme().cipher(), auto_kernel);
  Bytes block = from_hex(plaintext);
  make(from_hex(key))->encrypt_blocks(block, block);
  check(block == from_hex(ciphertext) && kernel == kernels[0].name);

  Inverter own;
  Bytes data(batch_bytes, 7);
  Bytes state(own.block_size());
  const Span span{data, data, state};
  const auto& [in, out, chained] = span;
  own.cbc_encrypt({&span, 1});
  for (const auto step : {&BlockCipher::cbc_decrypt, &BlockCipher::cfb_encrypt,
                          &BlockCipher::cfb_decrypt, &BlockCipher::ctr_xor, &BlockCipher::ctr_xor,
                          &BlockCipher::ofb_xor, &BlockCipher::ofb_xor}) {
    copy_bytes(Bytes(16), chained);
    (own.*step)(span);
  }
  check(data == Bytes(batch_bytes, 7));
  const Keyed keyed{Scheme().cipher(), own, {}};
  const auto& [cipher, blocks, own_key] = keyed;
  check(run_chains(keyed, Direction::encrypt, {&span, 1}) &&
        run_each<&BlockCipher::ctr_xor, &BlockCipher::ctr_xor>(keyed, Direction::decrypt,
                                                               {&span, 1}));
  skip_to_last_block(state, 16, Bytes(16, 9));
  check(state == Bytes(16, 9) && one_block_state(cipher).state == 16);
}

void use_generators_and_modes() {
  const Scheme scheme({"serpent", "ecb", "lorenz96", max_processes});
  const auto& [name, weakness, state_size, start, generate] = *scheme.generator();
  Secret state = start(Bytes(32, 1));
  Bytes keys(block_key_size);
  generate(Bytes(32, 1), state.writable(), keys);
  check(state.size() == state_size && keys != Bytes(32) && generators().size() >= 3);
  check(takes_block_keys(scheme.cipher()) && !scheme.weaknesses().empty() &&
        scheme.description() == "serpent in ecb with lorenz96");

  const auto& [mode, flaw, caveat, padded, block_keys, encryption, decryption, suited, sizes, run,
               skip, plan_encryption, plan_decryption, join] = Scheme().mode();
  check(mode == "cc" && padded && block_keys == BlockKeyUse::never &&
        encryption == Cut::by_process);
  check(modes().size() >= 9 && suits(Scheme().mode(), scheme.cipher()));
  const auto [least_iv, most_iv, sealed_iv, state_bytes, head, trailer] = Scheme().sizes();
  check(head == 16 && trailer == 16);
  const auto [cipher, mode_name, generator, processes] = Scheme().names();
  check(generator == no_block_keys && processes == Scheme().processes());
}

void use_messages() {
  // SP 800-38A, F.2.1.
  const Scheme cbc({.cipher = "aes-128", .mode = "cbc"});
  const Bytes key = from_hex("2b7e151628aed2a6abf7158809cf4f3c");
  const Bytes iv = from_hex("000102030405060708090a0b0c0d0e0f");
  const Bytes plaintext = from_hex("6bc1bee22e409f96e93d7e117393172a");
  const MessageSettings settings{cbc, key, iv, padding_named("none"), scalar_kernel};
  const auto& [scheme, its_key, its_iv, padding, kernel] = settings;
  Bytes message(scheme.message_size(padding, 16));
  encrypt_message(settings, plaintext, message);
  check(to_hex(message) == "7649abac8119b246cee98e9b12e9197d" &&
        message == encrypt_message(settings, plaintext));
  check(decrypt_message(settings, message) == plaintext &&
        decrypt_message(settings, message, message) == 16);
  check(padding_for(Padding::pkcs7, 14, 16) == cbc.padding_for(Padding::pkcs7, 14) &&
        padding_in(Padding::pkcs7, Bytes(16, 2), 16) == 2 &&
        cbc.padding_in(Padding::zero, Bytes(16, 2)) == 0);
  check(cbc.cut(Direction::encrypt) == Cut::in_order &&
        cbc.cut(Direction::decrypt) == Cut::anywhere && cbc.for_body(16).body_size(32) == 32);
  check(failure_of([&] { cbc.check_key({}); }) == 2 &&
        failure_of([&] { cbc.check_iv(Direction::encrypt, {}); }) == 2);
  check(failure_of([&] { throw_forged_message(cbc); }) == 1);

  KeyedScheme keyed(cbc, key);
  Layout layout = keyed.plan_encryption(iv, 16);
  auto& [head, spans] = layout;
  auto& [offset, size, state] = spans.at(0);
  const Span span{plaintext, message, state.writable()};
  check(keyed.run(Direction::encrypt, {&span, 1}) && keyed.join(layout).empty() &&
        message == encrypt_message(settings, plaintext));
  layout = keyed.plan_decryption(iv, 32, ReadAt([](std::uint64_t, MutableBytes) {}));
  keyed.skip(layout.spans[0].state.writable(), 16, message);
  check(layout.spans[0].state == Secret(ByteView(message)) && keyed.scheme().mode().name == "cbc");
}

void use_keys(const std::string& folder) {
  const Secret seed = read_secret_key_file(KeyKind::secret, folder + "/test.key");
  const UserKey key(seed);
  const PublicKey recipient =
      read_public_key_file(KeyKind::recipient, folder + "/test.key.pub").at(0);
  check(recipient == key.public_key() && recipient == public_key_of(key.x25519_secret().view()) &&
        key.wrapping_key().size() == key_size_in_text);
  const Secret text = key_to_text(KeyKind::node_secret, seed.view());
  check(holds_key_text(text_of(text.view())) &&
        key_from_text(KeyKind::node_secret, text_of(text.view()), "") == seed);
  check(public_key_from_text(KeyKind::node_public,
                             public_key_to_text(KeyKind::node_public, recipient), "") == recipient);

  const Secret file_key = Secret::random(file_key_size);
  const Credentials all{{key}, {recipient}, [] { return Secret(bytes_of("a")); }, Argon2Cost{8, 1}};
  const auto& [keys, recipients, passphrase, cost] = all;
  const std::vector<KeySlot> slots = wrap_file_key(file_key, all);
  const auto& [kind, wrapped, fingerprint, salt, slot_cost] = slots.at(0);
  const auto [memory_kib, passes] = slots.at(2).cost;
  check(kind == key_slot && slots[1].kind == recipient_slot && slots[2].kind == passphrase_slot &&
        passes == 1);
  check(describe(slots[0]) == "key " + to_hex(fingerprint_of(recipient)));
  check(unwrap_file_key(slots, {.passphrase = passphrase}) == file_key &&
        failure_of([&] { unwrap_file_key(slots, {}); }) == 5);
  check(!encode_header({{}, default_segment_size, slots}, file_key).empty());
  const FileKeys derived(file_key, header_mac(file_key, {}));
  check(derived.for_segment(Scheme(), 0, true).size() == segment_keys_size(Scheme()));
}

void use_sealed_files(const std::string& folder) {
  static_assert(format_version >= 1 && min_segment_size <= 64 && max_segment_size >= 4 * mebibyte &&
                max_key_slots >= 256);
  const Credentials credentials{
      {UserKey(read_secret_key_file(KeyKind::secret, folder + "/test.key"))}};
  const Bytes file = content_of(folder + "/default.cch");
  ByteView rest = file;
  const auto take = [&](std::size_t most) {
    const ByteView part = rest.first(std::min(most, rest.size()));
    rest = rest.subspan(part.size());
    return part;
  };
  const StoredHeader stored = read_header(
      [&](MutableBytes out) {
        const ByteView part = take(out.size());
        copy_bytes(part, out);
        return part.size();
      },
      "the file");
  const auto& [header, bytes] = stored;
  const auto& [names, stated_size, slots] = header;
  const auto [scheme, segment_size, header_bytes, keys] = unlock(stored, credentials);
  Bytes plaintext;
  for (std::uint64_t index = 0; !rest.empty(); ++index) {
    const ByteView sealed = take(sealed_segment_size(scheme, segment_size));
    const Secret own = keys.for_segment(scheme, index, rest.empty());
    Bytes opened(sealed.size());
    opened.resize(open_segment(scheme, auto_kernel, own.view(), sealed, opened).value_or(0));
    Bytes again(sealed.size());
    seal_segment(scheme, auto_kernel, own.view(), opened, again);
    check(again == copy_of(sealed) && segment_is_authentic(scheme, auto_kernel, own.view(), again));
    append(plaintext, opened);
  }
  check(plaintext == content_of(folder + "/plain.txt"));
  check(create_container(scheme, segment_size, credentials).header_bytes.size() == bytes.size());
}

}  // namespace

int main(int argc, char** argv) {
  const std::string folder = argc > 1 ? argv[1] : ".";
  use_bytes_and_errors();
  use_secrets_and_hashes();
  use_ciphers();
  use_generators_and_modes();
  use_messages();
  use_keys(folder);
  use_sealed_files(folder);
  return failures;
}
