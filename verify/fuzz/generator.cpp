// Functions, types, and the choice among the kinds of expression.

#include "core/operator.h"
#include "verify/fuzz/program.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc::fuzz {

namespace {

constexpr unsigned max_outputs = 12, max_helpers = 3, max_argument_bits = 512, max_work = 6144;

} // namespace

std::string Generator::main_function() {
  divergent_ = is_kernel() && choose_.percent(has(Feature::Flow) || has(Feature::Barriers) ? 80 : 50);
  usual_ = choose_.part([&] { return any_type(); });
  depth_ = has(Feature::Flow) || has(Feature::Idioms) ? choose_.pick({1U, 2U, 2U, 3U}) : choose_.pick({2U, 4U, 4U, 6U});
  const bool flushes = choose_.percent(20) && has(Feature::Floats) && is_kernel();
  may_be_open_ = !has(Feature::Flow);
  declare_variables();
  if (has(Feature::Flow)) {
    Label end = new_label();
    if (choose_.percent(30)) exits_.push_back(&end);
    statements(choose_.pick({1U, 2U, 3U, 3U, 4U}));
    jump(end);
    place(end);
  }
  std::vector<Value> variables;
  for (const Variable& variable : scope_.variables) variables.push_back(variable.value);
  store_many(std::span(variables).first(ballast_));
  for (const Value& variable : std::span(variables).subspan(ballast_)) store(variable);

  may_be_open_ = true;
  // Other uses of a value keep many rules from firing.
  if (!has(Feature::Idioms) || choose_.percent(50))
    choose_.list(max_outputs, has(Feature::Flow) ? 10 : choose_.pick({10U, 10U, 50U, 85U}), [&] {
      if (!special_access()) store_output();
    });
  Value last = output();
  // llc misreads some long vectors of odd lanes, and so would its caller this result. A third double would come back
  // on the x87 stack, which quiets a signalling NaN.
  const bool is_misread = last.type.width % 8 != 0 && last.type.lanes > 8 && !llvm::isPowerOf2_32(last.type.lanes);
  if (has(Feature::Idioms) && (is_misread || (last.type.is_float && last.type.width == 64 && last.type.lanes == 3))) {
    store(last);
    last = splat(i32, 0);
  }
  if (!is_kernel()) {
    out_.statement("ret {}", last.typed());
    return out_.finish(fmt::format("{}{} @{}", extension(last.type), last.type.text(), module_.name));
  }
  store(last);
  out_.statement("ret void");
  return out_.finish("amdgpu_kernel void @" + module_.name,
                     flushes ? R"( "denormal-fp-math-f32"="preserve-sign,preserve-sign")" : "");
}

/// It returns its one variable, from several places.
Generator::Module::Helper Generator::helper_function(const Type& result) {
  const std::string name = new_symbol();
  parameters_.emplace();
  usual_ = result;
  may_be_open_ = is_converged_ = false;
  scope_.variables.push_back({value(result, depth_)});
  Label early = new_label();
  exits_.push_back(&early);
  if (has(Feature::Flow)) statements(choose_.below(3));
  out_.statement("ret {}", scope_.variables[0].value.typed());
  if (!early.edges.empty()) {
    place(early);
    out_.statement("ret {}", scope_.variables[0].value.typed());
  }
  module_.text += out_.finish(fmt::format("internal {} {}", result.text(), name));
  return {name, result, *parameters_};
}

Value Generator::call_helper(const Type& type, unsigned depth) {
  auto known = llvm::find_if(module_.helpers, [&](const Module::Helper& helper) { return helper.result == type; });
  if (known == module_.helpers.end()) {
    if (module_.symbols >= max_helpers) return leaf(type, 2);
    Module::Helper made = Generator(module_, choose_).helper_function(type);
    known = module_.helpers.insert(module_.helpers.end(), std::move(made));
  }
  const Module::Helper helper = *known;
  // It may branch on them.
  const llvm::SaveAndRestore closed(may_be_open_, may_be_open_ && !has(Feature::Flow));
  std::vector<std::string> arguments;
  for (const Type& parameter : helper.parameters) arguments.push_back(operand(parameter, std::min(depth, 1U)).typed());
  return {type, out_.instruction("call {} {}({})", type.text(), helper.name, llvm::join(arguments, ", "))};
}

const char* Generator::extension(const Type& type) {
  return type.is_vector || type.is_float || is_kernel() || parameters_ ? ""
                                                                       : choose_.pick({"", "", "zeroext ", "signext "});
}

unsigned Generator::any_width(unsigned lanes) {
  const unsigned width = choose_.percent(has(Feature::Flow) ? 5 : 15)
                             ? 1 + choose_.below(max_width)
                             : choose_.pick({32U, 32U, 32U, 8U, 8U, 16U, 16U, 64U, 64U, 1U, 1U, 128U});
  return std::min(width, llvm::bit_floor(max_bits / lanes));
}

unsigned Generator::any_lanes(unsigned width) {
  const unsigned lanes = has(Feature::Flow) && !choose_.percent(15) ? choose_.pick({2U, 2U, 4U, 3U})
                         : choose_.percent(10) ? 1 + choose_.below(max_lanes)
                                               : choose_.pick({2U, 2U, 2U, 4U, 4U, 4U, 3U, 8U, 8U, 16U, 1U, 32U});
  return std::min(lanes, max_bits / width);
}

unsigned Generator::float_width() {
  if (is_evergreen()) return choose_.pick({32U, 32U, 32U, 16U});
  return has(Feature::Conversions) ? choose_.pick({32U, 32U, 16U, 64U}) : choose_.pick({16U, 16U, 32U});
}

Type Generator::any_type() {
  if (has(Feature::Idioms) && choose_.percent(70)) {
    const Type lane = has(Feature::Floats) && choose_.percent(50) ? i32.floats(float_width())
                                                                  : i32.integers(choose_.pick({32U, 16U, 8U, 64U}));
    return choose_.percent(60) ? register_of(lane) : lane;
  }
  const Type type =
      choose_.percent(has(Feature::Floats) ? 50 : 10) ? i32.floats(float_width()) : i32.integers(any_width(1));
  return choose_.percent(has(Feature::Flow) ? 25 : 45) ? type.times(any_lanes(type.width)) : type;
}

Value Generator::output() {
  return value(choose_.percent(40) ? any_type() : usual_, depth_);
}

void Generator::store_output() {
  const llvm::SaveAndRestore open(may_be_open_, true);
  store(output());
}

Value Generator::argument(const Type& type) {
  if (parameters_)
    parameters_->push_back(type);
  else if (type.bits() > max_argument_bits)
    return load(type);
  return {type, out_.argument(llvm::StringRef(type.text() + ' ' + extension(type)).rtrim())};
}

Value Generator::leaf(const Type& type, unsigned kind) {
  if (kind == 0 && scope_.variables.empty()) return argument(type);
  if (kind == 1) return load(type);
  if (kind != 3 || choose_.percent(50)) {
    std::vector<Value> earlier;
    for (const Variable& variable : scope_.variables)
      if (variable.value.type == type) earlier.push_back(variable.value);
    if (kind != 0 || earlier.empty())
      llvm::copy_if(scope_.made, std::back_inserter(earlier), [&](const Value& other) { return other.type == type; });
    if (!earlier.empty()) return earlier[choose_.below(earlier.size())];
  }
  if (!type.is_vector && !type.is_float && (divergent_ || !counters_.empty()) && choose_.percent(40)) {
    const Value id = counters_.empty() || (divergent_ && choose_.percent(50)) ? work_item() : counters_.back();
    return cast(id.type.width > type.width ? "trunc" : "zext", id, type);
  }
  return kind == 0 ? argument(type) : choose_.percent(50) ? constant(type) : load(type);
}

Value Generator::value(const Type& type, unsigned depth) {
  constexpr unsigned leaf_kinds = 4;
  const Value made = choose_.part([&] {
    const unsigned kind = choose_.below(leaf_kinds + depth * (has(Feature::Idioms) ? 10 : 5));
    if (kind < leaf_kinds || module_.work > max_work) return leaf(type, kind % leaf_kinds);
    module_.work += type.lanes * std::max(type.width, 32U);
    if (has(Feature::Calls) && choose_.percent(10)) return call_helper(type, depth - 1);
    if (has(Feature::Idioms) && choose_.percent(45))
      if (const auto shaped = idiom(type, depth - 1)) return *shaped;
    if (choose_.percent(type.is_float || has(Feature::Flow) ? 20 : 30)) return moved(type, depth - 1);
    if (type.is_float)
      return has(Feature::Floats) && !choose_.percent(20) ? real(type, depth - 1) : converted_to_float(type, depth - 1);
    return type.width == 1 && choose_.percent(65) ? condition(type, depth - 1) : integer(type, depth - 1);
  });
  if (!may_be_open_ || !has(Feature::Flow)) scope_.made.push_back(made);
  return made;
}

/// A second operand, which in real code is often a constant.
Value Generator::operand(const Type& type, unsigned depth) {
  return choose_.percent(25) ? constant(type) : value(type, depth);
}

std::string generate_function(const std::string& name, const Vocabulary& vocabulary, Choices& choices) {
  // Programs with few features each find more than those with all.
  const Features idioms = vocabulary.features & features({Feature::Idioms});
  Generator::Module module{name, {vocabulary.kind, idioms}};
  for (unsigned index = 0; index < unsigned(Feature::Idioms); ++index) {
    const auto feature = Feature(index);
    const unsigned chance = feature == Feature::Flow          ? (idioms ? 25 : 75)
                            : feature == Feature::Pressure    ? 15
                            : feature == Feature::Conversions ? 80
                                                              : 35;
    if (choices.percent(chance)) module.vocabulary.features |= vocabulary.features & features({feature});
  }
  const std::string text = Generator(module, choices).main_function();
  return text + module.text;
}

} // namespace egc::fuzz
