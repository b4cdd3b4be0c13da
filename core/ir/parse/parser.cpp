#include "core/ir/parse/parser.h"

#include "core/error.h"
#include "core/ir/parse/limits.h"
#include "core/ir/parse/upgrade.h"
#include "core/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>

namespace egc::ir {

namespace {

/// With its line, unless that is no text for a terminal.
std::string describe(const llvm::SMDiagnostic& fault) {
  constexpr std::size_t longest_line = 1000;
  std::string message;
  llvm::raw_string_ostream out(message);
  fault.print(nullptr, out, false);
  const llvm::StringRef line = fault.getLineContents();
  const bool is_text = llvm::none_of(line, [](unsigned char c) { return c < ' ' && c != '\t'; });
  const llvm::StringRef whole = llvm::StringRef(message).rtrim('\n');
  return (is_text && line.size() <= longest_line ? whole : whole.split('\n').first).str();
}

/// Input is first taken to be current, so that only old or faulty input pays for the upgrades.
class Parser {
public:
  Parser(const std::string& path, const LayoutChooser& choose_layout, AddressSpaces spaces, llvm::LLVMContext& context)
      : path_(path), choose_layout_(choose_layout), spaces_(spaces), context_(context) {}

  ParsedModule parse(llvm::StringRef input) {
    const auto bytes = llvm::arrayRefFromStringRef(input);
    std::string text;
    if (llvm::isBitcode(bytes.begin(), bytes.end())) {
      parse_bitcode(input);
      if (is_renumbered()) {
        llvm::raw_string_ostream(text) << *module_;
        upgrade(text);
      }
    } else {
      if (llvm::hasUTF16ByteOrderMark({input.data(), input.size()})) input = text = as_utf8(input.str());
      if (input.take_front(2).count('\0') == 1 || llvm::hasUTF16ByteOrderMark({input.data(), input.size()}))
        throw Error("{}: this is neither bitcode, UTF-8, nor valid UTF-16 with a byte-order mark", path_);
      input.consume_front("\xef\xbb\xbf");
      check_lane_counts(input, path_, context_);
      const std::optional<llvm::SMDiagnostic> fault = parse_text(input);
      if (fault || is_renumbered()) upgrade(input, fault);
      upgrade_attributes(*module_);
    }
    if (is_for_gpu()) upgrade_for_gpu(*module_);
    return {std::move(module_), is_upgraded_};
  }

private:
  bool is_for_gpu() const { return layout_.find("-A5") != std::string::npos; }
  bool is_renumbered() const { return is_for_gpu() && spaces_ != AddressSpaces::Current; }

  /// LLVM asks this once it has read the triple and the layout. An exception must not pass through its frames.
  std::optional<std::string> settle_layout(llvm::StringRef triple, llvm::StringRef own_layout) try {
    layout_ = choose_layout_(triple);
    if (spaces_ == AddressSpaces::Unstated) spaces_ = address_spaces_in(own_layout);
    if (!is_renumbered()) return layout_;
    if (is_upgraded_) return layout_while_renumbered(layout_, spaces_);
    return std::nullopt;
  } catch (const Error& error) {
    no_layout_ = std::make_exception_ptr(Error("{}: {}", path_, error.what()));
    return std::nullopt;
  }

  void parse_bitcode(llvm::StringRef input) {
    const auto check = [&](llvm::Error fault) {
      const std::string cause = llvm::toString(std::move(fault));
      if (no_layout_) std::rethrow_exception(no_layout_);
      if (!cause.empty()) throw Error("{}: invalid bitcode: {}", path_, cause);
    };
    auto lazy = llvm::getLazyBitcodeModule({input, path_}, context_, false, false,
                                           llvm::ParserCallbacks(std::bind_front(&Parser::settle_layout, this)));
    check(lazy.takeError());
    module_ = std::move(*lazy);
    // With debug information, LLVM would run its verifier, and abort if that failed.
    llvm::StripDebugInfo(*module_);
    if (const char* flag = "Debug Info Version"; module_->getModuleFlag(flag) != nullptr)
      module_->setModuleFlag(llvm::Module::Warning, flag, 0U);
    context_.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
    check(module_->materializeAll());
  }

  std::optional<llvm::SMDiagnostic> parse_text(llvm::StringRef text) {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, path_), {});
    llvm::SMDiagnostic fault;
    module_ = std::make_unique<llvm::Module>(path_, context_);
    // Upgrading debug information would run the verifier a second time, and abort if it failed.
    const bool has_failed = llvm::LLParser(text, sources, fault, module_.get(), nullptr, context_)
                                .Run(false, std::bind_front(&Parser::settle_layout, this));
    if (no_layout_) std::rethrow_exception(no_layout_);
    return has_failed ? std::optional(std::move(fault)) : std::nullopt;
  }

  void upgrade(llvm::StringRef old_text, const std::optional<llvm::SMDiagnostic>& old_fault = {}) {
    is_upgraded_ = true;
    std::string text = upgrade_syntax(old_text, context_);
    if (is_renumbered()) text = renumber_address_spaces(text, spaces_, context_);
    // The first attempt quotes the line as it was written.
    if (const auto fault = parse_text(text))
      throw Error("{}", describe(old_fault && old_fault->getLineNo() == fault->getLineNo() ? *old_fault : *fault));
    if (is_renumbered()) finish_renumbering(*module_, spaces_, layout_);
  }

  const std::string& path_;
  const LayoutChooser& choose_layout_;
  AddressSpaces spaces_;
  llvm::LLVMContext& context_;
  std::string layout_;
  std::exception_ptr no_layout_;
  std::unique_ptr<llvm::Module> module_;
  bool is_upgraded_ = false;
};

} // namespace

ParsedModule parse_module(llvm::StringRef input, const std::string& path, const LayoutChooser& layout,
                          AddressSpaces spaces, llvm::LLVMContext& context) {
  return Parser(path, layout, spaces, context).parse(input);
}

} // namespace egc::ir
