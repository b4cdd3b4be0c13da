// Times the compiler on inputs of growing size.

#include "bench/growth/growth.h"

#include "core/error.h"
#include "core/system.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

namespace {

namespace cl = llvm::cl;
using namespace egc;

const bench::GrowthOptions defaults;
cl::OptionCategory category("Growth");
cl::list<std::string> shapes(cl::Positional, cl::desc("[SHAPE...]"), cl::cat(category));
cl::list<std::string> targets("target", cl::CommaSeparated, cl::desc("Only x86, gcn or evergreen"), cl::cat(category));
cl::opt<unsigned> sizes("sizes", cl::init(defaults.sizes), cl::desc("How many, each ten times the last"),
                        cl::cat(category));
cl::opt<unsigned> seconds("seconds", cl::init(defaults.seconds), cl::desc("The limit for one compile"),
                          cl::cat(category));
cl::opt<std::string> compiler("egc", cl::init(program_beside_this("egc")), cl::desc("The compiler"), cl::cat(category));
cl::opt<std::string> folder("write", cl::desc("Only write the inputs, to this folder"), cl::cat(category));

} // namespace

int main(int argument_count, char** arguments) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argument_count, arguments, "Times egc on inputs of growing size.\n");
  const bench::GrowthOptions options{compiler, shapes, targets, sizes, seconds};
  try {
    if (folder.empty())
      llvm::outs() << bench::measure_growth(options).markdown();
    else
      bench::write_growth_inputs(options, folder);
  } catch (const Error& error) {
    llvm::errs() << "egc-growth: " << error.what() << '\n';
    return 1;
  }
}
