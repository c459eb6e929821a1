// Encrypts its argument as a raw Counter Chain message, and decrypts it again. A raw message
// is for experiments: most changes to it go undetected. Seal real data instead.

#include <counterchain/base/error.hpp>
#include <counterchain/mode/message.hpp>
#include <iostream>

namespace cc = counterchain;

int main(int argc, char** argv) {
  try {
    const cc::Scheme scheme({.cipher = "aes-256", .mode = "cc", .processes = 8});
    const cc::Secret key = cc::Secret::random(scheme.cipher().key_size);
    const cc::Secret iv = cc::Secret::random(scheme.cipher().block_size);
    const cc::MessageSettings settings{scheme, key.view(), iv.view()};

    const cc::Bytes message = cc::encrypt_message(settings, cc::bytes_of(argc > 1 ? argv[1] : ""));
    std::cout << cc::to_hex(message) << '\n';
    std::cout << cc::text_of(cc::decrypt_message(settings, message)) << '\n';
  } catch (const cc::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
