// A branch reaches 128 KiB. A longer one goes by way of islands of jumps, which need no register.

#include "core/error.h"
#include "isel/target.h"
#include "targets/gcn/finish.h"

#include <map>

namespace egc::gcn {

namespace {

/// A quarter of a branch's reach, which leaves room for the islands themselves.
constexpr unsigned stretch_bytes = 32 * 1024;
constexpr unsigned most_relays = stretch_bytes / 4;

/// With a literal, a wait and a no-op.
unsigned most_bytes(const Statement& statement, const Target& target) {
  const MachineInstruction& instruction = statement.instruction;
  const unsigned extras = 4 * (1 + statement.waits() + (statement.idle != 0));
  if (statement.control != Control::None) return extras;
  return extras + unsigned(target.cost(target.library.forms[instruction.form], instruction.parameters).bytes);
}

} // namespace

void extend_branches(Listing& listing, const Target& target) {
  const std::vector<unsigned> labels = find_labels(listing);
  if (labels.empty()) return;
  std::vector<int> stretch_of;
  std::uint64_t bytes = 0;
  for (const Statement& statement : listing)
    stretch_of.push_back((bytes += most_bytes(statement, target)) / stretch_bytes);
  if (stretch_of.back() < 4) return;

  // Each stretch ends in an island, which gives a label of its own to each far target that it relays to.
  std::vector<std::map<unsigned, unsigned>> relays(stretch_of.back() + 1);
  std::vector<Listing> islands(relays.size());
  unsigned next_label = labels.size();
  const auto route = [&](int from, unsigned label) {
    const int to = stretch_of[labels[label]], step = to > from ? -1 : 1;
    unsigned next = label;
    for (int stretch = to + step; to != from && stretch != from; stretch += step) {
      const auto [relay, is_new] = relays[stretch].try_emplace(label, next_label);
      if (is_new) {
        islands[stretch].push_back(Statement::of(Control::Label, next_label++));
        islands[stretch].push_back(Statement::of(Control::Jump, next));
      }
      if (relays[stretch].size() > most_relays / 2) throw Error("too many branches span more than 64 KiB of code");
      next = relay->second;
    }
    return next;
  };
  for (unsigned position = 0; position < listing.size(); ++position)
    if (listing[position].is_branch()) listing[position].label = route(stretch_of[position], listing[position].label);

  Listing extended;
  for (unsigned position = 0; position < listing.size(); ++position) {
    extended.push_back(std::move(listing[position]));
    const Listing& island = islands[stretch_of[position]];
    if (island.empty() || stretch_of[position + 1] == stretch_of[position]) continue;
    extended.push_back(Statement::of(Control::Jump, next_label));
    extended.insert(extended.end(), island.begin(), island.end());
    extended.push_back(Statement::of(Control::Label, next_label++));
  }
  listing = std::move(extended);
}

} // namespace egc::gcn
