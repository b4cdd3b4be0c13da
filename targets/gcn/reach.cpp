// A branch reaches 128 KiB. A longer one goes by way of islands of jumps, which need no register.

#include "core/error.h"
#include "targets/gcn/finish.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace egc::gcn {

namespace {

/// A quarter of a branch's reach, which leaves room for the islands themselves.
constexpr unsigned stretch_bytes = 32 * 1024;
constexpr unsigned most_relays = stretch_bytes / 8;

/// With a literal, a wait and a no-op.
unsigned most_bytes(const Statement& statement, const Target& target) {
  const MachineInstruction& instruction = statement.instruction;
  const unsigned extras = 4 * (1 + statement.waits() + (statement.idle != 0));
  if (statement.control != Control::None) return extras;
  return extras + unsigned(target.cost(target.library.forms[instruction.form], instruction.parameters).bytes);
}

/// Ends a stretch of code, and gives a label of its own to each far target that it relays to.
struct Island {
  llvm::DenseMap<unsigned, unsigned> relays;
  std::vector<Mark> marks;
};

struct Islands {
  std::vector<Island> by_stretch;
  unsigned next_label;

  /// The label by which a branch in the stretch `from` reaches one that stands in the stretch `to`.
  unsigned route(unsigned from, unsigned to, unsigned label) {
    const unsigned stretch = to > from ? from + 1 : from - 1;
    if (to == from || to == stretch) return label;
    Island& island = by_stretch[stretch];
    if (const auto known = island.relays.find(label); known != island.relays.end()) return known->second;
    if (island.relays.size() >= most_relays) throw Error("too many branches span more than 64 KiB of code");
    const unsigned onward = route(stretch, to, label);
    island.marks.push_back({Control::Label, next_label});
    island.marks.push_back({Control::Jump, onward});
    return island.relays[label] = next_label++;
  }
};

} // namespace

void extend_branches(Listing& listing, const Target& target) {
  const std::vector<Label> labels = find_labels(listing);
  if (labels.empty()) return;
  std::vector<unsigned> stretch_of;
  std::uint64_t bytes = 0;
  for (const Statement& statement : listing)
    stretch_of.push_back((bytes += most_bytes(statement, target)) / stretch_bytes);
  if (stretch_of.back() < 4) return;

  Islands islands{std::vector<Island>(stretch_of.back() + 1), unsigned(labels.size())};
  for (const auto [statement, stretch] : llvm::zip(listing, stretch_of))
    if (statement.is_branch())
      statement.label = islands.route(stretch, stretch_of[labels[statement.label].position], statement.label);
  const std::size_t relays = islands.next_label - labels.size();
  if (relays == 0) return;

  Listing extended;
  extended.reserve(listing.size() + 2 * (relays + islands.by_stretch.size()));
  for (unsigned position = 0; position < listing.size(); ++position) {
    extended.push_back(std::move(listing[position]));
    const std::vector<Mark>& island = islands.by_stretch[stretch_of[position]].marks;
    if (island.empty() || stretch_of[position + 1] == stretch_of[position]) continue;
    extended.emplace_back(Control::Jump, islands.next_label);
    for (const auto [control, label] : island) extended.emplace_back(control, label);
    extended.emplace_back(Control::Label, islands.next_label++);
  }
  listing = std::move(extended);
}

} // namespace egc::gcn
