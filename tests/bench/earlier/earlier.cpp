// An earlier release's kernels, for kernel_bench to load beside its own.
#include <counterchain/mode/message.hpp>
#include <counterchain/segment/segment.hpp>

// In place, with room before and after the data: as one raw message, or in segments of that size.
extern "C" void earlier_encrypt(const char* cipher, const char* mode, const std::uint8_t* keys,
                                std::uint8_t* data, std::size_t size, std::size_t segment_size) {
  using namespace counterchain;
  const Scheme scheme({cipher, mode});
  std::uint8_t* const out = data - scheme.sizes().head;
  if (segment_size == 0) {
    encrypt_message(
        {scheme, {keys, scheme.cipher().key_size}, {keys, scheme.sizes().sealed_iv}, Padding::none},
        {data, size}, {out, scheme.message_size(Padding::none, size)});
    return;
  }
  const std::size_t stride = sealed_segment_size(scheme, segment_size);
  for (std::size_t i = 0; i < size / segment_size; ++i) {
    seal_segment(scheme, auto_kernel, {keys, segment_keys_size(scheme)},
                 {data + i * stride, segment_size}, {out + i * stride, stride});
  }
}
