#pragma once

#include "isel/readings.h"
#include "isel/target.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>

namespace egc {

/// An operand that the matcher asks a target to read.
struct OperandSlot {
  const OperandForm& form;
  std::string_view style;
  unsigned index = 0, lanes = 0, width = 0;
  bool is_result = false;
  bool repeated = false; // The template has shown it before, so the operand holds what was read then.
  bool implicit = false; // The template never shows it, as with flags and fixed registers. The text is empty.

  unsigned bits() const { return lanes * width; }
};

/// `Operand` is the target's own type. Memory states keep their positions, default-constructed.
template <class Operand>
struct AsmInstruction {
  FormId form = 0;
  Operator op;
  std::vector<Operand> inputs, results;
  std::vector<Modifier> modifiers;
};

/// Reads assembly by the `asm` templates of the forms that a CPU has, aliases apart. White space is free between
/// tokens. A generic instruction is tried at each value of its parameters, smallest first.
class AsmMatcher {
public:
  explicit AsmMatcher(const Target& target);

  /// The first reading of a line, without comment or label, that `accept(instruction)` agrees to.
  ///
  /// `read(slot, text, operand)` takes one operand off the front of the StringRef `text`, and returns false if there is
  /// none that fits the slot. Where a result is tied and the template shows only one of the pair, the other is a copy.
  template <class Operand, class Read, class Accept>
  std::optional<AsmInstruction<Operand>> match(llvm::StringRef line, Read&& read, Accept&& accept) const {
    AsmInstruction<Operand> found;
    auto read_slot = [&](const OperandSlot& slot, llvm::StringRef& text) -> bool {
      return read(slot, text, (slot.is_result ? found.results : found.inputs)[slot.index]);
    };
    auto tie = [&](unsigned result, unsigned input, bool result_shown) {
      if (result_shown)
        found.inputs[input] = found.results[result];
      else
        found.results[result] = found.inputs[input];
    };
    auto try_reading = [&](const Reading& reading) {
      found = {reading.form,
               reading.op,
               std::vector<Operand>(reading.inputs.size()),
               std::vector<Operand>(reading.results.size()),
               {reading.variant.modifiers.begin(), reading.variant.modifiers.end()}};
      return fits(reading, line, read_slot, tie) && accept(found);
    };
    for (const Instance* instance : candidates(line))
      if (readings_.any(instance->form, instance->op, line, try_reading)) return found;
    return std::nullopt;
  }

  template <class Operand, class Read>
  std::optional<AsmInstruction<Operand>> match(llvm::StringRef line, Read&& read) const {
    return match<Operand>(line, read, [](const AsmInstruction<Operand>&) { return true; });
  }

  /// The first kind of immediate, among those of `form`, that encodes a value of the operand's width on this CPU.
  std::optional<unsigned> immediate_kind(const OperandForm& form, const llvm::APInt& value) const;

private:
  struct Instance {
    FormId form;
    Operator op;
  };
  using SlotReader = llvm::function_ref<bool(const OperandSlot&, llvm::StringRef&)>;

  void add_instance(FormId form, const Operator& op);
  std::vector<const Instance*> candidates(llvm::StringRef line) const;
  bool fits(const Reading& reading, llvm::StringRef line, SlotReader read,
            llvm::function_ref<void(unsigned, unsigned, bool)> tie) const;

  const Target& target_;
  Readings readings_;
  llvm::StringMap<std::vector<Instance>> by_mnemonic_; // Or by as much of it as comes before the first operand.
};

} // namespace egc
