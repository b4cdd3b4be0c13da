#include "tests/validate/support.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::test {

std::string module_of(const TargetRequest& target, std::string_view body, std::string_view pointer_attribute) {
  const bool is_kernel = !target.options.triple.starts_with("x86");
  std::string text = fmt::format("define {} void @f(PTR {} %p, PTR %q, i32 %x, i32 %y) {{\n{}\nret void }}",
                                 is_kernel ? "amdgpu_kernel" : "", pointer_attribute, body);
  for (std::size_t at = text.find("PTR"); at != std::string::npos; at = text.find("PTR"))
    text.replace(at, 3, is_kernel ? "ptr addrspace(1)" : "ptr");
  return text;
}

void check_verdict(const TargetRequest& target, const std::string& ir, const std::string& assembly,
                   validate::Status status, const char* detail, const validate::Options& options) {
  const validate::Verdict verdict = validate::validate_module(read_text_for(ir, target), assembly, options).at(0);
  const std::string said = verdict.detail + llvm::join(verdict.assumed, ", ");
  INFO(target.options.cpu, ": ", name_of(verdict.status), ": ", said, "\n", ir, "\n", assembly);
  CHECK(verdict.status == status);
  CHECK(said.c_str() == doctest::Contains(detail));
}

void check_gcn_pair(std::string_view source, std::string_view compiled, validate::Status status, const char* detail) {
  for (const char* cpu : {"tahiti", "gfx900"}) {
    const TargetRequest gpu = target("amdgcn--", cpu);
    check_verdict(gpu, module_of(gpu, source), compile_with_egc(module_of(gpu, compiled), gpu), status, detail,
                  {.trials = 0});
  }
}

void check_both_compilers(std::string_view body, validate::Status status, const char* detail) {
  check_gcn_pair(body, body, status, detail);
  const TargetRequest gpu = target("amdgcn--", "tonga");
  const std::string ir = module_of(gpu, body);
  check_verdict(gpu, ir, compile_with_llc(ir, gpu), status, detail, {.trials = 2, .is_own_code = false});
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE_MESSAGE(text.find(from) != std::string::npos, from, " is not in ", text);
  return text.replace(text.find(from), from.size(), to);
}

} // namespace egc::test
