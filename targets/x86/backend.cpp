#include "targets/x86/backend.h"

#include "core/error.h"
#include "isel/arrange.h"
#include "isel/description.h"
#include "targets/x86/abi.h"
#include "targets/x86/branches.h"
#include "targets/x86/calls.h"
#include "targets/x86/calls/passes.h"
#include "targets/x86/calls/shrink_wrap.h"
#include "targets/x86/convention.h"
#include "targets/x86/cpu.h"
#include "targets/x86/folding.h"
#include "targets/x86/frame.h"
#include "targets/x86/module.h"
#include "targets/x86/printer.h"
#include "targets/x86/shorten.h"
#include "targets/x86/shuffle/forming.h"
#include "targets/x86/symbols.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/TargetParser/Triple.h>

namespace egc::x86 {

namespace {

class X86Target final : public Target {
public:
  X86Target(const Library& library, const Cpu& cpu, bool for_size)
      : Target(library), cpu_(cpu), for_size_(for_size), locations_(library), files_(x86::register_files(locations_)),
        planner_(library, cpu) {}

  std::int64_t setting(std::string_view name) const override {
    return find_setting(name, {{"word_bits", 64},
                               {"narrow_bits", 32},
                               {"vector_bits", 128},
                               {"access_bits", 128},
                               {"has_carry_chains", 1},
                               {"sse3", cpu_.sse3},
                               {"ssse3", cpu_.ssse3},
                               {"sse41", cpu_.sse41},
                               {"sse42", cpu_.sse42},
                               {"popcnt", cpu_.popcnt},
                               {"tuning", int(cpu_.tuning)},
                               {"two_address", 1},
                               {"issue_weight", 16},
                               {"bytes_weight", for_size_ ? 64 : 1},
                               {"crc32", cpu_.crc32},
                               {"latency_weight", 2},
                               {"throughput_weight", 16}});
  }

  std::string_view missing_feature(Opcode code) const override {
    return code < primitive_count ? "" : x86::missing_feature(cpu_, library[library.operations[code].name]);
  }

  std::optional<llvm::APInt> propose(const Operator& proposal, std::span<const llvm::APInt> operands) const override {
    return planner_.propose(proposal, operands);
  }

  void prepare_calls(Editor& editor) const override { lower_ranges(editor); }

  void prepare_frame(Editor& editor) const override {
    address_outgoing_areas(editor);
    merge_slots(editor);
    form_tail_calls(editor);
  }

  void form_shuffles(Editor& editor) const override { x86::form_shuffles(editor, planner_, library); }

  MemoryKind memory_kind(unsigned address_space) const override {
    // From here up they are segments and 32-bit pointers.
    if (address_space >= 256) throw Error("address space {} is not supported on x86-64", address_space);
    return {.space = flat_space, .merged_bits = 128, .is_cheap = true};
  }

  bool has_atomic(std::string_view name, const Access& access) const override {
    const bool fetches = access.alignment != 0; // That parameter of an atomic operation.
    return llvm::is_contained({"atomic.xchg", "atomic.cmpxchg", "atomic.add", "atomic.sub"}, name) ||
           (!fetches && llvm::is_contained({"atomic.and", "atomic.or", "atomic.xor"}, name));
  }

  const RegisterFiles& register_files() const override { return files_; }

  std::vector<AbiBuilder::Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                                   AbiBuilder& builder) const override {
    if (function.is_kernel) throw Error("x86-64 has no kernels");
    check_passed_as_with_sse(function, cpu_.abi_vector_bits);
    return x86::receive_arguments(function, used, locations_, builder);
  }

  std::vector<AbiBuilder::Value> call(const ir::Function& function, const ir::Instruction& instruction,
                                      std::span<const AbiBuilder::Value> operands, AbiBuilder& builder) const override {
    check_passed_as_with_sse(function.calls[instruction.index], cpu_.abi_vector_bits);
    return insert_call(function, instruction, operands, locations_, builder);
  }

  void return_results(const ir::Function& function, std::span<const AbiBuilder::Value> results,
                      AbiBuilder& builder) const override {
    x86::return_results(function, results, locations_, builder);
  }

  AbiBuilder::Value address(const ir::Function& function, const ir::Instruction& instruction,
                            AbiBuilder& builder) const override {
    if (instruction.op.code == SymbolAddress)
      return symbol_address(function, instruction, symbol_, locations_, builder);
    return slot_address(function, instruction.index, locations_, builder);
  }

  LocationId condition_location(BlockExit exit) const override {
    return exit == BlockExit::Indirect ? locations_.gpr : locations_.implied;
  }

  PhiPlace phi_place(const ir::Type& type, bool) const override {
    if (type.bits() == 1) return {locations_.gpr, 64, 32};
    const bool has_even_lanes = type.lanes > 1 && std::has_single_bit(type.lanes);
    if (type.width == 1 && has_even_lanes && type.lanes <= 16) return {locations_.xmm, 128, 128U / type.lanes};
    const bool is_native = type.lanes > 1 && type.width >= 8 && type.width <= 64 && std::has_single_bit(type.width);
    return is_native || type.kind == ir::Type::Float ? PhiPlace{locations_.xmm, 128} : PhiPlace{locations_.gpr, 64};
  }

  void schedule(MachineFunction& code) const override {
    fold_operands(code, library, locations_);
    use_thread_segment(code, library, locations_);
    constant_arguments_.take_from(code);
    fold_callee_loads(code, library);
    clobber_flags_at_calls(code, library, locations_);
    Target::schedule(code);
    advise_allocator(code, library, locations_);
  }

  void limit_registers(const ir::Function& function, const MachineFunction& code, RegisterFiles& files) const override {
    FrameNeeds(function, code).reserve_registers(files[locations_.gpr]);
    // Room for each word and for a copy of it, and for what parallel copies set aside.
    files[locations_.stack].count = files[locations_.spill].count = 2 * code.words.size() + register_count;
  }

  void finish(const ir::Function& function, MachineFunction& code, std::string& out) const override {
    constant_arguments_.put_into(code);
    if (code.blocks.size() > 1) join_tests_to_jumps(code, locations_);
    shorten(code, library, locations_);
    std::vector<FrameState> states;
    if (code.blocks.size() > 1) {
      const Frame frame(function, code, locations_);
      Drafts blocks = take_apart(code);
      arrange_blocks(blocks, function, frame.is_empty());
      if (frame.may_be_deferred()) states = defer_frame(blocks, code.instructions[0].results, function, locations_);
      put_together(blocks, code);
    }
    print_function(function, code, states, library, locations_, out);
  }

  char comment_sign() const override { return '#'; }

  void end_module(const ir::Module& module, std::span<const FinishedFunction>, std::string& out) const override {
    print_module(module, out);
  }

  std::string object(std::string_view assembly, std::span<const FinishedFunction>) const override {
    return assemble_module(assembly);
  }

private:
  Cpu cpu_;
  bool for_size_;
  Locations locations_;
  RegisterFiles files_;
  mutable ShufflePlanner planner_;
  Opcode symbol_ = library.find_operation("symbol").value();
  mutable ConstantArguments constant_arguments_; // Of the function between `schedule` and `finish`.
};

std::unique_ptr<Target> make_target(const Library& library, const TargetOptions& options) {
  const llvm::Triple triple(options.triple);
  if (!triple.isOSBinFormatELF() || triple.isOSWindows() || triple.isX32())
    throw Error("the triple '{}' is not supported; egc writes x86-64 for ELF systems with 64-bit pointers",
                options.triple);
  return std::make_unique<X86Target>(library, find_cpu(options), options.for_size);
}

} // namespace

const Backend& backend() {
  static constexpr Backend x86{"x86-64", library,
                               "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
                               make_target};
  return x86;
}

} // namespace egc::x86
