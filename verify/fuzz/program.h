#pragma once

#include "verify/fuzz/generator.h"
#include "verify/fuzz/writer.h"

#include <deque>
#include <map>
#include <span>

namespace egc::fuzz {

constexpr Type i32, i1{1, 1};
/// No value is read or made that would overfill a GPU's registers, kernel arguments or local memory.
constexpr unsigned max_bits = 2048;
constexpr int poison_lane = -1;

/// One function while it is generated. Expressions grow from their results down. In each choice, 0 is the simplest
/// option.
class Generator {
public:
  /// What the functions of one program share.
  struct Module {
    struct Helper {
      std::string name;
      Type result;
      std::vector<Type> parameters;
    };
    std::string name;
    Vocabulary vocabulary;
    std::string text; // All but the first function.
    std::vector<Helper> helpers;
    unsigned symbols = 0;
    unsigned work = 0; // Roughly the bits that operations have been made for.
  };

  Generator(Module& module, Choices& choices) : module_(module), choose_(choices) {}

  std::string main_function();

private:
  /// It has a value at each point, and phis where those differ.
  struct Variable {
    Value value;
    bool is_fixed = false; // An enclosing loop has no phi for it.
  };
  /// What the code at one point can use.
  struct Scope {
    std::vector<Variable> variables;
    std::vector<Value> made;
  };
  /// A block that is yet to be placed, or a loop's header.
  struct Label {
    std::string name;
    std::vector<std::pair<std::string, Scope>> edges; // With the blocks that they leave.
    std::optional<Value> may_repeat;                  // For a header: that the loop has turns left.
  };
  struct Array {
    std::string pointer;
    Type element;
    unsigned size;
  };

  bool is_evergreen() const { return module_.vocabulary.kind == Vocabulary::R600Kernel; }
  bool is_kernel() const { return module_.vocabulary.kind != Vocabulary::Function; }
  bool has(Feature feature) const { return (module_.vocabulary.features & features({feature})) != 0; }
  std::string new_symbol() { return fmt::format("@{}.{}", module_.name, module_.symbols++); }

  class Idiom;

  // generator.cpp
  const char* extension(const Type& type);
  unsigned any_width(unsigned lanes);
  unsigned any_lanes(unsigned width);
  unsigned float_width();
  Type any_type();
  Value output();
  void store_output();
  Value argument(const Type& type);
  Value leaf(const Type& type, unsigned kind);
  Value value(const Type& type, unsigned depth);
  Value operand(const Type& type, unsigned depth);
  Value call_helper(const Type& type, unsigned depth);
  Module::Helper helper_function(const Type& result);

  // flow.cpp
  void declare_variables();
  void statements(unsigned depth);
  void statement(unsigned depth);
  void assign();
  void assign_all();
  Value test();
  Label new_label() { return {out_.new_label()}; }
  std::string edge_to(Label& label);
  void jump(Label& label);
  void branch(const Value& condition, Label& taken, Label& other);
  void place(Label& label);
  void conditional(unsigned depth);
  void multiway(unsigned depth);
  void loop(unsigned depth);
  void leave();
  Value turn_limit(bool is_uniform);

  // integers.cpp
  static Value splat(const Type& type, const llvm::APInt& number);
  static Value splat(const Type& type, std::uint64_t number) { return splat(type, llvm::APInt(64, number)); }
  Value constant(const Type& type, unsigned limit = 0, bool divides = false);
  Value below(const Type& type, unsigned limit, unsigned depth);
  Value checked(const Type& type, unsigned field, unsigned depth);
  Value condition(const Type& type, unsigned depth);
  Value integer(const Type& type, unsigned depth);
  Value rare_intrinsic(const Value& a, unsigned depth);
  Value quotient(const Value& dividend, unsigned depth);

  // instructions.cpp
  Value binary(std::string_view name, const Value& a, const Value& b);
  Value cast(std::string_view name, const Value& from, const Type& to);
  Value compare(std::string_view predicate, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& a, const Value& b);
  std::string call(std::string_view result, std::string_view name, std::initializer_list<Value> operands);
  Value intrinsic(const Type& type, std::string_view name, std::initializer_list<Value> operands);

  // moves.cpp
  Value moved(const Type& type, unsigned depth);
  Value shuffle(const Type& type, unsigned depth);

  // idioms.cpp
  std::optional<Value> idiom(const Type& type, unsigned depth);

  // vectors.cpp
  Type register_of(const Type& lane);
  Value shuffled(const Value& a, const Value& b, std::span<const int> mask);
  Value regular_shuffle(const Type& type, unsigned depth);
  Value built(const Type& type, unsigned depth);
  Value reduced(const Value& vector);
  Value any_or_all(const Value& mask);

  // floats.cpp
  Value float_constant(const Type& type);
  Value float_condition(const Type& type, unsigned depth);
  Value real(const Type& type, unsigned depth);
  Value converted_to_integer(const Type& type, unsigned depth);
  Value converted_to_float(const Type& type, unsigned depth);

  // memory.cpp
  std::string pointer_type(unsigned space) const;
  std::string buffer(unsigned space);
  Value work_item();
  std::string element(unsigned space, const std::string& base, unsigned stride, const Value& index);
  std::string own_part(unsigned space, const std::string& base, unsigned stride);
  std::string access(const Type& type, bool is_store);
  void store(const Value& stored);
  Value load(const Type& type);
  std::vector<Value> load_many(const Type& type, unsigned count);
  void store_many(std::span<const Value> values);
  std::string array_element(const Array& array, unsigned space);
  Array& stack_array(const Type& type);
  Value look_up(const Type& type);
  void copy_block();
  void update();
  void atomic();
  void exchange();
  bool special_access();

  Module& module_;
  Choices& choose_;
  Writer out_;
  Scope scope_;
  Type usual_; // Programs of one type share more values, and so need more registers at once.
  unsigned depth_ = 2;
  std::optional<std::vector<Type>> parameters_; // Of a helper, which reaches no memory.
  bool divergent_ = false;
  bool may_be_open_ = true;     // The value in hand may be poison, since no branch or address depends on it.
  bool is_converged_ = true;    // All work-items get here together.
  std::vector<Label*> exits_;   // Where a statement may jump, the innermost last.
  std::vector<Value> counters_; // Of the enclosing loops.
  std::size_t ballast_ = 0;     // How many of the variables, from the first, are only there to need registers.
  std::map<unsigned, std::string> scratch_; // By address space.
  std::deque<Array> arrays_;
  std::string work_item_;
};

} // namespace egc::fuzz
