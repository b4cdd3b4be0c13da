#include "core/ir/reader.h"

#include "core/fatal.h"
#include "core/ir/excerpt.h"
#include "core/ir/parse/limits.h"
#include "core/ir/parse/parser.h"
#include "core/ir/translator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>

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
  bool is_upgraded = false;

  Parsed(const llvm::MemoryBuffer& file, std::string name, const LayoutChooser& layout, AddressSpaces spaces)
      : path(std::move(name)) {
    ParsedModule parsed = parse_module(file.getBuffer(), path, layout, spaces, context);
    module = std::move(parsed.module);
    is_upgraded = parsed.is_upgraded;
    verify();
    for (const auto [position, global] : llvm::enumerate(module->global_values())) admit(global, position);
    globals.emplace(*module);
    for (const llvm::Function& function : *module)
      if (!function.isDeclarationForLinker()) definitions.push_back(&function);
  }

  /// A local symbol may have any name, so it gets one that assembly can hold.
  void admit(llvm::GlobalValue& global, std::size_t position) const try {
    if (!global.hasName() || (global.hasLocalLinkage() && !can_be_symbol(global.getName())))
      global.setName(fmt::format("__unnamed_{}", position));
    check_extent(global.getValueType(), module->getDataLayout());
  } catch (const Error& error) {
    throw Error("{}: in the global '{}': {}", path, printable_name(global), error.what());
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
    const llvm::StringRef cause = llvm::StringRef(message).rtrim();
    const bool seems_old = cause.contains("alloca on amdgpu") ||
                           (cause.contains("incorrect return type") && cause.contains("@llvm.amdgcn."));
    throw Error("{}: invalid IR: {}{}", culprit == module->end() ? path : place(*culprit), cause.str(),
                seems_old ? fmt::format("\n{}", old_numbering_advice) : "");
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
    const std::string whole = fmt::format("{}: in function '{}'", path, printable_name(function));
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

Module Module::read_file(const std::string& path, const LayoutChooser& layout, AddressSpaces spaces) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file) throw Error("cannot read {}: {}", path, file.getError().message());
  const std::string name = path == "-" ? "<stdin>" : path;
  std::optional<BlameInput> blame;
  if (const auto bytes = llvm::arrayRefFromStringRef((*file)->getBuffer()); llvm::isBitcode(bytes.begin(), bytes.end()))
    blame.emplace(name + ": invalid bitcode");
  return Module(std::make_shared<Parsed>(**file, name, layout, spaces));
}

Module Module::read_text(std::string_view text, const std::string& name, const LayoutChooser& layout,
                         AddressSpaces spaces) {
  return Module(std::make_shared<Parsed>(*llvm::MemoryBuffer::getMemBufferCopy(text, name), name, layout, spaces));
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
    const std::lock_guard lock(parsed_->reading);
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

std::optional<std::string> Module::upgraded_text() const {
  if (!parsed_->is_upgraded) return std::nullopt;
  const std::lock_guard lock(parsed_->reading);
  std::string text;
  llvm::raw_string_ostream(text) << *parsed_->module;
  return text;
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
  const std::lock_guard lock(parsed_->reading);
  return parsed_->place(*parsed_->definitions[function], origin);
}

} // namespace egc::ir
