// Runs a program in a subset of egglog's language on the e-graph library. docs/egraph-library.md describes it.

#include "core/error.h"
#include "core/fatal.h"
#include "core/system.h"
#include "core/tools/saturate/interpreter.h"

#include <llvm/Support/raw_ostream.h>

using namespace egc;

int main(int count, char** arguments) try {
  if (count != 2 || arguments[1][0] == '-') {
    const bool wants_help = count == 2 && arguments[1] == llvm::StringRef("--help");
    (wants_help ? llvm::outs() : llvm::errs())
        << "usage: saturate FILE.egg\nRuns egglog's rewrites, and prints how many nodes and classes they make.\n";
    return wants_help ? 0 : 2;
  }
  report_fatal_errors();
  write_file("-", egg::run_program(arguments[1], read_text_file(arguments[1])));
  return 0;
} catch (const Error& error) {
  llvm::errs() << "saturate: " << error.what() << '\n';
  return 1;
}
