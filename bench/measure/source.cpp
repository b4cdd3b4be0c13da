#include "bench/measure/source.h"

#include "bench/flags.h"
#include "core/error.h"
#include "core/system.h"
#include "isel/pipeline.h"
#include "targets/evergreen/backend.h"
#include "targets/gcn/backend.h"
#include "verify/validate/validator.h"

#include <llvm/ADT/StringRef.h>

namespace egc::bench {

namespace {

Architecture architecture_of(const Backend& backend) {
  if (&backend == &gcn::backend()) return Architecture::Gcn;
  return &backend == &evergreen::backend() ? Architecture::Evergreen : Architecture::X86;
}

} // namespace

Source::Source(const std::string& path, const Flags& given)
    : path(path), targeted(read_file_for(path, request_in(given))), architecture(architecture_of(targeted.backend)),
      flags{"-mtriple=" + targeted.options.triple} {
  text = targeted.module.upgraded_text().value_or(as_utf8(read_file(path)));
  for (unsigned number = 0; number < targeted.module.size(); ++number) {
    if (!validate::has_own_code(targeted, number)) continue;
    numbers.push_back(number);
    names.push_back(targeted.module.name(number));
  }
  targeted.backend.make_target(targeted.library, targeted.options); // To refuse an unknown CPU.

  target = targeted.options.cpu.empty() && size() > 0 ? options_of(0).cpu : targeted.options.cpu;
  if (target.empty()) target = architecture == Architecture::X86 ? "x86-64" : targeted.backend.name;
  if (llvm::StringRef(targeted.options.triple).contains("amdhsa")) target += " amdhsa";
  for (const std::string& flag : given) {
    if (flag.starts_with("-mtriple=") || flag.starts_with("-march=") || flag.starts_with("-address-spaces=")) continue;
    flags.push_back(flag);
    if (!flag.starts_with("-mcpu=")) target += " " + flag;
  }
  // egc follows the module's flag, and llc has to be told.
  const bool is_pic =
      architecture == Architecture::X86 && size() > 0 && llvm::StringRef(excerpt(0)).contains("!\"PIC Level\"");
  if (is_pic && request_in(given).relocation_model.empty()) flags.emplace_back("-relocation-model=pic");
}

std::string Source::excerpt(unsigned function) const {
  return targeted.module.excerpt(numbers[function], targeted.backend.has_only_kernels);
}

TargetOptions Source::options_of(unsigned function) const {
  try {
    return options_for(targeted.module.signature(numbers[function]), targeted.options);
  } catch (const Error&) {
    return targeted.options; // A baseline may compile what egc cannot read.
  }
}

} // namespace egc::bench
