#include "verify/x86/native/shared_object.h"

#include "core/error.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <dlfcn.h>

namespace egc::run {

namespace {

void run_tool(const std::vector<std::string>& command, std::string_view input = "") {
  constexpr unsigned seconds = 300;
  const ProcessResult result = run_process(command, input, seconds);
  if (result.status != 0) throw Error("{} failed: {}", command[0], result.errors);
}

std::string assembler_architecture(const std::string& cpu) {
  static const llvm::StringMap<std::string> extensions = {
      {"x86-64", ""}, {"core2", "+ssse3"}, {"penryn", "+sse4.1"}, {"nehalem", "+sse4.2"}};
  if (!extensions.contains(cpu)) throw Error("code is run for x86-64, core2, penryn or nehalem, not for '{}'", cpu);
  return "-march=generic64" + extensions.at(cpu);
}

/// Where the object for some IR is kept. Empty if nowhere.
std::string cached_object(std::string_view ir) {
  llvm::SmallString<128> path;
  if (!llvm::sys::path::cache_directory(path)) return {};
  llvm::sys::path::append(path, "egc", "llc-" LLVM_VERSION_STRING);
  if (llvm::sys::fs::create_directories(path)) return {};
  llvm::sys::path::append(path, llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(ir)), true));
  return std::string(path);
}

void compile(std::string_view ir, const std::string& object, const std::string& cached) {
  if (!cached.empty() && !llvm::sys::fs::copy_file(cached, object)) return;
  run_tool({fmt::format("llc-{}", LLVM_VERSION_MAJOR), "-mtriple=x86_64-linux", "-relocation-model=pic",
            "-filetype=obj", "-o", object},
           ir);
  if (cached.empty()) return;
  const std::string bytes = read_file(object);
  llvm::consumeError(llvm::writeToOutput(cached, [&](llvm::raw_ostream& out) {
    out << bytes;
    return llvm::Error::success();
  }));
}

} // namespace

SharedObject::SharedObject(std::string_view assembly, std::string_view ir, const BuildOptions& options) {
  const TempDirectory folder;
  const std::string assembled = folder.path("code.o"), compiled = folder.path("ir.o"), linked = folder.path("code.so");
  run_tool({"as", assembler_architecture(options.cpu), folder.write("code.s", assembly), "-o", assembled});
  compile(ir, compiled, options.caches ? cached_object(ir) : "");
  run_tool({"ld", "-shared", "-Bsymbolic", "-z", "noexecstack", assembled, compiled, "-o", linked});
  void* const handle = dlopen(linked.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!handle) throw Error("cannot load the code: {}", dlerror());
  handle_.reset(handle, dlclose);
}

void* SharedObject::address(const std::string& symbol) const {
  void* const found = dlsym(handle_.get(), symbol.c_str());
  if (!found) throw Error("the code has no symbol '{}'", symbol);
  return found;
}

} // namespace egc::run
