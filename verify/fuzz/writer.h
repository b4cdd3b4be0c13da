#pragma once

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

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
    const std::string name = !is_float     ? fmt::format("i{}", width)
                             : width == 16 ? "half"
                             : width == 32 ? "float"
                                           : "double";
    return is_vector ? fmt::format("<{} x {}>", lanes, name) : name;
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
    body_ += "  " + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  /// Gives the name of the instruction's value.
  template <class... Args>
  std::string instruction(fmt::format_string<Args...> format, Args&&... args) {
    const std::string name = fmt::format("%v{}", values_++);
    statement("{} = {}", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }

  std::string finish(std::string_view heading) const {
    return fmt::format("define {}({}) {{\n{}}}\n", heading, llvm::join(arguments_, ", "), body_);
  }

private:
  std::vector<std::string> arguments_;
  std::string body_;
  unsigned values_ = 0;
};

} // namespace egc::fuzz
