#include "tests/x86/support.h"

#include "isel/pipeline.h"
#include "rules/compile.h"

#include "rules/resolve.h"
#include "verify/x86/native/runner.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace egc::test::x86 {

TargetRequest cpu(std::string name, std::vector<std::string> features) {
  return target("x86_64-unknown-linux", std::move(name), std::move(features));
}

namespace {

/// Passes over the functions that the assembly lacks.
void run_functions(const TargetedModule& source, const std::string& assembly) {
  const Library& library = source.library;
  const ir::OperationResolver resolve = operation_resolver(library);
  std::vector<ir::Function> functions;
  for (unsigned i = 0; i < source.module.size(); ++i)
    if (assembly.find(source.module.name(i)) != std::string::npos)
      functions.push_back(source.module.translate(i, resolve));
  REQUIRE(!functions.empty());

  run::NativeRunner runner(assembly, {source.options.cpu});
  runner.prepare(functions);
  for (const ir::Function& function : functions) {
    const run::Verdict verdict = run::check_function(function, library, runner, {.trials = 24});
    CHECK_MESSAGE(verdict.passed(), function.name, " on ", source.options.cpu, ": ",
                  (verdict.failure.empty() ? std::string("no input was well defined") : verdict.failure));
  }
}

} // namespace

void check_natively(std::string_view ir, std::string assembly) {
  run_functions(read_text_for(ir, cpu("nehalem")), assembly);
}

void check_compiled(std::string_view ir, const std::string& cpu_name) {
  const TargetedModule source = read_text_for(ir, cpu(cpu_name));
  const CompiledModule compiled = compile_module(source.module, source.backend, source.library,
                                                 {.target = source.options, .keep_going = true, .check = true});
  for (const std::string& error : compiled.errors) FAIL_CHECK(cpu_name, ": ", error);
  run_functions(source, compiled.assembly);
}

std::vector<std::string> mnemonics(std::string_view assembly) {
  std::vector<std::string> found;
  for (const llvm::StringRef line : llvm::split(assembly, '\n'))
    if (line.starts_with("\t") && !line.starts_with("\t.")) found.emplace_back(line.ltrim().split('\t').first);
  return found;
}

std::string without_short_copies(std::string assembly) {
  for (const llvm::Regex copy("\tmovl\t%[a-z0-9]+, %[a-z0-9]+\n"); copy.match(assembly);)
    assembly = copy.sub("", assembly);
  return assembly;
}

Mnemonics selected(std::string_view ir, const std::string& rules, const TargetRequest& request) {
  const TargetedModule source = read_text_for(ir, request);
  const Library library = rules.empty() ? source.library : extend_library(source.library, {{{"test.egr", rules}}});
  const CompiledModule compiled =
      compile_module(source.module, source.backend, library, {.target = source.options, .check = true});
  REQUIRE(compiled.errors.empty());
  check_natively(ir, compiled.assembly);
  Mnemonics code = mnemonics(without_short_copies(compiled.assembly));
  std::erase_if(code, [](const std::string& name) { return name == "movq" || name == "movaps" || name == "retq"; });
  return code;
}

void Functions::add(std::string_view title, std::string_view result, std::string_view arguments,
                    std::string_view body) {
  std::string name = fmt::format("{}.{}.", title, count_++);
  std::erase_if(name, [](char c) { return c == '<' || c == '>'; });
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c) && c != '.'; }, '_');
  llvm::StringRef type = result;
  if (!type.consume_front("zeroext ")) type.consume_front("signext ");
  ir_ += fmt::format("define {} @{}({}) {{\n{}\nret {}{}\n}}\n", result, name, arguments, body, type.str(),
                     type == "void" ? "" : " %r");
}

} // namespace egc::test::x86
