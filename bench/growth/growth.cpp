#include "bench/growth/growth.h"

#include "bench/measure/usage.h"
#include "core/error.h"
#include "core/system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::bench {

namespace {

template <class Item>
std::vector<Item> chosen(std::span<const Item> all, const std::vector<std::string>& names) {
  std::vector<Item> items;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Item::name);
    if (found == all.end())
      throw Error("'{}' is none of {}", name,
                  llvm::join(llvm::map_range(all, [](const Item& item) { return llvm::StringRef(item.name); }), ", "));
    items.push_back(*found);
  }
  return names.empty() ? std::vector(all.begin(), all.end()) : items;
}

struct Series {
  Shape shape;
  GrowthTarget target;
  std::vector<unsigned> sizes;
};

std::vector<Series> all_series(const GrowthOptions& options) {
  std::vector<Series> all;
  for (const Shape& shape : chosen(all_shapes(), options.shapes)) {
    std::vector sizes{shape.least_size};
    while (sizes.size() < options.sizes) sizes.push_back(10 * sizes.back());
    for (const GrowthTarget& target : chosen<GrowthTarget>(growth_targets, options.targets))
      if (target.takes(shape)) all.push_back({shape, target, sizes});
  }
  return all;
}

struct Sample {
  double seconds = 0, megabytes = 0;
  std::string_view failure;
};

/// The least time of a few runs.
Sample compile(const Series& series, unsigned size, const GrowthOptions& options) {
  constexpr unsigned runs = 3, seconds_to_wait = 24 * 3600;
  const TempDirectory folder;
  const std::string input = folder.write("in.ll", series.shape.program(series.target.dialect, size));
  Sample sample{.seconds = double(options.seconds)};
  for (unsigned run = 0; run < runs; ++run) {
    const auto [result, megabytes, elapsed] = measure_usage(
        {"prlimit", fmt::format("--cpu={}", options.seconds), options.compiler, "compile",
         fmt::format("-mtriple={}", series.target.triple), fmt::format("-mcpu={}", series.target.cpu), input},
        seconds_to_wait);
    if (result.status != 0)
      return {.failure = result.status == 1                       ? "refused"
                         : result.seconds > 0.9 * options.seconds ? "timed out"
                                                                  : "crashed"};
    sample = {std::min(sample.seconds, result.seconds), megabytes};
  }
  return sample;
}

Table::Row measure(const Series& series, const GrowthOptions& options) {
  std::vector<std::string> sizes, times, peaks;
  std::optional<double> time_growth, memory_growth;
  std::optional<Sample> last;
  for (const unsigned size : series.sizes) {
    const Sample sample = compile(series, size, options);
    sizes.push_back(number_text(size));
    if (!sample.failure.empty()) {
      times.emplace_back(sample.failure);
      break;
    }
    times.push_back(number_text(std::round(1000 * sample.seconds)));
    peaks.push_back(number_text(std::round(sample.megabytes)));
    if (last) {
      time_growth = std::max(time_growth.value_or(0), sample.seconds / last->seconds);
      memory_growth = std::max(memory_growth.value_or(0), sample.megabytes / last->megabytes);
    }
    last = sample;
  }
  return {std::string(series.shape.name),
          std::string(series.target.cpu),
          fmt::format("{} {}", llvm::join(sizes, " / "), series.shape.unit),
          llvm::join(times, " / "),
          llvm::join(peaks, " / "),
          ratio_text(time_growth, 1),
          ratio_text(memory_growth, 1)};
}

} // namespace

Table measure_growth(const GrowthOptions& options) {
  Table table{{"Shape", "CPU", "Sizes", "Time, ms", "Memory, MB", "Time growth", "Memory growth"}};
  for (const Series& series : all_series(options)) table.rows.push_back(measure(series, options));
  return table;
}

void write_growth_inputs(const GrowthOptions& options, const std::string& folder) {
  make_folder(folder);
  for (const auto& [shape, target, sizes] : all_series(options))
    for (const unsigned size : sizes)
      write_file(fmt::format("{}/{}-{}-{}.ll", folder, target.name, shape.name, size),
                 shape.program(target.dialect, size));
}

} // namespace egc::bench
