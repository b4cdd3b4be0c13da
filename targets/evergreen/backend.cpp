#include "targets/evergreen/backend.h"

#include "core/error.h"
#include "core/ir/kernel.h"
#include "core/ir/reader.h"
#include "isel/description.h"
#include "targets/evergreen/accesses.h"
#include "targets/evergreen/encode.h"
#include "targets/evergreen/fma.h"
#include "targets/evergreen/print.h"
#include "targets/evergreen/program.h"
#include "targets/evergreen/refusals.h"
#include "targets/evergreen/schedule.h"
#include "targets/gpu/sections.h"
#include "targets/gpu/target.h"

#include <llvm/Support/MathExtras.h>

namespace egc::evergreen {

namespace {

constexpr unsigned constant_buffer_bytes = 65536;

std::string required_cpu(const TargetOptions& options) {
  if (options.cpu.empty()) throw Error("r600 needs -mcpu=cypress or -mcpu=redwood");
  return options.cpu;
}

/// Where a load reads the inputs, if the constant cache can serve it.
std::optional<unsigned> input_offset(const ir::Function& function, const ir::Instruction& load) {
  if (load.op.code != Load || Access(load.op).space != input_space || load.is_volatile) return {};
  const ir::Instruction& address = function.body[load.operands[0]];
  if (address.op.code != Constant) return {};
  const std::uint64_t offset = function.constants[address.index].getZExtValue();
  return offset + load.bits / 8 <= constant_buffer_bytes ? std::optional<unsigned>(offset) : std::nullopt;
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
    std::vector<Value> values(function.arguments.size());
    InputReader reader{builder, isa_.kcache};
    if (header_bytes + function.kernel->argument_bytes > constant_buffer_bytes)
      throw Error("the arguments exceed the constant buffer's {} bytes", constant_buffer_bytes);
    for (unsigned i = 0; i < values.size(); ++i) {
      const ir::Parameter& argument = function.arguments[i];
      if (!used[i]) continue;
      if (argument.type.kind == ir::Type::Pointer && argument.type.address_space == private_space)
        throw Error("the argument '{}' points to private memory, which no caller can reach", argument.name);
      values[i] = reader.read(8 * (header_bytes + argument.offset), argument.type.bits());
    }
    for (const ir::Block& block : function.blocks)
      for (const ir::ValueId id : block.instructions)
        if (const auto offset = input_offset(function, function.body[id]))
          builder.supply(id, reader.read(8 * *offset, function.body[id].bits));
    return values;
  }

  Value environment(const ir::Function& function, std::string_view name, AbiBuilder& builder) const override {
    if (const auto axis = axis_after("llvm.r600.read.tidig.", name))
      return bounded(builder.input(32, isa_.gpr, *axis, true), builder);
    if (const auto axis = axis_after("llvm.r600.read.tgid.", name))
      return builder.input(32, isa_.gpr, channels + *axis);
    if (const auto field = header_field(name)) {
      const Value value = builder.input(32, isa_.kcache, field->offset / 4);
      return field->group_size_axis ? bounded(value, builder) : value;
    }
    return Target::environment(function, name, builder);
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

  void finish(const ir::Function& function, unsigned, MachineFunction& code, std::string& out) const override {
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
  /// Cuts values out of the constant buffer's dwords.
  struct InputReader {
    AbiBuilder& builder;
    LocationId kcache;
    unsigned last_dword = 0; // Small arguments share one.
    Value last_value = 0;

    Value read(unsigned offset, unsigned bits) {
      const unsigned skipped = offset % 32, count = llvm::divideCeil(skipped + bits, 32);
      const Value whole = dwords(offset / 32, count);
      return bits == 32 * count ? whole : builder.make(Operator(Slice, 1, 32 * count, bits, skipped), {whole});
    }

    Value dwords(unsigned first, unsigned count) {
      if (count == 1) {
        if (first != last_dword) last_value = builder.input(32, kcache, first);
        last_dword = first;
        return last_value;
      }
      const unsigned low_count = llvm::PowerOf2Ceil(count) / 2;
      const Value low = dwords(first, low_count), high = dwords(first + low_count, count - low_count);
      return builder.make(Operator(Concat, 32 * low_count, 32 * (count - low_count)), {low, high});
    }
  };

  /// A work-group has at most 1024 work-items.
  static Value bounded(Value value, AbiBuilder& builder) {
    builder.assume(value, {.zero = 0xfffff800});
    return value;
  }

  Isa isa_;
  TargetOptions options_;
  RegisterFiles files_;
};

std::unique_ptr<Target> make_target(const Library& library, const TargetOptions& options) {
  // The functions' attributes may name the CPU.
  if (!options.cpu.empty() && options.cpu != "cypress" && options.cpu != "redwood")
    throw Error("unknown CPU '{}' for r600; egc has cypress and redwood", options.cpu);
  for (const std::string& feature : options.features)
    if (feature.substr(1) != "promote-alloca") throw Error("unknown feature '{}' for r600", feature);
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
