#include "verify/x86/shared_object.h"

#include "core/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <dlfcn.h>

namespace egc::run {

namespace {

struct TemporaryFile {
  explicit TemporaryFile(llvm::StringRef suffix, std::string_view contents = "") {
    std::error_code failure = llvm::sys::fs::createTemporaryFile("egc", suffix, path);
    remover.setFile(path);
    if (!failure) failure = llvm::sys::writeFileWithEncoding(path, contents);
    if (failure) throw Error("cannot write a temporary file: {}", failure.message());
  }

  llvm::SmallString<64> path;
  llvm::FileRemover remover;
};

void run_tool(const std::string& name, std::vector<llvm::StringRef> arguments) {
  constexpr unsigned seconds = 300;
  const auto program = llvm::sys::findProgramByName(name);
  if (!program) throw Error("running x86-64 code needs {}, which is not on the PATH", name);
  arguments.insert(arguments.begin(), name);
  const TemporaryFile log("log");
  std::string cause;
  if (llvm::sys::ExecuteAndWait(*program, arguments, {}, {{""}, {""}, log.path.str()}, seconds, 0, &cause) == 0) return;
  if (const auto messages = llvm::MemoryBuffer::getFile(log.path)) cause += (*messages)->getBuffer();
  throw Error("{} failed: {}", name, cause);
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

void compile(std::string_view ir, llvm::StringRef object, const std::string& cached) {
  if (!cached.empty() && !llvm::sys::fs::copy_file(cached, object)) return;
  const TemporaryFile source("ll", ir);
  run_tool(fmt::format("llc-{}", LLVM_VERSION_MAJOR),
           {"-mtriple=x86_64-linux", "-relocation-model=pic", "-filetype=obj", source.path, "-o", object});
  const auto bytes = llvm::MemoryBuffer::getFile(object);
  if (cached.empty() || !bytes) return;
  llvm::consumeError(llvm::writeToOutput(cached, [&](llvm::raw_ostream& out) {
    out << (*bytes)->getBuffer();
    return llvm::Error::success();
  }));
}

} // namespace

SharedObject::SharedObject(std::string_view assembly, std::string_view ir, const BuildOptions& options) {
  const TemporaryFile source("s", assembly), assembled("o"), compiled("o"), linked("so");
  run_tool("as", {assembler_architecture(options.cpu), source.path, "-o", assembled.path});
  compile(ir, compiled.path, options.caches ? cached_object(ir) : "");
  run_tool("ld", {"-shared", "-Bsymbolic", "-z", "noexecstack", assembled.path, compiled.path, "-o", linked.path});
  void* const handle = dlopen(std::string(linked.path).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!handle) throw Error("cannot load the code: {}", dlerror());
  handle_.reset(handle, dlclose);
}

void* SharedObject::address(const std::string& symbol) const {
  void* const found = dlsym(handle_.get(), symbol.c_str());
  if (!found) throw Error("the code has no symbol '{}'", symbol);
  return found;
}

} // namespace egc::run
