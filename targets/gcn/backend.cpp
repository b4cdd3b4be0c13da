#include "targets/gcn/backend.h"

#include "isel/description.h"
#include "targets/gcn/abi.h"
#include "targets/gcn/memory.h"
#include "targets/gcn/print.h"
#include "targets/gcn/registers.h"
#include "targets/gpu/target.h"

namespace egc::gcn {

namespace {

class GcnTarget final : public GpuTarget {
public:
  GcnTarget(const Library& library, const TargetOptions& options)
      : GpuTarget(library), options_(options), cpu_(find_cpu(options)), isa_(library),
        files_(gcn::register_files(cpu_, isa_)) {}

  std::int64_t setting(std::string_view name) const override {
    const bool has_flat = cpu_.generation >= 8;
    return find_setting(name, {{"word_bits", 32},
                               {"narrow_bits", 32},
                               {"vector_bits", 0},
                               {"access_bits", 128},
                               {"has_carry_chains", 1},
                               {"throughput_weight", 64},
                               {"latency_weight", 1},
                               {"issue_weight", 0},
                               {"two_address", 0},
                               {"bytes_weight", 1},
                               {"generation", cpu_.generation},
                               {"has_trap_handler", cpu_.is_hsa && cpu_.generation >= 9},
                               {"buffer_for_global", cpu_.has_buffers()},
                               {"flat_for_global", has_flat && cpu_.flat_for_global.value_or(true)},
                               {"scalarize_global_loads", cpu_.scalarize_global_loads}});
  }

  MemoryKind memory_kind(unsigned space) const override { return gcn::memory_kind(space, cpu_); }
  bool has_atomic(std::string_view operation, const Access& access) const override {
    return gcn::has_atomic(operation, access, cpu_);
  }
  Value symbol_address(const ir::Function& function, const ir::Instruction& instruction,
                       AbiBuilder& builder) const override {
    return variable_address(function, instruction, builder);
  }

  const RegisterFiles& register_files() const override { return files_; }

  FlowModel flow_model() const override { return FlowModel::Masked; }
  bool is_divergent(std::string_view name) const override {
    return name.starts_with("llvm.amdgcn.workitem.id") || name.starts_with("llvm.r600.read.tidig") ||
           name.starts_with("atomic.");
  }
  LocationId condition_location(BlockExit exit) const override {
    return exit == BlockExit::Branch ? isa_.scc : isa_.mask;
  }
  PhiPlace phi_place(const ir::Type& type, bool uniform) const override {
    if (type.bits() == 1) return {isa_.mask, 1};
    return {uniform && type.kind != ir::Type::Float ? isa_.sgpr : isa_.vgpr, 32};
  }

  std::vector<Value> load_arguments(const ir::Function& function, const std::vector<bool>& used,
                                    AbiBuilder& builder) const override {
    return gcn::load_arguments(function, used, cpu_, isa_, builder);
  }

  Value environment(const ir::Function& function, std::string_view name, AbiBuilder& builder) const override {
    const auto value = read_environment(function, name, cpu_, isa_, builder);
    return value ? *value : Target::environment(function, name, builder);
  }

  KnownBits environment_bits(const ir::Function& function, std::string_view name) const override {
    return gcn::environment_bits(function, name);
  }

  void schedule(MachineFunction& code) const override {
    place_inputs(code, cpu_, isa_);
    Target::schedule(code);
    hold_memory_operands(code, cpu_, isa_);
    prefer_short_forms(code, isa_);
    keep_exec_masks(code, isa_);
    share_m0(code, cpu_, isa_);
  }

  unsigned register_budget(LocationId file, unsigned least) const override {
    return gcn::register_budget(file, least, cpu_, isa_);
  }

  void limit_registers(const ir::Function& function, const MachineFunction& code, RegisterFiles& files) const override {
    gcn::limit_registers(function, code, cpu_, isa_, files);
  }

  void finish(const ir::Function& function, MachineFunction& code, std::string& out) const override {
    const Inputs inputs = placed_inputs(code);
    const Pressure used = count_registers(code);
    Listing listing = expand_moves(function, code, used[isa_.vgpr], *this, cpu_, isa_);
    if (code.blocks.size() > 1) {
      tidy_exec(listing, *this, cpu_, isa_);
      tidy_branches(listing);
    }
    open_lds(listing, cpu_, isa_);
    shrink(listing, *this, isa_);
    insert_waits(listing, cpu_, isa_);
    avoid_hazards(listing, cpu_, isa_);
    extend_branches(listing, *this);
    const Frame frame = make_frame(function, inputs, listing, {used[isa_.lanes], used[isa_.scratch]}, cpu_, isa_);
    print_kernel(function, listing, frame, cpu_, isa_, out);
    if (cpu_.is_hsa) code.summary = describe_kernel(function, frame, cpu_);
  }

  void end_module(const ir::Module& module, std::span<const FinishedFunction> kernels,
                  std::string& out) const override {
    print_module(module, kernels, options_, out);
  }

  std::string object(std::string_view assembly, std::span<const FinishedFunction> kernels) const override {
    return assemble_module(assembly, kernels, options_);
  }

private:
  TargetOptions options_;
  Cpu cpu_;
  Isa isa_;
  RegisterFiles files_;
};

std::unique_ptr<Target> make_target(const Library& library, const TargetOptions& options) {
  return std::make_unique<GcnTarget>(library, options);
}

} // namespace

const Backend& backend() {
  static const Backend gcn{"gcn", library,
                           "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-"
                           "p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-"
                           "v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9",
                           make_target, true};
  return gcn;
}

} // namespace egc::gcn
