// Run-time vector dispatch, and a log and an exp that vectorise, which libm's do not.
#pragma once

#include <cstdint>
#include <cstring>

/// Compiles a function once per vector width; the loader picks the widest that the CPU has.
/// Such a function must not throw: GCC's dispatcher does not let exceptions through.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(ECOKERN_VECTORISED)
#define ECOKERN_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#elif !defined(ECOKERN_VECTORISED)
#define ECOKERN_VECTORISED
#endif

namespace ecokern::vector {
namespace detail {

// ln 2 in two parts. The first ends in zero bits, so its product with an exponent is exact.
constexpr double kLn2High = 0x1.62e42feep-1;
constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

// Adding this rounds to a whole number and leaves it in the low bits of the mantissa.
constexpr double kRounder = 0x1.8p52;

template <class To, class From>
To bit_cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

inline double polynomial(double /*x*/, double last) { return last; }

template <class... Higher>
double polynomial(double x, double constant, Higher... higher) {
  return constant + x * polynomial(x, higher...);
}

}  // namespace detail

/// e^x within 2 ulp for x up to 709. Below -708 it is zero, never subnormal.
inline double exp(double x) {
  using namespace detail;
  const double rounded = x * 0x1.71547652b82fep0 + kRounder;
  const double exponent = rounded - kRounder;
  const double r = (x - exponent * kLn2High) - exponent * kLn2Low;
  const double series = polynomial(r, 1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720,
                                   1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800,
                                   1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
  const auto power = bit_cast<double>((bit_cast<std::uint64_t>(rounded) + 1023U) << 52U);
  return x < -708 ? 0.0 : series * power;
}

/// ln x within 2 ulp for positive, normal x.
inline double log(double x) {
  using namespace detail;
  // x = 2^exponent m with m in [sqrt(1/2), sqrt(2)), and ln m = 2 atanh((m - 1) / (m + 1)).
  constexpr std::uint64_t kOne = 0x3ff0000000000000U;
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcdU;
  const auto bits = bit_cast<std::uint64_t>(x);
  const std::uint64_t biased = (bits + (kOne - kRootHalf)) >> 52U;
  const double exponent =
      bit_cast<double>(bit_cast<std::uint64_t>(kRounder) + biased) - (kRounder + 1023);
  const double f = bit_cast<double>(bits - (biased << 52U) + kOne) - 1;
  const double s = f / (2 + f);
  const double tail = s * s *
                      polynomial(s * s, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13,
                                 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21);
  return exponent * kLn2High + (f - (s * (f - tail) - exponent * kLn2Low));
}

}  // namespace ecokern::vector
