#pragma once

#include "isel/target.h"
#include "isel/value_graph.h"

#include <limits>

namespace egc {

constexpr float infinite_cost = std::numeric_limits<float>::infinity();

inline bool can_hold(const Location& location, const Facts& facts) {
  return facts.bits <= location.max_bits && (facts.uniform || !location.uniform);
}

/// What one CPU's instructions cost and accept, cached across functions.
class CostModel {
public:
  /// A form of a copy instruction, at one size.
  struct Copy {
    FormId form;
    Parameters parameters;
    unsigned bits;
    OperandForm source;
    float cost;
  };

  CostModel(const Target& target, ValueGraph& graph);

  /// Infinite where extraction may not use the form.
  float form_cost(FormId form, const Parameters& parameters) {
    LastCost& last = form_costs_[form];
    if (last.cost < 0 || last.parameters != std::bit_cast<std::uint64_t>(parameters))
      last = {std::bit_cast<std::uint64_t>(parameters), compute_form_cost(form, parameters)};
    return last.cost;
  }
  /// The same for any form that the CPU has.
  float listed_cost(FormId form, const Parameters& parameters) const;
  /// The cheapest of a set of immediates that holds a constant.
  std::optional<unsigned> immediate_for(std::uint64_t immediates, ConstantId constant);
  float immediate_cost(unsigned immediate) const { return library.immediates[immediate].bytes * bytes_weight_; }
  /// The locations that can hold a class.
  unsigned locations_for(const Facts& facts) const;
  /// Whether some form of an instruction can take these operands.
  bool can_use(const Operator& instruction, std::span<const ClassId> operands);
  std::span<const Copy> copies_into(LocationId location) const { return copies_[location]; }
  /// That of one plain instruction.
  float unit_cost() const { return throughput_weight_; }

  /// That of a move between registers, if two-address instructions make them common, and otherwise 0.
  float copy_cost() const { return copy_cost_; }

  /// That of an instruction that has no form, such as a move or a wait.
  float plain_cost() const { return copy_cost() != 0 ? copy_cost() : unit_cost(); }

  const Target& target;
  const Library& library;

private:
  struct Acceptance {
    std::uint64_t tested = 0, accepted = 0;
  };

  /// A form's cost at the parameters that were last asked about.
  struct LastCost {
    std::uint64_t parameters = 0;
    float cost = -1;
  };

  float weigh(const Cost& cost, bool is_issued) const;
  float compute_form_cost(FormId form, const Parameters& parameters) const;
  void add_copies(const Operator& copy);

  ValueGraph& graph_;
  float issue_weight_, throughput_weight_, latency_weight_, bytes_weight_, copy_cost_;
  std::vector<LastCost> form_costs_;
  std::vector<Acceptance> acceptance_;
  std::array<std::vector<Copy>, max_locations> copies_;
};

} // namespace egc
