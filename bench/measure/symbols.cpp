#include "bench/measure/symbols.h"

#include <llvm/Object/ELF.h>

namespace egc::bench {

namespace {

/// LLVM's own assembler wrote the object, so it is well formed.
template <class Format>
llvm::StringMap<std::uint64_t> sizes_in(llvm::StringRef object) {
  using llvm::cantFail;
  const auto file = cantFail(llvm::object::ELFFile<Format>::create(object));
  llvm::StringMap<std::uint64_t> sizes;
  for (const auto& section : cantFail(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB) continue;
    const llvm::StringRef names = cantFail(file.getStringTableForSymtab(section));
    for (const auto& symbol : cantFail(file.symbols(&section))) sizes[cantFail(symbol.getName(names))] = symbol.st_size;
  }
  return sizes;
}

} // namespace

llvm::StringMap<std::uint64_t> symbol_sizes(llvm::StringRef object) {
  const bool is_wide = llvm::object::getElfArchType(object).first == llvm::ELF::ELFCLASS64;
  return is_wide ? sizes_in<llvm::object::ELF64LE>(object) : sizes_in<llvm::object::ELF32LE>(object);
}

} // namespace egc::bench
