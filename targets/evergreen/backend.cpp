#include "targets/evergreen/backend.h"

#include "core/error.h"
#include "core/ir/reader.h"
#include "isel/description.h"
#include "targets/evergreen/abi.h"
#include "targets/evergreen/buffers.h"
#include "targets/evergreen/encode.h"
#include "targets/evergreen/fma.h"
#include "targets/evergreen/moves.h"
#include "targets/evergreen/print.h"
#include "targets/evergreen/private_memory.h"
#include "targets/evergreen/refusals.h"
#include "targets/evergreen/schedule.h"
#include "targets/gpu/sections.h"
#include "targets/gpu/target.h"

namespace egc::evergreen {

namespace {

std::string required_cpu(const TargetOptions& options) {
  if (options.cpu.empty()) throw Error("r600 needs -mcpu=cypress or -mcpu=redwood");
  return options.cpu;
}

class Evergreen final : public GpuTarget {
public:
  Evergreen(const Library& library, TargetOptions options)
      : GpuTarget(library), isa_(library), options_(std::move(options)) {
    constexpr unsigned count = register_rows * channels;
    files_[isa_.gpr] = {
        .kind = RegisterFile::Ordinary, .order = first_registers(count), .count = count, .channels = channels};
    files_[isa_.predicate] = {.kind = RegisterFile::Flags, .order = {0}, .count = 1};
  }

  std::int64_t setting(std::string_view name) const override {
    return find_setting(name, {{"has_carry_chains", 0},
                               {"has_fma", options_.cpu == "cypress"},
                               {"has_push_erratum", options_.cpu != "cypress"},
                               {"word_bits", 32},
                               {"narrow_bits", 32},
                               {"vector_bits", 0},
                               {"access_bits", 128},
                               {"throughput_weight", 1024},
                               {"latency_weight", 0},
                               {"issue_weight", 0},
                               {"two_address", 0},
                               {"bytes_weight", 1}});
  }

  MemoryKind memory_kind(unsigned space) const override {
    switch (space) {
    case global_space: return {.space = space, .merged_bits = 128};
    case local_space: return {.space = space, .merged_bits = 64};
    case constant_space: return {.space = global_space, .is_constant = true, .merged_bits = 128};
    case table_space: return {.space = space, .is_constant = true, .merged_bits = 128};
    case input_space: return {.space = space, .is_constant = true};
    case private_space: return {.space = space, .is_per_lane = true};
    default: refuse_space(space);
    }
  }

  bool has_atomic(std::string_view operation, const Access& access) const override {
    return evergreen::has_atomic(operation, access);
  }

  void expand_unselectable(Editor& editor) const override {
    separate_buffers(editor);
    widen_private_accesses(editor);
    if (setting("has_fma") == 0) expand_fma(editor, library);
  }

  const RegisterFiles& register_files() const override { return files_; }

  std::vector<Value> load_arguments(const ir::Function& function, const std::vector<bool>& used,
                                    AbiBuilder& builder) const override {
    required_cpu(options_);
    refuse_missing_floats(function, library);
    return evergreen::load_arguments(function, used, isa_, builder);
  }

  Value environment(const ir::Function& function, std::string_view name, AbiBuilder& builder) const override {
    const auto value = read_environment(name, isa_, builder);
    return value ? *value : Target::environment(function, name, builder);
  }

  Value symbol_address(const ir::Function& function, const ir::Instruction& instruction,
                       AbiBuilder& builder) const override {
    const ir::Symbol& symbol = function.symbols[instruction.index];
    if (symbol.address_space != constant_space || !symbol.is_defined ||
        !function.definitions->data(symbol).relocations.empty())
      throw Error("the global '{}' is not supported on Evergreen, which has local variables, and defined constants "
                  "that hold no pointers",
                  symbol.name);
    return builder.make(Operator(Load, 32, 32, 1, symbol_space),
                        {builder.constant_memory(), builder.constant({32, instruction.index})});
  }

  FlowModel flow_model() const override { return FlowModel::Structured; }
  LocationId condition_location(BlockExit) const override { return isa_.predicate; }
  PhiPlace phi_place(const ir::Type&, bool) const override { return {isa_.gpr, 32}; }

  void limit_registers(const ir::Function& function, const MachineFunction&, RegisterFiles& files) const override {
    const unsigned rows = private_rows(function);
    if (rows == 0) return;
    std::erase_if(files[isa_.gpr].order,
                  [&](unsigned reg) { return reg % channels == channels - 1 && reg / channels < rows; });
  }

  void schedule(MachineFunction& code) const override { form_clauses(code, *this, isa_, private_rows(*code.source)); }

  void finish(const ir::Function& function, MachineFunction& code, std::string& out) const override {
    group_moves(code, isa_);
    print_kernel(function, code, *this, isa_, out);
  }

  void end_module(const ir::Module& module, std::span<const FinishedFunction>, std::string& out) const override {
    // Vertex buffer 2 shows the code's section.
    print_variables(
        module, [](ir::Symbol& variable) { return variable.address_space == constant_space; }, out, ".text");
  }

  std::string object(std::string_view assembly, std::span<const FinishedFunction> kernels) const override {
    const TargetOptions common = common_options(kernels, options_, required_cpu);
    return encode_listing(std::string(assembly), Evergreen(library, common), required_cpu(common));
  }

private:
  Isa isa_;
  TargetOptions options_;
  RegisterFiles files_;
};

std::unique_ptr<Target> make_target(const Library& library, const TargetOptions& options) {
  // The functions' attributes may name the CPU.
  if (!options.cpu.empty() && options.cpu != "cypress" && options.cpu != "redwood")
    throw Error("unknown CPU '{}' for r600; egc has cypress and redwood", options.cpu);
  for (const std::string& feature : options.features)
    if (llvm::StringRef(feature).ltrim("+-") != "promote-alloca") throw Error("unknown feature '{}' for r600", feature);
  return std::make_unique<Evergreen>(library, options);
}

} // namespace

const Backend& backend() {
  static const Backend instance{"evergreen", library,
                                "e-m:e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
                                "v1024:1024-v2048:2048-n32:64-S32-A5-G1",
                                make_target, true};
  return instance;
}

} // namespace egc::evergreen
