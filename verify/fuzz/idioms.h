#pragma once

#include "verify/fuzz/program.h"

namespace egc::fuzz {

/// Makes one expression from a pattern in prefix notation. Besides the IR's own names, a pattern has these words:
///
///     a b c, p           values, and a condition        k l, d         constants, and one that may divide
///     n, m               an amount to shift by, and a constant one
///     W, least, most     the width and range of the result; `umost` is the greatest unsigned value
///     trunc, ext, from   from a wider type, back to it, and from a narrower one
///     even, odd, swap, splat, blend                     shuffles
///     bit, mask          a condition extended           sum, among     reductions of values and of conditions
///     any, shift, both   some arithmetic, shift, or logic on conditions
///
/// `ext`, `from`, `lt`, `shr`, `min`, `max`, `div` and `rem` are signed or unsigned together.
class Generator::Idiom {
public:
  Idiom(Generator& generator, const Type& type, unsigned depth);
  Value make(llvm::ArrayRef<llvm::StringRef> idioms, bool is_condition);

private:
  llvm::StringRef next();
  bool slips();
  std::string with_sign(llvm::StringRef stem);
  Value term(const Type& type);
  Value test(const Type& type);
  Value variable(char name, const Type& type);
  std::optional<Value> number(llvm::StringRef word, const Type& type);
  std::optional<Value> conversion(llvm::StringRef word, const Type& type);
  std::optional<Value> rearrangement(llvm::StringRef word, const Type& type);
  Value converted(const Value& from, const Type& to, bool is_signed);
  Value extreme(const std::string& name, const Value& a, const Value& b);
  Value operation(llvm::StringRef word, const Value& a, const Value& b);

  Generator& generator_;
  Choices& choose_;
  Type base_;
  unsigned depth_;
  bool is_signed_;
  unsigned factor_; // Between the widths of a conversion.
  llvm::StringRef rest_;
  std::map<std::pair<char, std::string>, Value> variables_; // By name and type.
};

} // namespace egc::fuzz
