#include "targets/evergreen/backend.h"

#include "core/error.h"
#include "core/ir/kernel.h"
#include "isel/data.h"
#include "targets/evergreen/print.h"
#include "targets/evergreen/schedule.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace egc::evergreen {

namespace {

using Value = AbiBuilder::Value;

constexpr unsigned global_space = 1, local_space = 3, constant_space = 4;
/// Constant buffer 0 holds the group counts, global sizes and local sizes, and then the arguments.
constexpr unsigned header_bytes = 36, constant_buffer_bytes = 65536;

class Evergreen final : public Target {
public:
  explicit Evergreen(const Library& library) : Target(library), isa_(library) {
    RegisterFile& file = files_[isa_.gpr];
    file.kind = RegisterFile::Ordinary;
    file.count = register_rows * channels;
    file.order.resize(file.count);
    std::iota(file.order.begin(), file.order.end(), 0);
    file.channels = channels;
  }

  std::int64_t setting(std::string_view name) const override {
    static constexpr std::pair<std::string_view, std::int64_t> values[] = {
        {"word_bits", 32},     {"narrow_bits", 32}, {"vector_bits", 0}, {"access_bits", 128}, {"throughput_weight", 4},
        {"latency_weight", 0}, {"issue_weight", 0}, {"two_address", 0}, {"bytes_weight", 0},
    };
    for (const auto& [key, value] : values)
      if (key == name) return value;
    throw Error("Evergreen has no setting '{}'", name);
  }

  MemoryKind memory_kind(unsigned space) const override {
    if (space == global_space || space == local_space) return {space};
    if (space == constant_space) return {global_space, true};
    throw Error("address space {} is not supported on Evergreen, which has global (1), local (3) and constant (4)",
                space);
  }

  const RegisterFiles& register_files() const override { return files_; }

  std::vector<Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                       AbiBuilder& builder) const override {
    if (!function.is_kernel) throw Error("Evergreen has no calls, so only kernels are supported");
    std::vector<Value> values(function.arguments.size());
    InputReader reader{builder, isa_.kcache};
    if (header_bytes + function.kernel->argument_bytes > constant_buffer_bytes)
      throw Error("the arguments exceed the constant buffer's {} bytes", constant_buffer_bytes);
    for (unsigned i = 0; i < values.size(); ++i) {
      const ir::Parameter& argument = function.arguments[i];
      if (!used[i]) continue;
      if (argument.by_reference_bytes) throw Error("the attribute 'byref' is not supported on Evergreen");
      values[i] = reader.read(8 * (header_bytes + argument.offset), argument.type.bits());
    }
    return values;
  }

  Value environment(const ir::Function& function, std::string_view name, AbiBuilder& builder) const override {
    llvm::StringRef rest = name;
    if (!rest.consume_front("llvm.r600.read.") || rest.empty()) return Target::environment(function, name, builder);
    const unsigned axis = rest.back() - 'x';
    const llvm::StringRef what = rest.drop_back();
    if (axis < 3) {
      if (what == "tidig.") return bounded(builder.input(32, isa_.gpr, axis, true), builder);
      if (what == "tgid.") return builder.input(32, isa_.gpr, channels + axis);
      if (what == "ngroups.") return builder.input(32, isa_.kcache, axis);
      if (what == "global.size.") return builder.input(32, isa_.kcache, 3 + axis);
      if (what == "local.size.") return bounded(builder.input(32, isa_.kcache, 6 + axis), builder);
    }
    return Target::environment(function, name, builder);
  }

  void schedule(MachineFunction& code) const override { form_clauses(code, *this, isa_); }

  void finish(const ir::Function& function, unsigned number, MachineFunction& code, std::string& out) const override {
    print_kernel(function, number, code, isa_, out);
  }

  void end_module(const ir::Module& module, std::span<const FinishedFunction>, std::string& out) const override {
    print_variables(module, [](ir::Symbol& variable) { return variable.address_space != local_space; }, out);
    out += "\t.section\t\".note.GNU-stack\",\"\",@progbits\n";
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
  RegisterFiles files_;
};

std::unique_ptr<Target> make_target(const Library& library, const TargetOptions& options) {
  if (options.cpu != "cypress" && options.cpu != "redwood") {
    if (options.cpu.empty()) throw Error("r600 needs -mcpu=cypress or -mcpu=redwood");
    throw Error("unknown CPU '{}' for r600; egc has cypress and redwood", options.cpu);
  }
  for (const std::string& feature : options.features)
    if (feature.substr(1) != "promote-alloca") throw Error("unknown feature '{}' for r600", feature);
  return std::make_unique<Evergreen>(library);
}

} // namespace

const Backend& backend() {
  static const Backend instance{"evergreen", library,
                                "e-m:e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
                                "v1024:1024-v2048:2048-n32:64-S32-A5-G1",
                                make_target};
  return instance;
}

} // namespace egc::evergreen
