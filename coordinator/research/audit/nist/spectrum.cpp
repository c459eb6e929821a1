// The discrete Fourier transform test.

#include <algorithm>
#include <cmath>
#include <kissfft/kissfft.hh>
#include <numbers>

#include "coordinator/research/audit/nist/suite.hpp"

namespace counterchain::nist {
namespace {

using Complex = std::complex<double>;
using Signal = std::vector<Complex>;
using Plan = kissfft<double>;

// KissFFT is quick only for these sizes.
bool has_only_small_factors(std::size_t size) {
  for (const std::size_t factor : {2, 3, 5}) {
    while (size % factor == 0) {
      size /= factor;
    }
  }
  return size == 1;
}

// The powers of exp(-2 pi i / order) below `order`, from two tables that stay in the cache.
class Roots {
 public:
  explicit Roots(std::size_t order) : shift_(static_cast<unsigned>(std::bit_width(order)) / 2) {
    const double angle = -2 * std::numbers::pi / static_cast<double>(order);
    for (std::size_t i = 0; i < std::size_t{1} << shift_; ++i) {
      fine_.push_back(std::polar(1.0, angle * static_cast<double>(i)));
    }
    for (std::size_t i = 0; i < order; i += fine_.size()) {
      coarse_.push_back(std::polar(1.0, angle * static_cast<double>(i)));
    }
  }

  Complex operator[](std::size_t power) const {
    return coarse_[power >> shift_] * fine_[power & (fine_.size() - 1)];
  }

 private:
  unsigned shift_;
  Signal fine_;
  Signal coarse_;
};

// A transform of any size, of which only the magnitudes are right. An awkward size goes by
// Bluestein's algorithm, as a convolution with a chirp.
class Magnitudes {
 public:
  static std::size_t working_size(std::size_t size) {
    std::size_t padded = has_only_small_factors(size) ? size : 2 * size;
    while (!has_only_small_factors(padded)) {
      ++padded;
    }
    return padded;
  }

  explicit Magnitudes(std::size_t size) : out_(working_size(size)), plan_(out_.size(), false) {
    const std::size_t padded = out_.size();
    if (padded == size) {
      return;
    }
    const Roots roots(2 * size);
    chirp_.resize(size);
    in_.resize(padded);
    filter_.resize(padded);
    for (std::size_t i = 0; i < size; ++i) {
      chirp_[i] = roots[i * i % (2 * size)];
      in_[i] = in_[(padded - i) % padded] = std::conj(chirp_[i]) / static_cast<double>(padded);
    }
    plan_.transform(in_.data(), filter_.data());
  }

  // Valid until the next call.
  std::span<const Complex> of(std::span<const Complex> signal) {
    if (!chirp_.empty()) {
      const auto rest = std::ranges::transform(signal, chirp_, in_.begin(), std::multiplies()).out;
      std::fill(rest, in_.end(), 0);
      plan_.transform(in_.data(), out_.data());
      // Conjugating makes the forward transform serve as the inverse.
      std::ranges::transform(out_, filter_, in_.begin(),
                             [](Complex a, Complex b) { return std::conj(a * b); });
    }
    plan_.transform(chirp_.empty() ? signal.data() : in_.data(), out_.data());
    return std::span(out_).first(signal.size());
  }

 private:
  Signal out_;
  Plan plan_;
  Signal in_;
  Signal chirp_;
  Signal filter_;
};

// One long transform would wait on memory. Written row by row into a grid, the bits need only short
// ones: of the columns, then of the rows. Frequency k ends up in row k % height.
struct Grid {
  explicit Grid(std::size_t size) {
    for (std::size_t divisor = 2; divisor * divisor <= size; ++divisor) {
      if (size % divisor == 0 && has_only_small_factors(divisor)) {
        height = divisor;
      }
    }
    width = size / height;
  }

  // The bits are real, so the other rows mirror these.
  std::size_t kept_rows() const { return height / 2 + 1; }

  std::size_t height = 1;
  std::size_t width = 0;
};

double sign_of(std::uint8_t bit) { return 2.0 * bit - 1; }

// The kept rows, ready for their own transforms.
Signal transform_columns(Bits bits, const Grid& grid) {
  const auto [height, width] = grid;
  const Plan plan(height, false);
  const Roots roots(bits.size());
  Signal rows(grid.kept_rows() * width);
  Signal in(height);
  Signal out(height);
  // Two columns share a transform, as its real and imaginary parts. An odd one pairs with itself.
  for (std::size_t left = 0; left < width; left += 2) {
    const std::size_t right = std::min(left + 1, width - 1);
    for (std::size_t row = 0; row < height; ++row) {
      in[row] = {sign_of(bits[row * width + left]), sign_of(bits[row * width + right])};
    }
    plan.transform(in.data(), out.data());
    for (std::size_t row = 0; row < grid.kept_rows(); ++row) {
      const Complex mirror = std::conj(out[row == 0 ? 0 : height - row]);
      const Complex sum = (out[row] + mirror) * 0.5;
      const Complex difference = (out[row] - mirror) * 0.5;
      rows[row * width + left] = sum * roots[row * left];
      rows[row * width + right] =
          Complex(difference.imag(), -difference.real()) * roots[row * right];
    }
  }
  return rows;
}

// How many of the first half of the frequencies have less than that power.
std::size_t count_weaker(Bits bits, double power) {
  const Grid grid(bits.size());
  const Signal rows = transform_columns(bits, grid);
  Magnitudes magnitudes(grid.width);
  const std::size_t half = bits.size() / 2;
  std::size_t count = 0;
  for (std::size_t row = 0; row < grid.kept_rows(); ++row) {
    const bool stands_for_two = 2 * row % grid.height != 0;
    std::size_t frequency = row;
    for (const Complex z : magnitudes.of(std::span(rows).subspan(row * grid.width, grid.width))) {
      const bool wanted = frequency < half || (stands_for_two && bits.size() - frequency < half);
      count += wanted && std::norm(z) < power ? 1 : 0;
      frequency += grid.height;
    }
  }
  return count;
}

}  // namespace

// The kept rows, and at most a chirp, a plan and three arrays for one row.
std::size_t dft_memory(std::size_t bits) {
  const Grid grid(bits);
  return sizeof(Complex) *
         ((grid.kept_rows() + 1) * grid.width + 4 * Magnitudes::working_size(grid.width));
}

PValues dft(Bits bits) {
  constexpr double peak_share = 0.05;
  const auto size = static_cast<double>(bits.size());
  const auto below = static_cast<double>(count_weaker(bits, -std::log(peak_share) * size));
  return {normal_p((below - (1 - peak_share) * size / 2) /
                   std::sqrt(size * peak_share * (1 - peak_share) / 4))};
}

}  // namespace counterchain::nist
