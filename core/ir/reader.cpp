#include "core/ir/reader.h"

#include "core/ir/translator.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>

namespace egc::ir {

struct Module::Parsed {
  std::string path;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  std::vector<const llvm::Function*> definitions;

  Parsed(const llvm::MemoryBuffer& file, std::string name, const LayoutChooser& choose_layout) : path(std::move(name)) {
    // An exception must not pass through LLVM's frames.
    std::exception_ptr no_layout;
    auto layout = [&](llvm::StringRef triple, llvm::StringRef) -> std::optional<std::string> {
      try {
        return choose_layout(triple);
      } catch (const Error& error) {
        no_layout = std::make_exception_ptr(Error("{}: {}", path, error.what()));
        return std::nullopt;
      }
    };
    const auto bytes = llvm::arrayRefFromStringRef(file.getBuffer());
    if (llvm::isBitcode(bytes.begin(), bytes.end()))
      parse_bitcode(file, layout);
    else
      parse_text(file.getBuffer(), layout);
    if (no_layout) std::rethrow_exception(no_layout);
    verify();
    refuse_other_definitions();
    for (const llvm::Function& function : *module)
      if (!function.isDeclarationForLinker()) definitions.push_back(&function);
  }

  void parse_bitcode(llvm::MemoryBufferRef file, const llvm::DataLayoutCallbackFuncTy& layout) {
    auto result = llvm::parseBitcodeFile(file, context, llvm::ParserCallbacks(layout));
    if (!result) throw Error("{}: invalid bitcode: {}", path, llvm::toString(result.takeError()));
    module = std::move(*result);
  }

  /// The text must be followed by a zero byte.
  void parse_text(llvm::StringRef text, llvm::DataLayoutCallbackTy layout) {
    if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
      throw Error("{}: the file is UTF-16; save it as UTF-8", path);
    text.consume_front("\xef\xbb\xbf");
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, path), {});
    llvm::SMDiagnostic diagnostic;
    module = std::make_unique<llvm::Module>(path, context);
    // Upgrading debug information would run the verifier a second time, and abort if it failed.
    if (!llvm::LLParser(text, sources, diagnostic, module.get(), nullptr, context).Run(false, layout)) return;
    std::string message;
    llvm::raw_string_ostream out(message);
    diagnostic.print(nullptr, out, false);
    throw Error("{}", llvm::StringRef(message).rtrim('\n').str());
  }

  void verify() const {
    bool broken_debug_info = false; // Harmless, since none is written.
    if (!llvm::verifyModule(*module, nullptr, &broken_debug_info)) return;
    std::string message;
    llvm::raw_string_ostream out(message);
    const auto culprit = llvm::find_if(*module, [&](const llvm::Function& function) {
      return !function.isDeclaration() && llvm::verifyFunction(function, &out);
    });
    if (culprit == module->end()) llvm::verifyModule(*module, &out, &broken_debug_info);
    throw Error("{}: invalid IR: {}", culprit == module->end() ? path : place(*culprit),
                llvm::StringRef(message).rtrim().str());
  }

  /// What has local linkage can be left out, since a function that uses it is refused.
  void refuse_other_definitions() const {
    if (!module->getModuleInlineAsm().empty()) throw Error("{}: module-level assembly is not supported", path);
    for (const llvm::GlobalValue& global : module->global_values())
      if (!llvm::isa<llvm::Function>(global) && !global.isDeclarationForLinker() && !global.hasLocalLinkage())
        throw Error("{}: the global '{}' is not supported: egc defines only functions", path, global.getName().str());
  }

  std::string place(const llvm::Function& function) const {
    return fmt::format("{}: in function '{}'", path, function.getName().str());
  }
};

Module::Module(std::unique_ptr<Parsed> parsed) : parsed_(std::move(parsed)) {}
Module::Module(Module&&) noexcept = default;
Module::~Module() = default;

Module Module::read_file(const std::string& path, const LayoutChooser& layout) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) throw Error("cannot read {}: {}", path, file.getError().message());
  return Module(std::make_unique<Parsed>(**file, path == "-" ? "<stdin>" : path, layout));
}

Module Module::read_text(std::string_view text, const std::string& name, const LayoutChooser& layout) {
  return Module(std::make_unique<Parsed>(*llvm::MemoryBuffer::getMemBufferCopy(text, name), name, layout));
}

unsigned Module::size() const {
  return parsed_->definitions.size();
}

std::string Module::name(unsigned function) const {
  return parsed_->definitions[function]->getName().str();
}

Function Module::signature(unsigned function) const {
  try {
    return translate_signature(*parsed_->definitions[function]);
  } catch (const Error& error) {
    throw Error("{}: {}", place(function), error.what());
  }
}

Function Module::translate(unsigned function, const OperationResolver& resolve) const {
  const llvm::Function& source = *parsed_->definitions[function];
  Function result = signature(function);
  Translator translator(source.getDataLayout(), resolve, result);
  try {
    translator.translate_body(source);
  } catch (const Error& error) {
    throw Error("{}: {}", place(function, translator.origin), error.what());
  }
  return result;
}

std::string Module::place(unsigned function, std::optional<std::uint32_t> origin) const {
  const llvm::Function& source = *parsed_->definitions[function];
  if (!origin) return parsed_->place(source);
  return fmt::format("{}, at '{}'", parsed_->place(source), text_of(*std::next(source.front().begin(), *origin)));
}

} // namespace egc::ir
