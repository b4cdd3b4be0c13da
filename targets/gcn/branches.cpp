#include "targets/gcn/finish.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::gcn {

namespace {

/// Each round may undo one more level of empty branches.
constexpr unsigned most_rounds = 16;

Control opposite(Control condition) {
  return Control(unsigned(condition) ^ 1);
}

/// Stands for a statement, which is too large to be gone through in every round.
struct Item : Mark {
  unsigned origin; // In the listing.
};

class BranchTidier {
public:
  explicit BranchTidier(const Listing& listing) {
    items_.reserve(listing.size());
    for (const Mark& mark : listing) items_.push_back({mark, unsigned(items_.size())});
  }

  /// Gives those that stay.
  std::vector<Item> run() && {
    std::size_t before = 0;
    for (unsigned round = 0; round < most_rounds && std::exchange(before, items_.size()) != items_.size(); ++round) {
      edit([&] { thread_jumps(); });
      edit([&] { drop_unreachable(); });
      edit([&] { fall_through(); });
    }
    return std::move(items_);
  }

private:
  void edit(auto pass) {
    labels_ = find_labels(items_);
    past_labels_.resize(items_.size());
    for (unsigned position = items_.size(), next = position; position-- > 0;)
      past_labels_[position] = next = items_[position].control == Control::Label ? next : position;
    dropped_.assign(items_.size(), false);
    pass();
    erase_marked(items_, dropped_);
  }

  unsigned destination(const Mark& branch) const { return past_labels_[labels_[branch.label].position]; }
  bool leads_to(const Mark& branch, unsigned position) const {
    return position < items_.size() && destination(branch) == past_labels_[position];
  }

  void thread_jumps() {
    for (auto [position, item] : llvm::enumerate(items_))
      for (unsigned jumps = 0; item.is_branch() && jumps < most_jumps; ++jumps) {
        const Mark next = items_[destination(item)];
        if (next.control == Control::End && item.control == Control::Jump && !leads_to(item, position + 1))
          item.control = Control::End;
        if (next.control != Control::Jump) break;
        item.label = next.label;
      }
  }

  void drop_unreachable() {
    std::vector<bool> is_target(labels_.size());
    for (const Item& item : items_)
      if (item.is_branch()) is_target[item.label] = true;
    bool is_reached = true;
    for (const auto [position, item] : llvm::enumerate(items_)) {
      dropped_[position] = item.control == Control::Label ? !is_target[item.label] : !is_reached;
      if (!dropped_[position]) is_reached = item.falls_through();
    }
  }

  void fall_through() {
    for (unsigned position = 0; position + 1 < items_.size(); ++position) {
      Mark &item = items_[position], &next = items_[position + 1];
      if (item.control == Control::End) {
        dropped_[position] = items_[past_labels_[position + 1]].control == Control::End;
      } else if (!item.is_branch()) {
        continue;
      } else if (leads_to(item, position + 1)) {
        dropped_[position] = true;
      } else if (item.falls_through() && next.control == Control::Jump && leads_to(item, position + 2)) {
        item = {opposite(item.control), next.label};
        dropped_[++position] = true;
      }
    }
  }

  std::vector<Item> items_;
  std::vector<Label> labels_;
  std::vector<unsigned> past_labels_; // For each position, the first from there on that holds no label.
  std::vector<bool> dropped_;
};

} // namespace

void tidy_branches(Listing& listing) {
  std::vector<bool> dropped(listing.size(), true);
  for (const Item& item : BranchTidier(listing).run()) {
    static_cast<Mark&>(listing[item.origin]) = static_cast<const Mark&>(item);
    dropped[item.origin] = false;
  }
  erase_marked(listing, dropped);
}

} // namespace egc::gcn
