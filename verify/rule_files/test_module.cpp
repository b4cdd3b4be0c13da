#include "verify/rule_files/test_module.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

namespace egc {

namespace {

std::string function(std::string_view heading, llvm::ArrayRef<std::string> parameters,
                     llvm::ArrayRef<std::string> body) {
  return fmt::format("define {} @test({}) {{\n  {}\n}}\n", heading, llvm::join(parameters, ", "),
                     llvm::join(body, "\n  "));
}

std::string type_of_last_instruction(const RuleTest& test) {
  std::vector<std::string> body = test.instructions;
  body.emplace_back("ret void");
  llvm::LLVMContext context;
  llvm::SMDiagnostic fault;
  const auto module = llvm::parseAssemblyString(function("void", test.parameters, body), fault, context);
  if (!module) throw Error("{}, in '{}'", fault.getMessage().str(), fault.getLineContents().trim().str());
  const llvm::Instruction* last = module->getFunction("test")->back().back().getPrevNode();
  if (last == nullptr) throw Error("the last instruction gives the result, so there is no 'ret'");
  std::string type;
  llvm::raw_string_ostream(type) << *last->getType();
  return type;
}

} // namespace

std::string test_module(const RuleTest& test, bool is_kernel) {
  if (!test.module.empty()) return test.module + '\n';
  const std::string type = type_of_last_instruction(test);
  std::vector<std::string> parameters = test.parameters, body = test.instructions;
  if (type != "void" && !body.back().starts_with('%')) body.back().insert(0, "%.result = ");
  const std::string result =
      type == "void" ? type : type + ' ' + body.back().substr(0, body.back().find_first_of(" ="));
  if (is_kernel && type != "void") {
    parameters.insert(parameters.begin(), "ptr addrspace(1) %.out");
    body.push_back(fmt::format("store {}, ptr addrspace(1) %.out", result));
  }
  body.push_back(is_kernel ? "ret void" : "ret " + result);
  return function(is_kernel ? "amdgpu_kernel void" : type, parameters, body);
}

} // namespace egc
