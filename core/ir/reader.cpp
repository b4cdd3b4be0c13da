#include "core/ir/reader.h"

#include "core/ir/excerpt.h"
#include "core/ir/translator.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>

#include <map>
#include <mutex>

namespace egc::ir {

struct Module::Parsed {
  std::string path;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  std::vector<const llvm::Function*> definitions;
  std::optional<Globals> globals;
  std::mutex reading; // Translation makes constants in the context.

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
    globals.emplace(*module);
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

  void translate_body(const llvm::Function& source, const OperationResolver& resolve, Function& result) {
    const std::lock_guard lock(reading);
    Translator translator(source.getDataLayout(), *globals, resolve, result);
    try {
      translator.translate_body(source);
    } catch (const Error& error) {
      throw Error("{}: {}", place(source, translator.origin), error.what());
    }
  }

  std::string place(const llvm::Function& function, std::optional<std::uint32_t> origin = {}) const {
    const std::string whole = fmt::format("{}: in function '{}'", path, function.getName().str());
    return origin ? fmt::format("{}, at '{}'", whole, text_of(*std::next(llvm::inst_begin(function), *origin))) : whole;
  }
};

class Module::Reader final : public Definitions {
public:
  Reader(std::shared_ptr<Parsed> parsed, OperationResolver resolve)
      : parsed_(std::move(parsed)), resolve_(std::move(resolve)) {}

  const Function& function(const Symbol& symbol) const override {
    if (!symbol.is_defined) throw Error("the function '{}' is called but not defined", symbol.name);
    const std::lock_guard lock(caching_);
    if (const auto known = functions_.find(symbol.id); known != functions_.end()) return known->second;
    const auto& source = llvm::cast<llvm::Function>((*parsed_->globals)[symbol]);
    // How its arguments are passed does not matter to an interpreter or an inliner.
    Function callee{.name = symbol.name, .unread_promise = find_unread_promise(source)};
    parsed_->translate_body(source, resolve_, callee);
    callee.definitions = {std::shared_ptr<void>(), this}; // Owning it would make a cycle.
    return functions_[symbol.id] = std::move(callee);
  }

  const Data& data(const Symbol& symbol) const override {
    const std::scoped_lock lock(caching_, parsed_->reading);
    const auto known = data_.find(symbol.id);
    return known != data_.end() ? known->second : data_[symbol.id] = parsed_->globals->data(symbol);
  }

private:
  std::shared_ptr<Parsed> parsed_;
  OperationResolver resolve_;
  mutable std::mutex caching_;
  mutable std::map<std::uint32_t, Function> functions_;
  mutable std::map<std::uint32_t, Data> data_;
};

Module::Module(std::shared_ptr<Parsed> parsed) : parsed_(std::move(parsed)) {}
Module::Module(Module&&) noexcept = default;
Module::~Module() = default;

Module Module::read_file(const std::string& path, const LayoutChooser& layout) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) throw Error("cannot read {}: {}", path, file.getError().message());
  return Module(std::make_shared<Parsed>(**file, path == "-" ? "<stdin>" : path, layout));
}

Module Module::read_text(std::string_view text, const std::string& name, const LayoutChooser& layout) {
  return Module(std::make_shared<Parsed>(*llvm::MemoryBuffer::getMemBufferCopy(text, name), name, layout));
}

void Module::set_triple(const std::string& triple) {
  parsed_->module->setTargetTriple(llvm::Triple(triple));
}

void Module::set_position_independent(bool is_independent) {
  parsed_->globals->is_position_independent = is_independent;
}

unsigned Module::size() const {
  return parsed_->definitions.size();
}

std::string Module::name(unsigned function) const {
  return parsed_->definitions[function]->getName().str();
}

Function Module::signature(unsigned function) const {
  try {
    Function result = translate_signature(*parsed_->definitions[function]);
    parsed_->globals->describe_definition(*parsed_->definitions[function], result);
    result.number = function;
    return result;
  } catch (const Error& error) {
    throw Error("{}: {}", place(function), error.what());
  }
}

Function Module::translate(unsigned function, const OperationResolver& resolve) const {
  Function result = signature(function);
  parsed_->translate_body(*parsed_->definitions[function], resolve, result);
  if (!result.symbols.empty()) result.definitions = std::make_shared<Reader>(parsed_, resolve);
  return result;
}

std::string Module::excerpt(unsigned function, bool with_callees) const {
  const std::lock_guard lock(parsed_->reading);
  return print_excerpt(const_cast<llvm::Function&>(*parsed_->definitions[function]), with_callees);
}

bool Module::is_kernel(unsigned function) const {
  return ir::is_kernel(*parsed_->definitions[function]);
}

std::vector<Symbol> Module::variables() const {
  std::vector<Symbol> symbols;
  for (const llvm::GlobalVariable& variable : parsed_->module->globals())
    if (!variable.isDeclarationForLinker() && !variable.hasAppendingLinkage() &&
        variable.getSection() != "llvm.metadata")
      symbols.push_back(parsed_->globals->describe(variable));
  return symbols;
}

Data Module::data(const Symbol& variable) const {
  const std::lock_guard lock(parsed_->reading);
  return parsed_->globals->data(variable);
}

Linking Module::linking() const {
  const std::lock_guard lock(parsed_->reading);
  try {
    return parsed_->globals->linking();
  } catch (const Error& error) {
    throw Error("{}: {}", path(), error.what());
  }
}

const std::string& Module::path() const {
  return parsed_->path;
}

std::vector<std::string> Module::instruction_texts(unsigned function) const {
  const std::lock_guard lock(parsed_->reading);
  // One tracker numbers the unnamed values once, not for each instruction.
  llvm::ModuleSlotTracker slots(parsed_->module.get(), false);
  std::vector<std::string> texts;
  for (const llvm::Instruction& instruction : llvm::instructions(*parsed_->definitions[function])) {
    std::string text;
    llvm::raw_string_ostream out(text);
    instruction.print(out, slots);
    texts.push_back(llvm::StringRef(text).trim().split('\n').first.str());
  }
  return texts;
}

std::string Module::place(unsigned function, std::optional<std::uint32_t> origin) const {
  return parsed_->place(*parsed_->definitions[function], origin);
}

} // namespace egc::ir
