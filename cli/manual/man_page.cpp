#include "bench/output/table.h"
#include "cli/llc_arguments.h"
#include "cli/manual/manual.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace egc::cli {

namespace {

using llvm::StringRef;

std::string roff(StringRef text) {
  return "\\&" + bench::escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}});
}

std::string heading_of(const OptionOutline& option) {
  const std::string value = roff(option.choices.empty() ? option.value_name : llvm::join(option.choices, "|"));
  if (option.spellings.empty()) return fmt::format("\\fI{}\\fR", value);
  return fmt::format("\\fB{}\\fR \\fI{}\\fR", roff(llvm::join(option.spellings, ", ")), value);
}

void describe(const CommandOutline& command, std::string& out) {
  out += fmt::format(".SS \"{}\"\n{}.\n", roff(StringRef("egc " + llvm::join(command.path, " ")).rtrim()),
                     roff(StringRef(command.description).rtrim('.')));
  for (const OptionOutline& option : command.options)
    if (command.path.empty() || !llvm::is_contained(option.spellings, "--help"))
      out += fmt::format(".TP\n{}\n{}\n", heading_of(option), roff(option.description));
  out += ".PP\nExamples:\n.RS\n.EX\n";
  for (const StringRef line : llvm::split(command.examples, '\n')) out += roff(line) + '\n';
  out += ".EE\n.RE\n";
  for (const CommandOutline& each : command.subcommands) describe(each, out);
}

} // namespace

std::string man_page(const CommandOutline& program) {
  std::string out = R"(.TH EGC 1 "" "egc )" EGC_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
egc \- compile LLVM IR with proved rules
.SH SYNOPSIS
\fBegc\fR \fIcommand\fR [\fIoption\fR...] [\fIfile\fR...]
.SH DESCRIPTION
egc takes the place of llc. It reads LLVM IR as text or bitcode, and the file \- is standard input.
Long options take one dash or two.
.SH COMMANDS
)";
  describe(program, out);
  out += ".SH \"IGNORED OPTIONS\"\n\\fBegc compile\\fR accepts these options of llc, which change nothing:\n";
  out += roff(fmt::format("-{}.", fmt::join(ignored_options, ", -")));
  return out + R"(
.SH "EXIT STATUS"
0 for success, 1 for bad input or a failed proof or check, and 2 for bad usage.
.SH FILES
.TP
.I $XDG_CACHE_HOME/egc/proofs
The cache of proofs, by default under ~/.cache. It may be deleted.
.SH "SEE ALSO"
.BR llc (1),
and the manual in share/doc/egc.
)";
}

} // namespace egc::cli
