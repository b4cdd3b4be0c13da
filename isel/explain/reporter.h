#pragma once

#include "isel/explain/provenance.h"
#include "isel/pipeline.h"

namespace egc {

/// Does what the options ask of a compile besides its code: traces, dumps, comments and records.
class Reporter {
public:
  Reporter(const ir::Module& module, const CompileOptions& options, ValueGraph& graph, CostModel& costs,
           Saturator& saturator);

  void begin(const ir::Function& function);
  /// The e-graph starts again.
  void clear();
  /// An exact extraction has found a cover of this cost. The record describes that one.
  void add_search(double cost, const CoverProof& proof);
  /// The code is from another cover.
  void pass_over_search() { is_passed_over_ = true; }
  /// The cover must last until `add_assembly`. It is null if the function has failed, and then ignored unless first.
  void add_cover(const Cover* cover);
  void add_allocation(MachineFunction& code, const RegisterFiles& files);
  /// The function's assembly is what follows `start`.
  void add_assembly(std::string& out, std::size_t start);

  /// Without its time.
  FunctionRecord record;

private:
  std::string describe_search() const;

  const ir::Module& module_;
  const CompileOptions& options_;
  const ir::Function* function_ = nullptr;
  ValueGraph& graph_;
  CostModel& costs_;
  std::optional<CoverProof> proof_;
  bool is_passed_over_ = false;
  std::optional<Trace> trace_;
  std::optional<Selection> selection_;
  std::optional<Provenance> provenance_;
};

} // namespace egc
