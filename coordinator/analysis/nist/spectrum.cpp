// The discrete Fourier transform test.

#include <algorithm>
#include <cmath>
#include <kissfft/kissfft.hh>
#include <memory>
#include <mutex>
#include <numbers>

#include "coordinator/analysis/nist/tests.hpp"
#include "coordinator/analysis/significance.hpp"

namespace counterchain::nist {
namespace {

using Complex = std::complex<double>;
using Signal = std::vector<Complex>;
using Plan = kissfft<double>;

// KissFFT is quick, and a plan is safe to share between threads, only for these sizes.
bool has_only_small_factors(std::size_t size) {
  for (const std::size_t factor : {2, 3, 5}) {
    while (size % factor == 0) {
      size /= factor;
    }
  }
  return size == 1;
}

bool suits_direct_transform(std::size_t size) {
  return size % 2 == 0 && has_only_small_factors(size);
}

// Making a plan costs as much as using it, and one run's sequences all have one size.
std::shared_ptr<const Plan> plan_for(std::size_t size) {
  static std::mutex mutex;
  static std::pair<std::size_t, std::shared_ptr<const Plan>> latest;
  const std::scoped_lock lock(mutex);
  if (latest.first != size) {
    latest = {size, std::make_shared<const Plan>(size, false)};
  }
  return latest.second;
}

double sign_of(std::uint8_t bit) { return 2.0 * bit - 1; }

Signal transformed(const Signal& signal) {
  Signal spectrum(signal.size());
  plan_for(signal.size())->transform(signal.data(), spectrum.data());
  return spectrum;
}

Signal direct_spectrum(Bits bits) {
  std::vector<double> signs(bits.size());
  std::ranges::transform(bits, signs.begin(), sign_of);
  Signal spectrum(bits.size() / 2);
  plan_for(spectrum.size())->transform_real(signs.data(), spectrum.data());
  // KissFFT packs the highest frequency in here.
  spectrum[0].imag(0);
  return spectrum;
}

// Bluestein's algorithm: a transform of any size as a convolution. Only the magnitudes are right.
Signal chirp_spectrum(Bits bits) {
  const std::size_t size = bits.size();
  std::size_t padded = 2 * size;
  while (!has_only_small_factors(padded)) {
    ++padded;
  }
  Signal signal(padded);
  Signal chirp(padded);
  for (std::size_t i = 0; i < size; ++i) {
    const double turns = static_cast<double>(i * i % (2 * size)) / static_cast<double>(size);
    chirp[i] = chirp[(padded - i) % padded] = std::polar(1.0, std::numbers::pi * turns);
    signal[i] = sign_of(bits[i]) * std::conj(chirp[i]);
  }
  signal = transformed(signal);
  chirp = transformed(chirp);
  // Conjugating makes the forward transform serve as the inverse.
  for (std::size_t i = 0; i < padded; ++i) {
    signal[i] = std::conj(signal[i] * chirp[i]) / static_cast<double>(padded);
  }
  signal = transformed(signal);
  signal.resize(size / 2);
  return signal;
}

}  // namespace

// A plan and two arrays of half the size, or a plan and three of twice the size.
std::size_t dft_memory(std::size_t bits) {
  return sizeof(Complex) * (suits_direct_transform(bits) ? 3 * bits / 2 : 4 * 2 * bits);
}

PValues dft(Bits bits) {
  const Signal spectrum =
      suits_direct_transform(bits.size()) ? direct_spectrum(bits) : chirp_spectrum(bits);
  constexpr double peak_share = 0.05;
  const auto size = static_cast<double>(bits.size());
  const double peak_power = -std::log(peak_share) * size;
  const auto below = static_cast<double>(
      std::ranges::count_if(spectrum, [&](Complex z) { return std::norm(z) < peak_power; }));
  return {normal_p((below - (1 - peak_share) * size / 2) /
                   std::sqrt(size * peak_share * (1 - peak_share) / 4))};
}

}  // namespace counterchain::nist
