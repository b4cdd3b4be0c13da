#include "targets/x86/folding.h"

#include "rules/statics.h"
#include "targets/x86/address.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/iterator.h>

#include <bit>

namespace egc::x86 {

namespace {

using FrameObjects = llvm::DenseMap<Word, std::uint16_t>;

struct Address {
  AddressMode mode;
  llvm::APInt displacement{64, 0};
  std::uint32_t symbol = no_symbol;
  llvm::SmallVector<const MachineOperand*, 2> registers; // Base, then index.
};

/// The instructions of addresses.egr name their operands for their roles.
Address read_address(const MachineInstruction& maker, const FrameObjects& objects, const Library& library,
                     const Locations& locations) {
  const Operator op(library.forms[maker.form].instruction, maker.parameters);
  const auto operands = library[library.operations[op.code].scope.values];
  Address address;
  for (unsigned i = 0; i < maker.inputs.size(); ++i) {
    const MachineOperand& input = maker.inputs[i];
    const std::string_view role = library[operands[i].name];
    if (role == "#offset") {
      address.displacement = input.value.sext(64);
    } else if (input.symbol != no_symbol) {
      address.symbol = input.symbol;
    } else if (role == "#shift") {
      address.mode.scale = 1 << input.value.getZExtValue();
    } else if (input.location == locations.implied) {
      address.mode.base = AddressMode::InFrame;
      address.mode.object = objects.at(input.words[0]);
    } else {
      address.registers.push_back(&input);
      if (role == "%index")
        address.mode.scale = 1;
      else
        address.mode.base = AddressMode::Register;
    }
  }
  if (maker.results[0].location == locations.lane) address.mode.scale = result_bits(library, op) / 8;
  return address;
}

void take_address(MachineInstruction& user, MachineOperand& operand, const Address& address, const Library& library) {
  operand.kind = MachineOperand::Immediate;
  operand.words.clear();
  operand.value = address.displacement;
  operand.symbol = address.symbol;
  user.annotation = std::bit_cast<std::uint32_t>(address.mode);
  user.modifiers.clear();
  const auto registers = llvm::make_pointee_range(address.registers);
  user.inputs.insert(user.inputs.begin() + library.forms[user.form].inputs.count, registers.begin(), registers.end());
}

void take_test(MachineInstruction& exit, const MachineInstruction& test) {
  exit.annotation = test.inputs[0].value.getZExtValue();
  exit.inputs[0] = test.inputs[1];
}

} // namespace

void fold_operands(MachineFunction& code, const Library& library, const Locations& locations) {
  const auto is_address = [&](const MachineOperand& operand) {
    return is_in(operand, locations.address) || is_in(operand, locations.lane);
  };
  FrameObjects objects;
  std::erase_if(code.instructions[0].results, [&](const MachineOperand& input) {
    return input.location == locations.implied && objects.try_emplace(input.words[0], input.fixed).second;
  });
  llvm::SmallVector<const MachineInstruction*, 64> makers(code.words.size());
  std::vector<bool> is_folded(code.instructions.size());
  for (auto [position, instruction] : llvm::enumerate(code.instructions)) {
    auto &inputs = instruction.inputs, &results = instruction.results;
    if (!results.empty() && (is_address(results[0]) || is_in(results[0], locations.implied))) {
      makers[results[0].words[0]] = &instruction;
      is_folded[position] = true;
    } else if (instruction.role == MachineInstruction::Exit && any_in(inputs, locations.implied)) {
      take_test(instruction, *makers[inputs[0].words[0]]);
    } else if (const auto operand = llvm::find_if(inputs, is_address); operand != inputs.end()) {
      // An undefined address has no maker, and any address will do for it.
      const Word word = operand->words[0];
      take_address(instruction, *operand,
                   word == no_word ? Address() : read_address(*makers[word], objects, library, locations), library);
    }
  }
  erase_marked(code.instructions, is_folded);
}

void use_thread_segment(MachineFunction& code, const Library& library, const Locations& locations) {
  const auto finds_block = [&, tag = library.tag("thread_pointer")](const MachineInstruction& instruction) {
    return has_tag(instruction, library, tag);
  };
  llvm::SmallDenseSet<Word> unread;
  for (const MachineInstruction& finder : llvm::make_filter_range(code.instructions, finds_block))
    unread.insert(finder.results[0].words[0]);
  if (unread.empty()) return;

  const auto is_block = [&](const MachineOperand& operand) {
    return operand.words.size() == 1 && operand.words[0] != no_word && unread.contains(operand.words[0]);
  };
  for (MachineInstruction& access : code.instructions) {
    const bool has_address =
        llvm::is_contained(llvm::map_range(access.inputs, std::mem_fn(&MachineOperand::location)), locations.address);
    // An `lea` ignores segments.
    if (!has_address || access.role != MachineInstruction::Real || operation_of(access, library).is_copy) continue;
    AddressMode mode = address_mode(access);
    auto part = access.inputs.begin() + library.forms[access.form].inputs.count;
    if (mode.base != AddressMode::Register || mode.is_in_thread) continue;
    if (mode.scale == 1 && is_block(part[1])) std::swap(part[0], part[1]);
    if (!is_block(*part)) continue;
    access.inputs.erase(part);
    mode.is_in_thread = true;
    if (mode.scale == 1)
      mode.scale = 0;
    else
      mode.base = AddressMode::None;
    access.annotation = std::bit_cast<std::uint32_t>(mode);
  }

  const auto read = [&](Word word) { unread.erase(word); };
  for (const MachineInstruction& instruction : code.instructions) for_each_word(instruction.inputs, read);
  for_each_argument(code, read);
  std::erase_if(code.instructions, [&](const MachineInstruction& instruction) {
    return finds_block(instruction) && is_block(instruction.results[0]);
  });
}

} // namespace egc::x86
