#pragma once

#include "isel/extract/choice_graph.h"

namespace egc {

/// A choice for every slot that can be filled, with no cycle among them.
struct Estimate {
  std::vector<OptionId> choice;
  std::vector<double> cost;             // The option's own, plus its share of each operand's.
  std::vector<std::uint32_t> component; // Slots that can reach each other have the same.
  std::vector<SlotId> order;            // Operands first, except within a component.
};

/// Chooses bottom-up by "area flow" (Manohararajah, Brown and Vranesic, 2006): a slot's cost is split among its users.
class Estimator {
public:
  void run(const ChoiceGraph& graph, Estimate& estimate);

private:
  struct Frame {
    SlotId slot;
    std::uint32_t next_successor;
  };
  struct Wait {
    SlotId user;
    OptionId option;
    std::uint32_t next;
  };

  void search_from(SlotId root);
  void open(SlotId slot);
  void solve_component(std::span<const SlotId> members);
  void solve_cycle(std::span<const SlotId> members);
  double flow(OptionId option) const;
  double share_of(SlotId slot) const;

  const ChoiceGraph* graph_ = nullptr;
  Estimate* estimate_ = nullptr;
  std::vector<std::uint32_t> index_, low_, first_wait_;
  std::vector<double> share_;
  std::vector<Frame> frames_;
  std::vector<SlotId> open_;
  std::vector<Wait> waits_;
  std::vector<std::pair<double, SlotId>> heap_;
  std::uint32_t visited_ = 0;
};

} // namespace egc
