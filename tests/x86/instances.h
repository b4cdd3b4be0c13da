#pragma once

#include "targets/x86/backend.h"
#include "targets/x86/registers.h"
#include "verify/run/random.h"

namespace egc::x86 {

/// Gives the declared forms operands, so that they can be run or timed one at a time. An address is in %rsi.
class InstanceMaker {
public:
  /// Whether it is an instruction of the processor that runs on registers, constants and plain memory.
  bool runs_alone(const Form& form) const;
  /// A plain one has registers where it can, and an immediate of 4, which no processor treats specially.
  MachineInstruction random_instance(FormId id, const Parameters& parameters, bool is_plain);
  /// As the function fNUMBER.
  std::string print(const MachineInstruction& instruction, unsigned number) const;

protected:
  struct Lanes {
    unsigned count, width;
  };

  Lanes type_of(const MachineInstruction& instruction, unsigned input) const;
  llvm::APInt random_value(unsigned lanes, unsigned width);

  const Library& library_ = library();
  Locations locations_{library_};
  run::Random random_{1};

private:
  MachineOperand in_register(const OperandForm& place, unsigned reg) const;
  MachineOperand random_input(const OperandForm& place, unsigned position, Lanes type, bool is_plain);
};

} // namespace egc::x86
