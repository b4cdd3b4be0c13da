#include "verify/x86/shared_object.h"

#include "core/error.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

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

void run_tool(std::string_view tool, std::vector<llvm::StringRef> arguments) {
  constexpr unsigned seconds = 300;
  const std::string name = fmt::format("{}-{}", tool, LLVM_VERSION_MAJOR);
  const auto program = llvm::sys::findProgramByName(name);
  if (!program) throw Error("running x86-64 code needs {}, which is not on the PATH", name);
  arguments.insert(arguments.begin(), name);
  const TemporaryFile log("log");
  std::string cause;
  if (llvm::sys::ExecuteAndWait(*program, arguments, {}, {{""}, {""}, log.path.str()}, seconds, 0, &cause) == 0) return;
  if (const auto messages = llvm::MemoryBuffer::getFile(log.path)) cause += (*messages)->getBuffer();
  throw Error("{} failed: {}", name, cause);
}

} // namespace

SharedObject::SharedObject(std::string_view assembly, std::string_view ir) {
  const TemporaryFile assembly_file("s", assembly), ir_file("ll", ir), assembled("o"), compiled("o"), linked("so");
  run_tool("llvm-mc", {"-triple=x86_64-linux", "-filetype=obj", assembly_file.path, "-o", assembled.path});
  run_tool("llc",
           {"-mtriple=x86_64-linux", "-relocation-model=pic", "-filetype=obj", ir_file.path, "-o", compiled.path});
  run_tool("ld.lld", {"-shared", "-Bsymbolic", assembled.path, compiled.path, "-o", linked.path});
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
