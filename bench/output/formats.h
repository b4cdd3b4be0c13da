#pragma once

#include "bench/output/table.h"
#include "bench/summary.h"

#include <span>

namespace egc::bench {

/// The tallies, then egc's `shown` worst functions by one figure, and what failed.
std::string terminal_report(const Report& report, Figure ranking, unsigned shown);
/// A row for each compiler's result on each function.
std::string csv_report(const Report& report);
/// A row for each target and baseline.
std::string latex_report(const Report& report, Figure ranking);
/// A page that needs no other file.
std::string html_report(const Report& report, Figure ranking);

struct Curve {
  std::string name;
  const Summary* summary;
};
/// Each curve has the ratios of one summary, in rising order.
std::string svg_plot(std::span<const Curve> curves, Figure figure, std::string_view title);
std::string svg_report(const Report& report, Figure figure);

/// Writes a report for LLVM's tracker for each function where egc's code is proved, wins by the figure, and loses by no
/// count of instructions or cycles. Gives their number.
unsigned export_missed(const Report& report, Figure figure, const std::string& folder);

} // namespace egc::bench
