// egc-tables OUTPUT RULE-FILE...: compiles rule files into the tables that the build embeds.

#include "core/error.h"
#include "core/system.h"
#include "rules/compile.h"

#include <llvm/Support/raw_ostream.h>

int main(int count, char** arguments) {
  try {
    if (count < 2) throw egc::Error("usage: egc-tables OUTPUT RULE-FILE...");
    std::vector<egc::RuleSource> sources;
    for (const char* path : std::span(arguments, count).subspan(2)) sources.push_back(egc::read_rule_file(path));
    egc::write_file(arguments[1], egc::compile_rules(sources));
    return 0;
  } catch (const egc::Error& error) {
    llvm::errs() << error.what() << '\n';
    return 1;
  }
}
