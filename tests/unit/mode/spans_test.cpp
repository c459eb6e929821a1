#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "common/crypto/mode/keyed_scheme.hpp"
#include "common/crypto/mode/message.hpp"
#include "tests/support/data.hpp"
#include "tests/support/known_answers.hpp"

namespace counterchain {
namespace {

// Runs a span in pieces of random sizes, and checks that skipping a piece finds the same state.
void run_in_pieces(KeyedScheme& keyed, Direction direction, MutableBytes rest, Secret& state) {
  const std::size_t block = keyed.scheme().cipher().block_size;
  const Cut cut = keyed.scheme().cut(direction);
  do {
    const std::size_t wanted = *rc::gen::inRange(1, 600) * block;
    const MutableBytes piece = rest.first(std::min(wanted, rest.size()));
    rest = rest.subspan(piece.size());
    const bool skips = cut == Cut::anywhere && !rest.empty();
    Secret skipped = state;
    if (skips) {
      keyed.skip(skipped.writable(), piece.size(), piece.last(block));
    }
    const Span span{piece, piece, state.writable()};
    RC_ASSERT(keyed.run(direction, {&span, 1}));
    RC_ASSERT(!skips || copy_of(skipped.view()) == copy_of(state.view()));
  } while (!rest.empty());
}

RC_GTEST_PROP(Spans, AnyCutsOnAnyKernelGiveTheScalarMessage, (std::uint64_t seed)) {
  for (const Scheme& each : test::all_schemes()) {
    SchemeNames names = each.names();
    names.processes = *rc::gen::resize(100, rc::gen::inRange(1U, 17U));
    const Scheme scheme(names);
    const Bytes key = test::seeded_bytes(scheme.cipher().key_size, seed);
    const Bytes iv = test::seeded_bytes(scheme.sizes().sealed_iv, seed + 1);
    Bytes body = test::seeded_bytes(*rc::gen::inRange(0, 12000), seed + 2);
    const Bytes message = encrypt_message({scheme, key, iv, Padding::pkcs7, scalar_kernel}, body);
    append(body, scheme.padding_for(Padding::pkcs7, body.size()));
    const Bytes padded = body;
    const auto& kernels = scheme.cipher().kernels;
    KeyedScheme keyed(scheme.for_body(body.size()), key, kernels[seed % kernels.size()].name);
    const auto run = [&](Direction direction, Layout layout) {
      for (SpanPlan& plan : layout.spans) {
        run_in_pieces(keyed, direction, MutableBytes(body).subspan(plan.offset, plan.size),
                      plan.state);
      }
      return layout;
    };

    const Layout layout = run(Direction::encrypt, keyed.plan_encryption(iv, body.size()));
    Bytes joined = layout.head;
    append(joined, body);
    append(joined, keyed.join(layout));
    RC_ASSERT(to_hex(joined) == to_hex(message));

    run(Direction::decrypt,
        keyed.plan_decryption(iv, body.size(), [&](std::uint64_t offset, MutableBytes out) {
          copy_bytes(ByteView(message).subspan(offset, out.size()), out);
        }));
    RC_ASSERT(to_hex(body) == to_hex(padded));
  }
}

}  // namespace
}  // namespace counterchain
