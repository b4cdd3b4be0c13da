#include "verify/run/trials/input_roles.h"

#include "core/ir/call_site.h"
#include "rules/arithmetic.h"
#include "verify/run/memory.h"
#include "verify/run/values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace egc::run {

namespace {

bool only_moves_bits(Opcode code) {
  return code == Slice || code == Concat || code == Phi || code == Freeze || code == Select;
}

/// Gives `operand` what its use by a value of role `user` means for it.
void inherit(Role& operand, const Role& user, bool is_same_value) {
  operand.feeds_address |= user.feeds_address;
  operand.feeds_branch |= user.feeds_branch;
  operand.feeds_data |= user.feeds_data;
  if (!is_same_value) return;
  operand.is_float |= user.is_float;
  if (user.lane_width != 0) operand.lane_width = user.lane_width;
  if (user.pointer) operand.pointer = user.pointer;
}

void mark_address(Role& role, unsigned space, unsigned bits) {
  role.feeds_address = true;
  role.pointer = {.kind = ir::Type::Pointer, .width = std::uint16_t(bits), .address_space = std::uint16_t(space)};
}

void mark_operands(const Library& library, const ir::Function& function, ir::ValueId id, std::vector<Role>& roles) {
  const ir::Instruction& instruction = function.body[id];
  const Operator& op = instruction.op;
  for (const auto [index, value] : llvm::enumerate(instruction.operands)) {
    Role& operand = roles[value];
    const unsigned bits = function.body[value].bits;
    if (op.code == Load || op.code == Store || instruction.effect != ir::Effect::None) {
      if (index == 0 || (index == 1 && op.code == CopyMemory))
        mark_address(operand, index == 0 ? op[3] : op[2], bits);
      else
        (op.code == CopyMemory || (op.code == FillMemory && index == 2) ? operand.feeds_address : operand.feeds_data) =
            true;
      continue;
    }
    const bool is_moved = only_moves_bits(op.code) && !(op.code == Select && index == 0);
    inherit(operand, roles[id], is_moved);
    // The reader puts the base of an address first.
    if (op.code == Add && index == 0 && roles[id].pointer) operand.pointer = roles[id].pointer;
    if (is_moved || op[0] * op[1] != bits) continue;
    operand.lane_width = op[1];
    // Operations on a float's sign, and its class, read it as bits.
    const bool passes_float = op.code >= primitive_count && roles[id].is_float && bits == instruction.bits;
    operand.is_float |= reads_floats(op.code) || passes_float || may_give_nan(library, op.code);
  }
}

} // namespace

const std::vector<Role>& InputRoles::analyse(const ir::Function& function) {
  const auto [entry, is_new] = roles_.try_emplace(&function, function.body.size());
  std::vector<Role>& roles = entry->second;
  if (!is_new) return roles;
  for (const llvm::StringRef name : function.environment) {
    sees_grid = true;
    sees_rows |= name.ends_with(".y") || name.ends_with(".z") || name.ends_with(".ptr");
    sees_groups |= name.contains("group") || name.contains("tgid") || name.contains("global") || name.ends_with(".ptr");
  }
  for (const ir::ValueId id : function.returned) roles[id].feeds_data = true;
  for (const ir::Block& block : function.blocks)
    if (block.has_condition()) roles[block.condition].feeds_branch = true;

  // Each round carries the roles round one more loop. They are only hints, so a few rounds will do.
  for (unsigned round = 0; round < (function.blocks.size() > 1 ? 3 : 1); ++round)
    for (ir::ValueId id = function.body.size(); id-- > 0;) {
      const ir::Instruction& instruction = function.body[id];
      if (instruction.op.code != Call) {
        mark_operands(library_, function, id, roles);
      } else if (const ir::Symbol& symbol = ir::plain_callee(function, instruction); symbol.is_defined) {
        const std::vector<Role>& inner = analyse(function.definitions->function(symbol));
        for (const auto [value, parameter] : llvm::zip(instruction.operands, inner))
          inherit(roles[value], parameter, true);
      }
    }

  for (const auto [instruction, role] : llvm::zip(function.body, roles)) {
    const Opcode code = instruction.op.code;
    const bool is_local = code == SymbolAddress && function.symbols[instruction.index].address_space == local_space;
    shows_layout |= (code == StackAddress || is_local) && role.feeds_data;
    const ir::Type* declared =
        code == Argument && !function.arguments.empty() ? &function.arguments[instruction.index].type : nullptr;
    if (declared) {
      role.lane_width = declared->width;
      role.is_float |= declared->kind == ir::Type::Float;
    }
    const bool is_input = code == Load || (declared && !is_pointer(*declared));
    if (!is_input || !role.pointer || instruction.bits % role.pointer->width != 0 ||
        role.pointer->address_space == private_space) {
      if (code != Argument || declared) role.pointer.reset();
    } else if (llvm::none_of(made_pointers,
                             [&](const ir::Type& type) { return type.address_space == role.pointer->address_space; })) {
      made_pointers.push_back(*role.pointer);
    }
  }
  return roles;
}

} // namespace egc::run
