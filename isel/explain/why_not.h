#pragma once

#include "isel/explain/catalogue.h"
#include "isel/explain/selection.h"

namespace egc {

/// Finds the places where a rule came nearest to being selected, and says what stopped it at each.
class WhyNot {
public:
  /// From the farthest to the nearest.
  enum class Stage : std::uint8_t { Unmatched, Untried, Refused, Redundant, Unused, Outbid, Selected };
  using Nearness = std::tuple<Stage, bool, Obstacle::Kind, unsigned, unsigned>;
  struct Finding {
    Nearness nearness;
    std::string place, text; // The text may have several lines.
  };

  /// It keeps up to `limit` findings, one for each IR instruction.
  WhyNot(std::vector<RuleEntry> rules, std::size_t limit) : rules_(std::move(rules)), limit_(limit) {}

  void examine(const Selection& selection);
  /// The nearest first. There are none if no node has the pattern's outermost operation.
  std::span<const Finding> findings() const { return findings_; }

private:
  class Inquiry;

  std::vector<RuleEntry> rules_;
  std::size_t limit_;
  std::vector<Finding> findings_;
};

} // namespace egc
