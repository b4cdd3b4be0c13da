#pragma once

#include "core/ir/function.h"
#include "core/known_bits.h"
#include "isel/machine.h"

namespace egc {

namespace ir {
class Module;
}
class Editor;

/// How a calling convention puts values into the e-graph and takes them out.
class AbiBuilder {
public:
  using Value = std::uint32_t;

  /// What a register holds on entry. On a GPU it is uniform unless `divergent`.
  virtual Value input(unsigned bits, LocationId location, unsigned reg, bool divergent = false) = 0;
  /// What the linker fills in for one of the function's symbols, which may have several `uses`. An instruction that
  /// reads it from `location` gets an immediate.
  virtual Value symbol(unsigned bits, LocationId location, std::uint32_t index, unsigned use = 0) = 0;
  /// Leaves a value in a register at the end.
  virtual void output(Value value, LocationId location, unsigned reg) = 0;
  virtual Value constant(const llvm::APInt& value) = 0;
  virtual Value make(const Operator& op, std::initializer_list<Value> operands) = 0;
  /// The state to load from for memory that nothing writes, such as kernel arguments.
  virtual Value constant_memory() = 0;
  /// These three follow the accesses so far. A call gives its results their values.
  virtual void store(const Operator& op, Value address, Value value) = 0;
  virtual Value load(const Operator& op, Value address) = 0;
  virtual void call(CallPlaces& places) = 0;
  /// Records what the convention guarantees of a value.
  virtual void assume(Value value, const KnownBits& known) = 0;
  /// While the arguments are received: gives the value of an instruction, such as a load of what lies beside them.
  virtual void supply(ir::ValueId instruction, Value value) = 0;

protected:
  ~AbiBuilder() = default;
};

/// How a target treats one of the IR's address spaces.
struct MemoryKind {
  unsigned space;            // As its rules number it.
  bool is_constant = false;  // Nothing writes it.
  bool is_per_lane = false;  // Lanes may find different values at one address.
  bool is_generic = false;   // Its addresses reach the other spaces too.
  unsigned pointer_bits = 0; // If set, addresses are first zero-extended to this size.
  unsigned merged_bits = 0;  // Neighbouring accesses become one, of up to this size.

  /// Whether two accesses of some bytes each, a distance apart, are too: as `load.pair` or `store.pair`.
  bool (*can_pair)(unsigned bytes, std::uint64_t distance) = nullptr;
  /// Accesses need no alignment, and cost so little that only those that make up one value are merged.
  bool is_cheap = false;
};

/// Which branches a target can take.
enum class FlowModel : std::uint8_t {
  Free,       // One thread: any.
  Masked,     // Lanes: any where they agree, and otherwise If, Else and Repeat.
  Structured, // Lanes: only If, Else and Repeat.
};

/// Where a phi keeps its value: cut into pieces of at most `bits`.
struct PhiPlace {
  LocationId location;
  unsigned bits;
  unsigned lane_width = 0; // If set, lanes are first extended to this width: a lone one with zeros, others by sign.
};

/// Kept for the end of the module, where a backend has only kernels.
struct FinishedFunction {
  ir::Function function; // Only its name, attributes and `kernel`.
  std::string summary;
};

/// One CPU with one set of features. A method throws an Error for what the target cannot do.
class Target {
public:
  Target(const Library& library) : library(library) {}
  virtual ~Target() = default;

  /// The value of a `setting` of the rule files.
  virtual std::int64_t setting(std::string_view name) const = 0;
  /// The value of a `proposal` of the rule files, or nothing to keep its rule from firing.
  virtual std::optional<llvm::APInt> propose(const Operator&, std::span<const llvm::APInt>) const { return {}; }
  /// The feature that an operation of the rule files needs and this CPU lacks, if any.
  virtual std::string_view missing_feature(Opcode) const { return {}; }
  virtual MemoryKind memory_kind(unsigned address_space) const = 0;
  /// Whether an atomic operation of the rule files has an instruction. The others become loops of `atomic.cmpxchg`.
  virtual bool has_atomic(std::string_view, const Access&) const { return true; }
  /// Rewrites what the rules could not cover as it stands, once memory has been lowered.
  virtual void expand_unselectable(Editor&) const {}
  /// Comes first in `prepare`. By default it inlines every call.
  virtual void prepare_calls(Editor& editor) const;
  /// Comes once the stack slots that stay in memory are known.
  virtual void prepare_frame(Editor&) const {}
  /// Puts what only moves bytes into the form of the target's shuffles.
  virtual void form_shuffles(Editor&) const {}
  virtual const RegisterFiles& register_files() const = 0;

  /// A value for each argument that `used` marks; the other entries are ignored.
  virtual std::vector<AbiBuilder::Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                                           AbiBuilder& builder) const = 0;
  virtual AbiBuilder::Value environment(const ir::Function& function, std::string_view name, AbiBuilder& builder) const;
  /// What is known of an Environment value before insertion.
  virtual KnownBits environment_bits(const ir::Function&, std::string_view) const { return {}; }
  /// The value of a SymbolAddress or StackAddress.
  virtual AbiBuilder::Value address(const ir::Function& function, const ir::Instruction& instruction,
                                    AbiBuilder& builder) const;
  /// The results of a Call that `prepare_calls` has left.
  virtual std::vector<AbiBuilder::Value> call(const ir::Function&, const ir::Instruction&,
                                              std::span<const AbiBuilder::Value> /*operands*/, AbiBuilder&) const {
    return {};
  }
  virtual void return_results(const ir::Function& function, std::span<const AbiBuilder::Value> results,
                              AbiBuilder& builder) const;

  virtual FlowModel flow_model() const { return FlowModel::Free; }
  /// Whether an intrinsic, or an operation of the rule files, can differ between lanes whose operands agree.
  virtual bool is_divergent(std::string_view) const { return false; }
  virtual LocationId condition_location(BlockExit exit) const;
  virtual PhiPlace phi_place(const ir::Type& type, bool uniform) const;

  /// By default, the scheduler of isel/schedule.h.
  virtual void schedule(MachineFunction& code) const;
  /// Takes from a copy of the register files what one function may not use.
  virtual void limit_registers(const ir::Function&, const MachineFunction&, RegisterFiles&) const {}
  /// How many words of a file the scheduler may keep live to hide latency, in a function that needs `least`.
  virtual unsigned register_budget(LocationId file, unsigned least) const;
  /// Does what follows allocation and appends the function's assembly.
  virtual void finish(const ir::Function& function, MachineFunction& code, std::string& out) const = 0;
  /// Writes the variables and whatever else follows the functions.
  virtual void end_module(const ir::Module& module, std::span<const FinishedFunction> functions,
                          std::string& out) const = 0;
  /// What starts a comment in its assembly.
  virtual char comment_sign() const { return ';'; }
  /// The ELF object for a module's assembly.
  virtual std::string object(std::string_view assembly, std::span<const FinishedFunction> functions) const;

  /// The settings, in the library's order.
  std::span<const std::int64_t> settings() const;
  bool has(const Form& form, const Parameters& parameters) const;
  const Cost& cost(const Form& form, const Parameters& parameters) const;
  /// Whether a kind of immediate encodes a value, at that value's width.
  bool accepts(const Immediate& immediate, const llvm::APInt& value) const;

  const Library& library;

private:
  mutable std::vector<std::int64_t> settings_;
};

/// What the command line and a function's attributes ask of a target.
struct TargetOptions {
  std::string triple, cpu;
  std::vector<std::string> features; // "+name" or "-name"; a later one wins.
  bool scalarize_global_loads = true;
  std::string tune{};    // The CPU whose costs to use, if not `cpu`.
  bool for_size = false; // Bytes count for more than time.

  auto operator<=>(const TargetOptions&) const = default;
};

/// An architecture's entry points.
struct Backend {
  std::string_view name;
  const Library& (*library)();
  std::string_view data_layout;
  /// Throws for an unknown CPU or feature, or a triple that it cannot serve. The library may extend its own.
  std::unique_ptr<Target> (*make_target)(const Library& library, const TargetOptions& options);
  bool has_only_kernels = false; // Other functions are inlined into them, and dropped.
};

} // namespace egc
