#include "verify/gcn/sections.h"

#include "verify/run/assembly_text.h"
#include "verify/run/simulator.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace egc::gcn::simulator {

using llvm::StringRef, run::take_symbol;

namespace {

/// Code is padded with instructions that do nothing, and padding after an object is no part of it.
bool is_inert(StringRef directive) {
  return run::emits_nothing(directive) || directive == ".p2align" || directive == ".set" ||
         directive.starts_with(".amd") || directive.starts_with(".end_amd");
}

/// A number may have a symbol in front of it, or in its place.
bool add_data(StringRef directive, StringRef operands, Sections::Object& object) {
  const unsigned size = run::bytes_of_datum(directive);
  if (size == 0 || operands.empty() || llvm::isDigit(operands[0]) || operands[0] == '-')
    return run::add_data(directive, operands, object.bytes);
  object.relocations.push_back({object.bytes.size(), size, take_symbol(operands).str()});
  return run::add_data(directive, operands.empty() ? "0" : operands, object.bytes);
}

class Reader {
public:
  explicit Reader(Sections& sections) : sections_(sections) {}

  void read(StringRef line) {
    for (StringRef label; !(label = run::take_label(line)).empty();) define(label);
    if (line.empty()) return;
    const StringRef first = line.take_until(llvm::isSpace);
    StringRef rest = line.drop_front(first.size()).ltrim();
    if (run::changes_reading(first)) throw run::Unsupported("cannot read assembly that has '{}'", line.str());
    if (first == ".section" || first == ".text" || first == ".data" || first == ".bss") {
      section_ = first == ".section" ? rest.ltrim('"') : first;
      object_ = nullptr;
      is_in_function_ = false;
    } else if (first == ".comm" || first == ".amdgpu_lds") {
      Sections::Object& reserved = sections_.objects[take_symbol(rest)];
      reserved.is_local = first == ".amdgpu_lds";
      if (!run::add_data(".zero", rest.ltrim(", ").split(',').first, reserved.bytes)) reserved.unread = line;
    } else if (first == ".type" || first == ".globl") {
      declared_.insert(take_symbol(rest));
    } else if (is_inert(first)) {
      return;
    } else if (object_) {
      if (!add_data(first, rest, *object_)) object_->unread = line;
    } else if (code_ && holds_code()) {
      code_->lines.push_back((first + (rest.empty() ? "" : " ") + rest).str());
    }
  }

private:
  bool holds_code() const { return section_.starts_with(".text"); }

  void define(StringRef label) {
    if (!holds_code()) {
      if (label.trim('"').ends_with("$local")) return; // That is llc's second name for a variable.
      object_ = &sections_.objects[label];
      object_->is_read_only = section_.starts_with(".rodata") || section_.starts_with(".data.rel.ro");
    } else if (!label.ltrim('"').starts_with(".L") && (!is_in_function_ || declared_.contains(label))) {
      code_ = &sections_.functions[label];
      is_in_function_ = true;
    } else if (code_) {
      code_->labels[label] = code_->lines.size();
    }
  }

  Sections& sections_;
  StringRef section_ = ".text";
  llvm::StringSet<> declared_;
  Sections::Code* code_ = nullptr;
  Sections::Object* object_ = nullptr;
  bool is_in_function_ = false; // A label that is not declared is then one of its own.
};

} // namespace

Sections::Sections(std::string_view assembly) {
  Reader reader(*this);
  for (const StringRef raw : llvm::split(assembly, '\n')) {
    const StringRef line = run::without_comment(raw, ';');
    if (line == ".amdgpu_metadata") break;
    reader.read(line);
  }
}

} // namespace egc::gcn::simulator
