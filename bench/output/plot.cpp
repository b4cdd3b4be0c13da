#include "bench/output/formats.h"
#include "isel/explain/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace egc::bench {

namespace {

constexpr double width = 720, left = 52, right = 700, top = 40, bottom = 300, legend_top = 356, legend_step = 20;
/// Ratios beyond 4 or 1/4 are drawn at the edge.
constexpr int doublings = 2;
constexpr std::string_view colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c"};
constexpr std::string_view style =
    "text{font:13px sans-serif;fill:#24292f}rect{fill:#fff}line{stroke:#d8dee4}.even{stroke:#57606a}"
    "path{fill:none;stroke-width:2;stroke-linejoin:round}@media(prefers-color-scheme:dark){text{fill:#e6edf3}"
    "rect{fill:#0d1117}line{stroke:#30363d}.even{stroke:#8b949e}}";

double height_of(double ratio) {
  return (top + bottom) / 2 -
         std::clamp<double>(std::log2(ratio), -doublings, doublings) * (bottom - top) / (2 * doublings);
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x=\"{:g}\" y=\"{:g}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                     escaped(one_line(std::string(text)), {{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}}));
}

std::string axes() {
  std::string svg;
  for (int power = -doublings; power <= doublings; ++power) {
    const double ratio = std::exp2(power), y = height_of(ratio);
    svg += fmt::format("<line x1=\"{0:g}\" x2=\"{1:g}\" y1=\"{2:g}\" y2=\"{2:g}\"{3}/>\n", left, right, y,
                       power == 0 ? " class=\"even\"" : "");
    svg += label(left - 8, y + 4, "end",
                 fmt::format("{}{:g}",
                             power == doublings    ? "≥"
                             : power == -doublings ? "≤"
                                                   : "",
                             ratio));
  }
  for (unsigned percent = 0; percent <= 100; percent += 25)
    svg += label(left + (right - left) * percent / 100, bottom + 18, "middle", fmt::format("{}%", percent));
  return svg + label((left + right) / 2, bottom + 36, "middle", "Functions, in order of ratio");
}

/// Steps of less than a pixel are left out.
std::string staircase(const Summary& summary, Figure figure) {
  std::vector<double> ratios;
  for (const auto& [pair, both] : summary.ranked(figure))
    if (both.ratio) ratios.push_back(*both.ratio);
  if (ratios.empty()) return "";
  std::ranges::sort(ratios);
  long y = std::lround(height_of(ratios[0]));
  std::string path = fmt::format("M{:g} {}", left, y);
  for (std::size_t i = 0; i < ratios.size(); ++i)
    if (const long next = std::lround(height_of(ratios[i])); next != std::exchange(y, next))
      path += fmt::format("H{:.1f}V{}", left + (right - left) * i / ratios.size(), y);
  return path + fmt::format("H{:g}", right);
}

} // namespace

std::string svg_plot(std::span<const Curve> curves, Figure figure, std::string_view title) {
  std::string svg = label(left, 22, "start", title) + axes();
  unsigned drawn = 0;
  for (const auto& [name, summary] : curves) {
    if (!summary->geometric_mean(figure)) continue;
    const Tally& tally = summary->tallies.at(figure);
    const double y = legend_top + legend_step * drawn;
    svg += fmt::format("<path stroke=\"{}\" d=\"{}M{:g} {:g}h20\"/>\n", colours[drawn++ % std::size(colours)],
                       staircase(*summary, figure), left, y);
    svg +=
        label(left + 28, y + 4, "start",
              fmt::format("{}: geometric mean {}; {} wins, {} ties, {} losses", name, ratio_text(tally.geometric_mean),
                          number_text(tally.wins), number_text(tally.ties), number_text(tally.losses)));
  }
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:g}\" height=\"{1:g}\" viewBox=\"0 0 {0:g} {1:g}\">\n"
      "<style>{2}</style>\n<rect width=\"100%\" height=\"100%\"/>\n{3}</svg>\n",
      width, legend_top + legend_step * drawn, style, svg);
}

std::string svg_report(const Report& report, Figure figure) {
  const std::vector<Summary> summaries = summarize(report);
  const bool has_one_baseline = report.compilers.size() == 2;
  std::vector<Curve> curves;
  for (const Summary& summary : summaries)
    curves.push_back(
        {summary.target + (has_one_baseline ? "" : ", " + report.compilers[summary.baseline].name), &summary});
  return svg_plot(curves, figure,
                  fmt::format("{}, {} / {}", kind_of(figure).title, report.compilers[0].name,
                              has_one_baseline ? report.compilers[1].name : "baseline"));
}

} // namespace egc::bench
