#pragma once

#include "verify/run/values.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace egc::fuzz {

struct Type {
  unsigned lanes = 1, width = 32;
  bool is_vector = false, is_float = false;

  unsigned bits() const { return lanes * width; }
  Type lane() const { return {1, width, false, is_float}; }
  Type integers(unsigned of_width) const { return {lanes, of_width, is_vector, false}; }
  Type floats(unsigned of_width) const { return {lanes, of_width, is_vector, true}; }
  Type times(unsigned count) const { return {count, width, true, is_float}; }
  bool operator==(const Type&) const = default;

  std::string text() const {
    return run::type_name(
        {is_float ? ir::Type::Float : ir::Type::Integer, is_vector, std::uint16_t(lanes), std::uint16_t(width)});
  }
};

struct Value {
  Type type;
  std::string name;

  std::string typed() const { return type.text() + ' ' + name; }
};

/// The text of a function, as it grows.
class Writer {
public:
  std::string argument(std::string_view type) {
    const std::string name = fmt::format("%a{}", arguments_.size());
    arguments_.push_back(fmt::format("{} {}", type, name));
    return name;
  }

  template <class... Args>
  void statement(fmt::format_string<Args...> format, Args&&... args) {
    lines_.push_back("  " + fmt::format(format, std::forward<Args>(args)...));
  }

  /// Gives the name of the instruction's value.
  template <class... Args>
  std::string instruction(fmt::format_string<Args...> format, Args&&... args) {
    const std::string name = new_value();
    statement("{} = {}", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }

  /// These two go before all that the other methods write.
  void entry_statement(const std::string& text) { entry_ += "  " + text + '\n'; }
  std::string entry_instruction(const std::string& text) {
    const std::string name = new_value();
    entry_statement(name + " = " + text);
    return name;
  }

  std::string new_label() { return fmt::format("b{}", ++labels_); }
  void start_block(const std::string& label) {
    lines_.push_back((block_ = label) + ':');
    ++blocks_;
  }
  const std::string& block() const { return block_; }
  unsigned block_count() const { return blocks_; }

  Value phi(const Type& type) {
    const Value made{type, instruction("phi {}", type.text())};
    phi_lines_[made.name] = lines_.size() - 1;
    return made;
  }
  void add_incoming(const Value& phi, const Value& value, const std::string& from) {
    std::string& line = lines_[phi_lines_[phi.name]];
    line += fmt::format("{} [{}, %{}]", line.ends_with(']') ? "," : "", value.name, from);
  }

  std::string finish(std::string_view heading, std::string_view attributes = "") const {
    return fmt::format("define {}({}){} {{\n{}{}{}\n}}\n", heading, llvm::join(arguments_, ", "), attributes,
                       blocks_ > 0 ? "b0:\n" : "", entry_, llvm::join(lines_, "\n"));
  }

private:
  std::string new_value() { return fmt::format("%v{}", values_++); }

  std::vector<std::string> arguments_, lines_;
  std::string entry_, block_ = "b0";
  llvm::StringMap<std::size_t> phi_lines_;
  unsigned values_ = 0, labels_ = 0, blocks_ = 0;
};

} // namespace egc::fuzz
