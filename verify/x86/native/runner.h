#pragma once

#include "verify/run/simulator.h"
#include "verify/x86/native/shared_object.h"

#include <map>

namespace egc::run {

/// Runs x86-64 assembly on this processor, called from code that llc compiles. Besides faults and endless loops, it
/// reports a changed callee-saved register or stack pointer, and a result that is not extended as promised.
class NativeRunner final : public Simulator {
public:
  explicit NativeRunner(std::string assembly, BuildOptions options = {})
      : assembly_(std::move(assembly)), options_(std::move(options)) {}

  /// Builds the callers of many functions at once, which is much faster than leaving each to `run`.
  void prepare(std::span<const ir::Function> functions);

  Outcome run(const Launch& launch, Memory& memory, const RunOptions& options) override;
  /// The least time that a call takes when it is repeated, with that of the code that passes its arguments.
  double seconds_per_call(const Launch& launch, Memory& memory);
  bool records_accesses() const override { return false; }

private:
  struct Entry {
    SharedObject object;
    std::string caller, callee;
  };
  /// Gives `use` a function that makes the call.
  Outcome with_call(const Launch& launch, Memory& memory, std::uint64_t seed,
                    llvm::function_ref<void(llvm::function_ref<void()>)> use);

  std::string assembly_;
  BuildOptions options_;
  std::map<std::string, Entry> entries_; // By function name.
};

} // namespace egc::run
