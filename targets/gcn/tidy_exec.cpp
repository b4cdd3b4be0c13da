#include "targets/gcn/finish.h"

#include <llvm/ADT/DenseSet.h>

namespace egc::gcn {

namespace {

/// An arm of no more issue slots than this runs even with no lane active, which is cheaper than testing for that.
constexpr float longest_unskipped_arm = 8;

class ExecTidier {
public:
  ExecTidier(Listing& listing, const Target& target, const Cpu& cpu, const Isa& isa)
      : listing_(listing), target_(target), cpu_(cpu), isa_(isa), labels_(find_labels(listing)),
        dropped_(listing.size()) {}

  void run() {
    drop_needless_restores();
    drop_needless_skips();
    branch_on_vcc();
    erase_marked(listing_, dropped_);
  }

private:
  bool is_restore(const MachineInstruction& instruction) const {
    return instruction.form == isa_.s_mov_b64 && isa_.has_exec(instruction.results);
  }

  bool is_scalar_copy(const MachineInstruction& instruction) const {
    return isa_.is_scalar_move(instruction) && !isa_.has_exec(instruction.inputs);
  }

  /// Whether anything from a position on may depend on the exec mask that it finds.
  bool needs_exec(unsigned position) const {
    for (unsigned jumps = 0; jumps < most_jumps; ++position) {
      const Statement& statement = listing_[position];
      const MachineInstruction& instruction = statement.instruction;
      if (statement.control == Control::End || is_restore(instruction)) return false;
      if (statement.control == Control::Jump) {
        position = labels_[statement.label].position;
        ++jumps;
      } else if (statement.control != Control::Label && !is_scalar_copy(instruction)) {
        break;
      }
    }
    return true;
  }

  /// A loop that need not restore the mask need not save it. Saves come before their restores.
  void drop_needless_restores() {
    llvm::DenseSet<Word> unread;
    for (unsigned position = listing_.size(); position-- > 0;) {
      const MachineInstruction& instruction = listing_[position].instruction;
      if (is_restore(instruction) && !needs_exec(position + 1)) {
        dropped_[position] = true;
        unread.insert(instruction.inputs[0].words[0]);
      } else if (instruction.form == isa_.s_mov_b64 && isa_.has_exec(instruction.inputs)) {
        dropped_[position] = unread.contains(instruction.results[0].words[0]);
      } else if (instruction.form == isa_.mask_xor) {
        // An Else reads the saved mask too.
        for_each_word(instruction.inputs, [&](Word word) { unread.erase(word); });
      }
    }
  }

  /// With no lane active, scalar code computes from junk: it might fault, or loop for ever.
  bool is_worth_skipping(unsigned first, unsigned end) const {
    float slots = 0;
    for (unsigned position = first; position < end && slots <= longest_unskipped_arm; ++position) {
      const Statement& statement = listing_[position];
      const MachineInstruction& instruction = statement.instruction;
      const bool is_taken = statement.is_branch() && labels_[statement.label].position != position + 1;
      if (dropped_[position]) continue;
      if (is_taken || statement.control == Control::End || isa_.is(instruction, isa_.smem | isa_.uses_wave) ||
          instruction.form == isa_.v_readfirstlane_b32)
        return true;
      if (statement.control == Control::None)
        slots += target_.cost(isa_.library.forms[instruction.form], instruction.parameters).throughput;
    }
    return slots > longest_unskipped_arm;
  }

  void drop_needless_skips() {
    for (unsigned position = listing_.size(); position-- > 0;)
      if (const Statement& skip = listing_[position]; skip.control == Control::IfExecZero)
        dropped_[position] = !is_worth_skipping(position + 1, labels_[skip.label].position);
  }

  /// Whether vcc comes from a comparison in this block, which leaves the inactive lanes 0.
  bool has_fresh_vcc(unsigned position) const {
    while (position-- > 0 && listing_[position].control == Control::None) {
      const MachineInstruction& instruction = listing_[position].instruction;
      for (const MachineOperand& result : instruction.results)
        if (isa_.registers(result).overlaps({vcc, vcc + 2}))
          return isa_.is(instruction, isa_.valu) && result.location == isa_.mask;
    }
    return false;
  }

  /// On GFX6, a scalar load under way would spoil the test.
  void branch_on_vcc() {
    const FormId scc_from_mask = isa_.form("SCC_FROM_MASK");
    for (unsigned position = 0; cpu_.generation >= 8 && position + 1 < listing_.size(); ++position) {
      const MachineInstruction& test = listing_[position].instruction;
      if (listing_[position + 1].control != Control::IfScc1 || test.form != scc_from_mask ||
          test.inputs[0].reg != vcc || !has_fresh_vcc(position))
        continue;
      dropped_[position] = true;
      listing_[position + 1].control = Control::IfVccNonZero;
    }
  }

  Listing& listing_;
  const Target& target_;
  const Cpu& cpu_;
  const Isa& isa_;
  const std::vector<Label> labels_;
  std::vector<bool> dropped_;
};

} // namespace

void tidy_exec(Listing& listing, const Target& target, const Cpu& cpu, const Isa& isa) {
  ExecTidier(listing, target, cpu, isa).run();
}

} // namespace egc::gcn
