#include "targets/x86/frame.h"

#include "core/error.h"
#include "isel/print.h"
#include "targets/x86/abi.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace egc::x86 {

namespace {

constexpr std::uint64_t max_frame_bytes = 0x7f000000;

bool needs_protector(const ir::Function& function, bool is_dynamic) {
  if (function.attribute("sspreq")) return true;
  if (function.attribute("sspstrong")) return is_dynamic || !function.stack_slots.empty();
  return function.attribute("ssp") &&
         (is_dynamic || llvm::any_of(function.stack_slots, std::mem_fn(&ir::StackSlot::has_buffer)));
}

} // namespace

bool uses_builtin(const ir::Function& function, std::string_view name) {
  return llvm::any_of(function.calls, [&](const ir::CallSite& site) {
    return site.kind == ir::CallSite::Builtin && site.name == name;
  });
}

bool forbids_tail_calls(const ir::Function& function) {
  const std::string* attribute = function.attribute("disable-tail-calls");
  return attribute != nullptr && *attribute == "true";
}

FrameNeeds::FrameNeeds(const ir::Function& function, const MachineFunction& code)
    : is_dynamic(uses_builtin(function, "alloca")) {
  for (const ir::StackSlot& slot : function.stack_slots) alignment = std::max(alignment, slot.alignment);
  for (const ir::CallSite& site : function.calls)
    if (const OutgoingArea area(site); area.bytes != 0) {
      outgoing_bytes = std::max(outgoing_bytes, area.bytes);
      alignment = std::max<std::uint64_t>(alignment, area.alignment);
    }
  const bool walks_frames = uses_builtin(function, "llvm.frameaddress") || uses_builtin(function, "llvm.returnaddress");
  const std::string* attribute = function.attribute("frame-pointer");
  const std::string_view policy = attribute ? std::string_view(*attribute) : "none";
  has_frame_pointer = is_dynamic || realigns() || walks_frames || policy == "all" || policy == "reserved" ||
                      (policy != "none" && llvm::any_of(code.instructions, std::mem_fn(&MachineInstruction::clobbers)));
  // A leaf that keeps no frame pointer must still leave its caller's alone.
  keeps_rbp = has_frame_pointer || policy == "non-leaf";
}

void FrameNeeds::reserve_registers(RegisterFile& gprs) const {
  if (keeps_rbp) std::erase(gprs.order, Rbp);
  if (has_base_pointer()) std::erase(gprs.order, Rbx);
}

void FramePlace::print(std::string& out) const {
  if (offset != 0) print_to(out, offset);
  print_to(out, '(', gpr_name(base, 64), ')');
}

std::string FramePlace::text() const {
  std::string text;
  print(text);
  return text;
}

Frame::Frame(const ir::Function& function, const MachineFunction& code, const Locations& locations)
    : function_(function), locations_(locations), needs_(function, code), x87_result_bits_(x87_result_bits(function)) {
  scan(code);
  const bool is_protected = needs_protector(function, needs_.is_dynamic);
  const bool is_leaf = !find_returning_calls(code) && !is_protected && !needs_.is_dynamic && needs_.outgoing_bytes == 0;
  const std::uint64_t bytes = lay_out(is_protected);
  if (bytes > max_frame_bytes || needs_.alignment > max_frame_bytes)
    throw Error("the frame is larger than the limit of {} bytes", max_frame_bytes);

  if (needs_.realigns()) {
    adjustment_ = llvm::alignTo(bytes, needs_.alignment);
    bottom_ = {needs_.has_base_pointer() ? Rbx : Rsp, 0};
    return;
  }
  const bool is_loose = is_leaf && needs_.alignment == 8 && vector_slots_ == 0 && !objects_[SavedArguments];
  const std::uint64_t depth = llvm::alignTo(pushed_bytes() + bytes, is_loose ? 8 : 16), size = depth - pushed_bytes();
  const std::uint64_t red_zone =
      is_leaf && !function.attribute("noredzone") ? std::min<std::uint64_t>(size, red_zone_bytes) : 0;
  adjustment_ = size - red_zone;
  bottom_ = needs_.is_dynamic ? FramePlace{Rbp, 16 - std::int64_t(depth)} : FramePlace{Rsp, -std::int64_t(red_zone)};
}

/// Finds the spill slots and the registers to save.
void Frame::scan(const MachineFunction& code) {
  bool needs_scratch = !x87_result_bits_.empty();
  std::array<bool, register_count> written{};
  written[Rbx] = needs_.has_base_pointer();
  const auto note_slots = [&](const MachineOperand& operand) {
    const unsigned end = operand.kind == MachineOperand::Registers ? operand.reg + operand.words.size() : 0;
    if (operand.location == locations_.stack) vector_slots_ = std::max(vector_slots_, end);
    if (operand.location == locations_.spill) word_slots_ = std::max(word_slots_, end);
  };
  for (const MachineInstruction& instruction : code.instructions) {
    llvm::for_each(instruction.inputs, note_slots);
    for (const MachineOperand& result : instruction.results) {
      if (result.kind != MachineOperand::Registers) continue;
      note_slots(result);
      for (unsigned i = 0; result.location == locations_.gpr && i < result.words.size(); ++i)
        written[result.reg + i] = true;
      needs_scratch |= instruction.role == MachineInstruction::Call && is_x87_result(result, locations_);
    }
    if (instruction.role == MachineInstruction::Move)
      needs_scratch |=
          instruction.inputs[0].location == locations_.stack && instruction.results[0].location == locations_.stack;
  }
  vector_slots_ += needs_scratch;
  for (const Gpr reg : callee_saved)
    if (written[reg]) saved_.push_back(reg);
}

/// Also lists the tail calls.
bool Frame::find_returning_calls(const MachineFunction& code) {
  const bool may_jump = x87_result_bits_.empty() && !forbids_tail_calls(function_);
  const MachineInstruction* last = nullptr; // In its block, with text.
  std::size_t count = 0;
  BlockId block = 0;
  for (const MachineInstruction& instruction : code.instructions) {
    count += instruction.clobbers &&
             (instruction.role != MachineInstruction::Call || !function_.calls[instruction.site].is_tail);
    if (has_text(instruction)) last = &instruction;
    if (instruction.role != MachineInstruction::Exit) continue;
    if (code.blocks[block++].exit == BlockExit::Return && may_jump && last != nullptr && last->clobbers &&
        last->role == MachineInstruction::Real && last->inputs[0].symbol == no_symbol)
      tail_calls_.push_back(last);
    last = nullptr;
  }
  return count > tail_calls_.size();
}

/// Gives the size. Small things go low, where offsets are short, and arrays next to the canary.
std::uint64_t Frame::lay_out(bool is_protected) {
  std::uint64_t end = needs_.outgoing_bytes;
  const auto add = [&](std::uint64_t bytes, std::uint64_t alignment) {
    const std::uint64_t start = llvm::alignTo(end, alignment);
    end = start + std::min(bytes, max_frame_bytes + 1);
    return start;
  };
  spill_bytes_ = 16 * vector_slots_ + 8 * word_slots_;
  spills_ = add(spill_bytes_, 16);
  const std::vector<ir::StackSlot>& slots = function_.stack_slots;
  objects_.resize(FirstSlot + slots.size());
  for (const auto [site, call] : llvm::enumerate(function_.calls))
    if (call.returns_twice) snapshots_[site] = add(spill_bytes_, 8);
  if (uses_builtin(function_, "llvm.va_start"))
    objects_[SavedArguments] = add(saved_xmm_offset(xmm_argument_count), 16);

  std::vector<std::uint32_t> order(slots.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t i) {
    return std::tuple(is_protected ? slots[i].has_array + slots[i].has_buffer : 0, slots[i].bytes, i);
  });
  for (const std::uint32_t i : order) objects_[FirstSlot + i] = add(slots[i].bytes, slots[i].alignment);
  if (is_protected) canary_ = add(8, 8);
  return end;
}

FramePlace Frame::object(unsigned number) const {
  if (number == OutgoingArguments) return {Rsp, 0};
  if (number != StackArguments) return local(*objects_[number]);
  return needs_.has_frame_pointer ? FramePlace{Rbp, 16} : FramePlace{Rsp, std::int64_t(pushed_bytes() + adjustment_)};
}

FramePlace Frame::slot(LocationId file, unsigned number) const {
  return local(spills_ + (file == locations_.stack ? 16 * number : 16 * vector_slots_ + 8 * number));
}

bool Frame::may_be_deferred() const {
  return !is_empty() && !needs_.has_frame_pointer && !canary_ && !objects_[SavedArguments] &&
         x87_result_bits_.empty() && function_.attribute("probe-stack") == nullptr;
}

bool Frame::is_tail_call(const MachineInstruction& call) const {
  return std::ranges::binary_search(tail_calls_, &call);
}

bool is_x87_result(const MachineOperand& result, const Locations& locations) {
  return result.location == locations.xmm && result.fixed >= int(x87_staging) && result.words[0] != no_word;
}

} // namespace egc::x86
