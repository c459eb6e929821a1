#include "tests/unit/audit/bits_of_e.hpp"

#include <cmath>

#include "common/base/gcrypt.hpp"

namespace counterchain::test {
namespace {

using Number = std::unique_ptr<gcry_mpi, void (*)(gcry_mpi_t)>;

Number number(unsigned long value) { return {gcry_mpi_set_ui(nullptr, value), gcry_mpi_release}; }

struct Fraction {
  Number above;
  Number below;
};

// The sum of after! / k! for k from after + 1 to last, by binary splitting.
Fraction series(unsigned long after, unsigned long last) {
  if (after + 1 == last) {
    return {number(1), number(last)};
  }
  Fraction left = series(after, (after + last) / 2);
  const Fraction right = series((after + last) / 2, last);
  gcry_mpi_mul(left.above.get(), left.above.get(), right.below.get());
  gcry_mpi_add(left.above.get(), left.above.get(), right.above.get());
  gcry_mpi_mul(left.below.get(), left.below.get(), right.below.get());
  return left;
}

}  // namespace

Bytes bits_of_e(std::size_t size) {
  require_gcrypt();
  const auto bits = static_cast<unsigned>(8 * size);
  unsigned long terms = 1;
  for (double precision = 0; precision < bits + 64;) {
    precision += std::log2(++terms);
  }
  const auto [above, below] = series(0, terms);
  gcry_mpi_add(above.get(), above.get(), below.get());
  gcry_mpi_mul_2exp(above.get(), above.get(), bits - 2);
  const Number e = number(0);
  gcry_mpi_div(e.get(), nullptr, above.get(), below.get(), 0);
  Bytes bytes(size);
  check_gcrypt(gcry_mpi_print(GCRYMPI_FMT_USG, bytes.data(), size, nullptr, e.get()));
  return bytes;
}

}  // namespace counterchain::test
