#include "tests/opencl/workload.h"

#include "isel/pipeline.h"
#include "rules/resolve.h"
#include "verify/run/placement.h"

#include <cmath>

namespace egc::test {

Workload& Workload::local(unsigned bytes) {
  arguments_.push_back({Bytes(bytes, 0xcd)});
  return *this;
}

std::string Workload::difference(const std::vector<double>& found, const std::vector<double>& expected,
                                 double tolerance) {
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 0; i < expected.size(); ++i)
    if (!(std::abs(found[i] - expected[i]) <= tolerance * largest))
      return fmt::format("element {} is {}, not {}", i, found[i], expected[i]);
  return "";
}

run::Outcome Workload::check(std::string_view ir, const TargetRequest& request, std::string assembly) const {
  const TargetedModule source = read_text_for(ir, request);
  const Library& library = source.library;
  unsigned number = 0;
  while (!source.module.is_kernel(number)) ++number;
  const ir::Function kernel = source.module.translate(number, operation_resolver(library));
  if (kernel.arguments.size() != arguments_.size()) throw Error("the kernel has {} arguments", kernel.arguments.size());

  run::Launch launch{&kernel, {}, groups, group_size, global_offset};
  run::Memory memory;
  const std::vector<run::Region> regions = run::place_arguments(kernel.arguments);
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const ir::Type& type = kernel.arguments[i].type;
    llvm::APInt& value = launch.arguments.emplace_back(type.bits(), regions[i].anchor);
    if (type.kind == ir::Type::Pointer)
      memory.add({fmt::format("argument {}", i), type.address_space, regions[i].anchor, arguments_[i].bytes});
    else
      llvm::LoadIntFromMemory(value, arguments_[i].bytes.data(), arguments_[i].bytes.size());
  }

  run::Outcome outcome = run::make_simulator(library, options_for(kernel, source.options), std::move(assembly))
                             ->run(launch, memory, {.max_instructions = 1'000'000});
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (!arguments_[i].fault_in) continue;
    const run::Buffer& buffer = *memory.find(kernel.arguments[i].type.address_space, regions[i].anchor);
    if (const std::string fault = arguments_[i].fault_in(buffer.bytes); !fault.empty())
      throw Error("in argument {}, {}", i, fault);
  }
  return outcome;
}

} // namespace egc::test
