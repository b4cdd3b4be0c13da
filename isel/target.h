#pragma once

#include "core/ir/function.h"
#include "core/known_bits.h"
#include "isel/machine.h"

namespace egc {

/// How a calling convention puts values into the e-graph and takes them out.
class AbiBuilder {
public:
  using Value = std::uint32_t;

  /// What a register holds on entry. On a GPU it is uniform unless `divergent`.
  virtual Value input(unsigned bits, LocationId location, unsigned reg, bool divergent = false) = 0;
  /// Leaves a value in a register at the end.
  virtual void output(Value value, LocationId location, unsigned reg) = 0;
  virtual Value constant(const llvm::APInt& value) = 0;
  virtual Value make(const Operator& op, std::initializer_list<Value> operands) = 0;
  /// The state to load from for memory that nothing writes, such as kernel arguments.
  virtual Value constant_memory() = 0;
  /// Stores after all the function's own accesses, for results returned in memory.
  virtual void store(const Operator& op, Value address, Value value) = 0;
  /// Records what the convention guarantees of a value.
  virtual void assume(Value value, const KnownBits& known) = 0;

protected:
  ~AbiBuilder() = default;
};

/// How a target treats one of the IR's address spaces.
struct MemoryKind {
  unsigned space;           // As its rules number it.
  bool is_constant = false; // Nothing writes it.
};

/// One CPU with one set of features. A method throws an Error for what the target cannot do.
class Target {
public:
  Target(const Library& library) : library(library) {}
  virtual ~Target() = default;

  /// The value of a `setting` of the rule files.
  virtual std::int64_t setting(std::string_view name) const = 0;
  virtual MemoryKind memory_kind(unsigned address_space) const = 0;
  virtual const RegisterFiles& register_files() const = 0;

  /// A value for each argument that `used` marks; the other entries are ignored.
  virtual std::vector<AbiBuilder::Value> receive_arguments(const ir::Function& function, const std::vector<bool>& used,
                                                           AbiBuilder& builder) const = 0;
  virtual AbiBuilder::Value environment(const ir::Function& function, std::string_view name, AbiBuilder& builder) const;
  virtual void return_results(const ir::Function& function, std::span<const AbiBuilder::Value> results,
                              AbiBuilder& builder) const;

  /// By default, the scheduler of isel/schedule.h.
  virtual void schedule(MachineFunction& code) const;
  /// Does what follows allocation and appends the function's assembly. `number` makes local labels distinct.
  virtual void finish(const ir::Function& function, unsigned number, MachineFunction& code, std::string& out) const = 0;
  virtual void end_module(std::string& out) const = 0;

  /// The settings, in the library's order.
  std::span<const std::int64_t> settings() const;
  bool has(const Form& form, const Parameters& parameters) const;
  const Cost& cost(const Form& form, const Parameters& parameters) const;

  const Library& library;

private:
  mutable std::vector<std::int64_t> settings_;
};

/// What the command line and a function's attributes ask of a target.
struct TargetOptions {
  std::string triple, cpu;
  std::vector<std::string> features; // "+name" or "-name"; a later one wins.
  bool scalarize_global_loads = true;
};

/// An architecture's entry points.
struct Backend {
  std::string_view name;
  const Library& (*library)();
  std::string_view data_layout;
  /// Throws for an unknown CPU or feature, or a triple that it cannot serve. The library may extend its own.
  std::unique_ptr<Target> (*make_target)(const Library& library, const TargetOptions& options);
};

} // namespace egc
