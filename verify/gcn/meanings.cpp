#include "verify/gcn/meanings.h"

#include "verify/gcn/lane.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::gcn::simulator {

namespace {

/// The text without the numbers of its registers.
std::string shape_of(const Instruction& instruction, FloatMode mode) {
  std::string shape = fmt::format("{} {} {}", instruction.op.code, mode.flushes_float, mode.flushes_others);
  bool in_register = false;
  char last = ' ';
  for (const char c : instruction.text) {
    in_register = in_register ? llvm::isDigit(c) || c == '[' || c == ':'
                              : (c == 's' || c == 'v') && !llvm::isAlnum(last) && last != '_';
    if (!in_register || llvm::isAlpha(c)) shape += c;
    last = c;
  }
  for (const Operand& input : instruction.inputs)
    if (input.kind == Operand::Constant) shape += ' ' + llvm::toString(input.value, 16, false);
  return shape;
}

} // namespace

const Meaning& Meanings::of(const Instruction& instruction, FloatMode mode) {
  if (instruction.meaning && instruction.meaning->program.float_mode == mode) return *instruction.meaning;
  const std::string shape = shape_of(instruction, mode);
  if (const auto known = by_shape_.find(shape); known != by_shape_.end())
    return *(instruction.meaning = &known->second);

  Meaning meaning;
  run::WordProgram& program = meaning.program;
  program.float_mode = mode;
  for (const Operand& input : instruction.inputs)
    meaning.inputs.push_back(input.kind == Operand::Constant ? run::WordProgram::constant(input.value)
                                                             : program.input(input.bits));
  meaning.m0 = program.input(32);
  auto inputs = meaning.inputs;
  meaning.results = LaneEvaluator<run::WordProgram>(library_, cpu_, program)(instruction, inputs, meaning.m0);
  program.finish(meaning.results);
  rows.resize(std::max(rows.size(), program.slot_count()));
  return *(instruction.meaning = &(by_shape_[shape] = std::move(meaning)));
}

} // namespace egc::gcn::simulator
