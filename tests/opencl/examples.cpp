// Inputs for the example kernels, and their results as plain C++ computes them.

#include "tests/opencl/workload.h"
#include "verify/run/random.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/SHA256.h>

#include <cmath>
#include <complex>
#include <numeric>

namespace egc::test {

namespace {

using Floats = std::vector<float>;
using Words = std::vector<std::uint32_t>;

constexpr double rounding = 1e-5;

/// From `low` up to `high`.
template <class T>
std::vector<T> random_values(unsigned count, double low, double high) {
  run::Random random(count + std::uint64_t(high));
  std::vector<T> values(count);
  for (T& value : values) value = T(low + (high - low) * random.below(1 << 24) / (1 << 24));
  return values;
}

Workload saxpy() {
  constexpr unsigned n = 1000;
  const Floats x = random_values<float>(n, -1, 1), y = random_values<float>(n, 0, 9);
  Floats result(n);
  for (unsigned i = 0; i < n; ++i) result[i] = 2.5F * x[i] + y[i];
  return Workload({2, 1, 1}, {128, 1, 1}).output(y, result, rounding).input(x).value(2.5F).value(n);
}

Workload matmul() {
  constexpr unsigned n = 32;
  const Floats a = random_values<float>(n * n, -1, 1), b = random_values<float>(n * n, -2, 2);
  Floats c(n * n);
  for (unsigned i = 0; i < n * n; ++i)
    for (unsigned k = 0; k < n; ++k) c[i] += a[i / n * n + k] * b[k * n + i % n];
  return Workload({2, 2, 1}, {16, 16, 1}).output(c, rounding).input(a).input(b).value(n);
}

Workload reduce() {
  constexpr unsigned n = 1500, groups = 2, size = 128;
  const Floats values = random_values<float>(n, 0, 1);
  Floats sums(groups);
  for (unsigned i = 0; i < n; ++i) sums[i / size % groups] += values[i];
  return Workload({groups, 1, 1}, {size, 1, 1}).output(sums, rounding).input(values).local(4 * size).value(n);
}

Workload scan() {
  constexpr unsigned groups = 2, block = 256;
  const Words values = random_values<std::uint32_t>(groups * block, 0, 1e6);
  Words sums(values.size());
  for (unsigned i = 0; i < sums.size(); ++i) sums[i] = i % block == 0 ? 0 : sums[i - 1] + values[i - 1];
  return Workload({groups, 1, 1}, {block / 2, 1, 1}).output(sums).input(values).local(4 * block);
}

Workload histogram() {
  constexpr unsigned n = 1500;
  const auto bytes = random_values<std::uint8_t>(n, 20, 256);
  const Words before(256, 5);
  Words totals = before;
  for (const std::uint8_t byte : bytes) ++totals[byte];
  return Workload({2, 1, 1}, {128, 1, 1}).output(before, totals).input(bytes).value(n);
}

Workload stencil() {
  constexpr unsigned width = 29, height = 14;
  const Floats now = random_values<float>(width * height, 0, 100);
  Floats next = now;
  for (unsigned y = 1; y + 1 < height; ++y)
    for (unsigned i = y * width + 1; i + 1 < (y + 1) * width; ++i)
      next[i] = 0.6F * now[i] + 0.1F * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);
  const Words grid{width, height, std::bit_cast<std::uint32_t>(0.6F), std::bit_cast<std::uint32_t>(0.1F)};
  return Workload({2, 2, 1}, {16, 8, 1}).output(next, rounding).input(now).input(grid);
}

Workload nbody() {
  constexpr unsigned n = 128, size = 64;
  constexpr float softening = 0.01F;
  const Floats bodies = random_values<float>(4 * n, 0, 4);
  Floats accelerations(4 * n);
  for (unsigned i = 0; i < 4 * n; i += 4) {
    for (unsigned j = 0; j < 4 * n; j += 4) {
      auto offset = [&](unsigned axis) { return bodies[j + axis] - bodies[i + axis]; };
      const double squared = offset(0) * offset(0) + offset(1) * offset(1) + offset(2) * offset(2) + softening;
      for (unsigned axis = 0; axis < 3; ++axis)
        accelerations[i + axis] += offset(axis) * bodies[j + 3] * std::pow(squared, -1.5);
    }
  }
  Workload workload({n / size, 1, 1}, {size, 1, 1});
  return workload.output(accelerations, rounding).input(bodies).local(16 * size).value(softening);
}

Workload bitonic() {
  constexpr unsigned size = 128;
  const std::vector<int> keys = random_values<int>(2 * size, -1000, 1000);
  std::vector<int> sorted = keys;
  std::sort(sorted.begin(), sorted.begin() + size);
  std::sort(sorted.begin() + size, sorted.end());
  return Workload({2, 1, 1}, {size, 1, 1}).output(keys, sorted).local(4 * size);
}

Workload sha256() {
  constexpr unsigned n = 64, longest = 55;
  const auto text = random_values<std::uint8_t>(n + longest, 0, 256);
  Words blocks, digests;
  auto append = [](Words& words, std::span<const std::uint8_t> bytes) {
    for (std::size_t i = 0; i < bytes.size(); i += 4) words.push_back(llvm::support::endian::read32be(&bytes[i]));
  };
  for (unsigned i = 0; i < n; ++i) {
    std::vector<std::uint8_t> message(text.begin() + i, text.begin() + i + i % (longest + 1));
    append(digests, llvm::SHA256::hash(message));
    const unsigned bits = 8 * message.size();
    message.push_back(0x80);
    message.resize(60);
    append(blocks, message);
    blocks.push_back(bits);
  }
  return Workload({1, 1, 1}, {n, 1, 1}).output(digests).input(blocks);
}

Workload spmv() {
  constexpr unsigned rows = 200;
  Words starts = random_values<std::uint32_t>(rows + 1, 0, 12);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const Words columns = random_values<std::uint32_t>(starts.back(), 0, rows);
  const auto values = random_values<double>(starts.back(), -1, 1), x = random_values<double>(rows, -3, 3);
  std::vector<double> y(rows);
  for (unsigned row = 0; row < rows; ++row)
    for (unsigned i = starts[row]; i < starts[row + 1]; ++i) y[row] += values[i] * x[columns[i]];
  Workload workload({2, 1, 1}, {128, 1, 1});
  return workload.output(y, 1e-14).input(values).input(columns).input(starts).input(x).value(rows);
}

/// No point of this grid is so near the edge of the set that rounding changes its count.
Workload mandelbrot() {
  constexpr unsigned width = 32, height = 8;
  constexpr std::uint16_t limit = 24;
  constexpr float spacing = 0.09375F;
  const std::array corner{-2.125F, 0.15625F};
  std::vector<std::uint16_t> steps(width * height);
  for (unsigned y = 0, i = 0; y < height; ++y) {
    for (unsigned x = 0; x < width; ++x, ++i) {
      const std::complex<double> c(corner[0] + spacing * x, corner[1] + spacing * y);
      for (std::complex<double> z; steps[i] < limit && std::norm(z) <= 4; z = z * z + c) ++steps[i];
    }
  }
  return Workload({2, 1, 1}, {16, 8, 1}).output(steps).value(corner).value(spacing).value(limit);
}

/// The grid starts at an offset, so the first prices stay as they were.
Workload blackscholes() {
  constexpr unsigned first = 3, n = first + 128;
  constexpr float rate = 0.02F, volatility = 0.3F;
  const Floats spots = random_values<float>(n, 5, 30), strikes = random_values<float>(n, 1, 100),
               years = random_values<float>(n, 0.25, 10), before(n);
  Floats calls(n), puts(n);
  auto normal = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
  for (unsigned i = first; i < n; ++i) {
    const double spread = volatility * std::sqrt(years[i]), discounted = strikes[i] * std::exp(-rate * years[i]);
    const double upper = std::log(spots[i] / discounted) / spread + spread / 2;
    calls[i] = spots[i] * normal(upper) - discounted * normal(upper - spread);
    puts[i] = discounted * normal(spread - upper) - spots[i] * normal(-upper);
  }
  Workload workload({2, 1, 1}, {64, 1, 1});
  workload.global_offset[0] = first;
  workload.output(before, calls, rounding).output(before, puts, rounding);
  return workload.input(spots).input(strikes).input(years).value(rate).value(volatility);
}

/// The weights make every sum exact.
Workload convolve() {
  constexpr int width = 16, height = 16, radius = 1;
  const Floats weights{0, -0.5, 0.25, -0.5, 2.5, -0.5, 0.125, -0.5, 0.125};
  const auto image = random_values<std::uint8_t>(4 * width * height, 0, 256);
  std::vector<std::uint8_t> filtered;
  for (int i = 0; i < 4 * width * height; ++i) {
    float sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const int x = std::clamp(i / 4 % width + tap % 3 - radius, 0, width - 1);
      const int y = std::clamp(i / 4 / width + tap / 3 - radius, 0, height - 1);
      sum += weights[tap] * image[4 * (y * width + x) + i % 4];
    }
    filtered.push_back(std::clamp(std::nearbyint(sum), 0.0F, 255.0F));
  }
  return Workload({2, 2, 1}, {8, 8, 1}).output(filtered).input(image).input(weights).value(radius);
}

Workload nearest() {
  constexpr unsigned n = 128, count = 40, rank = 4;
  const Floats queries = random_values<float>(2 * n, -1, 1), points = random_values<float>(2 * count, -2, 2);
  Floats distances;
  for (unsigned i = 0; i < 2 * n; i += 2) {
    Floats all;
    for (unsigned j = 0; j < 2 * count; j += 2)
      all.push_back(std::hypot(points[j] - queries[i], points[j + 1] - queries[i + 1]));
    std::ranges::sort(all);
    distances.push_back(all[rank]);
  }
  Workload workload({2, 1, 1}, {64, 1, 1});
  return workload.output(distances, rounding).input(queries).input(points).value(count).value(rank);
}

} // namespace

std::span<const Example> examples() {
  static constexpr Example all[] = {{"bitonic", bitonic},
                                    {"blackscholes", blackscholes},
                                    {"convolve", convolve},
                                    {"histogram", histogram},
                                    {"mandelbrot", mandelbrot},
                                    {"matmul", matmul},
                                    {"nbody", nbody},
                                    {"nearest", nearest},
                                    {"reduce", reduce},
                                    {"saxpy", saxpy},
                                    {"scan", scan},
                                    {"sha256", sha256},
                                    {"spmv", spmv},
                                    {"stencil", stencil}};
  return all;
}

} // namespace egc::test
