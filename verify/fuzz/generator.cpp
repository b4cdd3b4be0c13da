// Programs grow from their outputs down. In each choice, 0 is the simplest option.

#include "verify/fuzz/generator.h"

#include "core/operator.h"
#include "verify/fuzz/writer.h"

#include <map>

namespace egc::fuzz {

namespace {

constexpr Type i32;
constexpr unsigned max_outputs = 12;
/// No value is read or made that would overfill a GPU's registers, kernel arguments or local memory.
constexpr unsigned max_bits = 2048, max_argument_bits = 512, max_operation_bits = 6144;
/// Each work-item's part of the buffers that are both read and written.
constexpr unsigned scratch_bytes = 32;

class Generator {
public:
  Generator(const Vocabulary& vocabulary, Choices& choices) : vocabulary_(vocabulary), choose_(choices) {}

  std::string function(const std::string& name) {
    divergent_ = is_kernel() && choose_.percent(50);
    // Programs of one type share more values, and so need more registers at once.
    const Type usual = any_type();
    const unsigned depth = choose_.pick({2U, 4U, 4U, 6U}), more = choose_.pick({30U, 30U, 60U, 90U});
    auto output = [&] { return value(choose_.percent(40) ? any_type() : usual, depth); };
    for (unsigned outputs = 0; outputs < max_outputs; ++outputs)
      if (!choose_.part([&] { return choose_.percent(more) && store(output()); })) break;
    const Value last = output();
    if (!is_kernel()) return out_.finish(fmt::format("{} @{}", give_back(last), name));
    store(last);
    out_.statement("ret void");
    return out_.finish("amdgpu_kernel void @" + name);
  }

private:
  bool is_kernel() const { return vocabulary_.kind != Vocabulary::Function; }

  const char* extension(const Type& type) {
    return type.is_vector || type.is_float || is_kernel() ? "" : choose_.pick({"", "", "zeroext ", "signext "});
  }

  /// Returns a value, and gives the result type as a heading has it.
  std::string give_back(const Value& result) {
    out_.statement("ret {}", result.typed());
    return extension(result.type) + result.type.text();
  }

  // Types

  unsigned any_width(unsigned lanes) {
    const unsigned width = choose_.percent(15) ? 1 + choose_.below(max_width)
                                               : choose_.pick({32U, 32U, 8U, 8U, 16U, 16U, 64U, 64U, 1U, 1U, 128U});
    return std::min(width, llvm::bit_floor(max_bits / lanes));
  }
  unsigned any_lanes(unsigned width) {
    const unsigned lanes = choose_.percent(10) ? 1 + choose_.below(max_lanes)
                                               : choose_.pick({2U, 2U, 2U, 4U, 4U, 4U, 3U, 8U, 8U, 16U, 1U, 32U});
    return std::min(lanes, max_bits / width);
  }
  unsigned float_width() {
    return vocabulary_.all_conversions ? choose_.pick({16U, 32U, 64U}) : choose_.pick({16U, 16U, 32U});
  }

  Type any_type() {
    Type type = choose_.percent(10) ? i32.floats(float_width()) : i32.integers(any_width(1));
    return choose_.percent(45) ? type.times(any_lanes(type.width)) : type;
  }

  /// Another type of the same size.
  Type reshaped(const Type& type) {
    std::vector<Type> shapes;
    for (unsigned lanes = 1; lanes <= max_lanes; ++lanes)
      if (type.bits() % lanes == 0 && type.bits() / lanes <= max_width)
        shapes.push_back({lanes, type.bits() / lanes, lanes > 1});
    return shapes[choose_.below(shapes.size())];
  }

  // Memory

  std::string pointer_type(unsigned space) const {
    return is_kernel() ? fmt::format("ptr addrspace({})", space) : "ptr";
  }

  Value work_item(char axis) {
    const char* name = vocabulary_.kind == Vocabulary::R600Kernel ? "r600.read.tidig" : "amdgcn.workitem.id";
    return {i32, out_.instruction("call i32 @llvm.{}.{}()", name, axis)};
  }

  std::string element(unsigned space, const std::string& base, unsigned stride, const Value& index) {
    return out_.instruction("getelementptr [{} x i8], {} {}, {}", stride, pointer_type(space), base, index.typed());
  }

  /// The pointer and alignment of an access: in a buffer of its own, or overlapping others in a shared one.
  std::string place(const Type& type, bool is_store) {
    const unsigned bytes = llvm::divideCeil(type.bits(), 8), natural = llvm::bit_ceil(bytes);
    const unsigned space = is_store ? choose_.pick({1U, 1U, 3U}) : choose_.pick({1U, 4U, 3U});
    const unsigned alignment = choose_.percent(30) ? 1U << choose_.below(5) : natural;
    const bool is_shared = choose_.percent(25) && space != 4 && type.bits() % 8 == 0 && bytes <= scratch_bytes;
    const unsigned stride = is_shared ? scratch_bytes : llvm::alignTo(bytes, alignment);
    std::string fresh, &base = is_shared ? scratch_[is_kernel() ? space : 0] : fresh;
    if (base.empty()) base = out_.argument(pointer_type(space));

    std::string pointer = base;
    if (divergent_ && (is_store || is_shared || choose_.percent(70)))
      pointer = element(space, pointer, stride, work_item('x'));
    if (is_shared) {
      const unsigned offset = choose_.below((scratch_bytes - bytes) / alignment + 1);
      pointer = element(space, pointer, alignment, {i32, std::to_string(offset)});
    } else if (choose_.percent(25)) {
      const int offset = space == 3 ? choose_.pick({1, 2, 5}) : choose_.pick({1, -1, 3, 17, 255, 256, 1024, -1025});
      pointer = element(space, pointer, alignment, {i32, std::to_string(offset)});
    } else if (!is_store && choose_.percent(10)) {
      const Type index = i32.integers(choose_.pick({32U, 64U, 16U, 8U}));
      pointer = element(space, pointer, alignment, binary("and", argument(index), splat(index, 7)));
    }
    return fmt::format("{} {}, align {}", pointer_type(space), pointer, alignment);
  }

  const char* volatility() { return choose_.percent(5) ? " volatile" : ""; }

  bool store(const Value& stored) {
    const std::string where = place(stored.type, true);
    out_.statement("store{} {}, {}", volatility(), stored.typed(), where);
    return true;
  }

  Value load(const Type& type) {
    const std::string where = place(type, false);
    return {type, out_.instruction("load{} {}, {}", volatility(), type.text(), where)};
  }

  // Values

  Value argument(const Type& type) {
    if (type.bits() > max_argument_bits) return load(type);
    return {type, out_.argument(llvm::StringRef(type.text() + ' ' + extension(type)).rtrim())};
  }

  static Value splat(const Type& type, std::uint64_t number) {
    const std::string lane = llvm::toString(llvm::APInt(64, number).zextOrTrunc(type.width), 10, false);
    return {type, type.is_vector ? fmt::format("splat (i{} {})", type.width, lane) : lane};
  }

  /// With a `limit`, each lane is below it.
  Value constant(const Type& type, unsigned limit = 0) {
    if (type.is_float) return cast("bitcast", constant(type.integers(type.width)), type);
    const bool differs = choose_.percent(40);
    run::Random random(choose_.below(1000));
    std::vector<std::string> lanes;
    for (unsigned i = 0; i < type.lanes; ++i) {
      const llvm::APInt lane = limit > 0            ? llvm::APInt(type.width, random.below(limit))
                               : random.percent(80) ? random.edge(type.width)
                                                    : random.bits(type.width);
      lanes.push_back(i == 0 || differs ? llvm::toString(lane, 10, type.width > 1) : lanes[0]);
    }
    if (!type.is_vector) return {type, lanes[0]};
    return {type, fmt::format("<i{} {}>", type.width, llvm::join(lanes, fmt::format(", i{} ", type.width)))};
  }

  Value leaf(const Type& type, unsigned kind) {
    if (kind == 0) return argument(type);
    if (kind == 1) return load(type);
    if (kind == 2 || choose_.percent(50)) {
      std::vector<Value> earlier;
      llvm::copy_if(made_, std::back_inserter(earlier), [&](const Value& other) { return other.type == type; });
      if (!earlier.empty()) return earlier[choose_.below(earlier.size())];
    }
    if (divergent_ && type == i32 && choose_.percent(40)) return work_item('x');
    return choose_.percent(50) ? constant(type) : load(type);
  }

  Value value(const Type& type, unsigned depth) {
    constexpr unsigned leaf_kinds = 4;
    return made_.emplace_back(choose_.part([&] {
      const unsigned kind = choose_.below(leaf_kinds + depth * 5);
      if (kind < leaf_kinds || operation_bits_ > max_operation_bits) return leaf(type, kind % leaf_kinds);
      operation_bits_ += type.lanes * std::max(type.width, 32U);
      if (choose_.percent(type.is_float ? 25 : 30)) return moved(type, depth - 1);
      if (type.is_float) return converted_to_float(type, depth - 1);
      return type.width == 1 && choose_.percent(65) ? condition(type, depth - 1) : integer(type, depth - 1);
    }));
  }

  /// A second operand, which in real code is often a constant.
  Value operand(const Type& type, unsigned depth) { return choose_.percent(25) ? constant(type) : value(type, depth); }

  Value binary(std::string_view name, const Value& a, const Value& b) {
    return {a.type, out_.instruction("{} {}, {}", name, a.typed(), b.name)};
  }
  Value cast(std::string_view name, const Value& from, const Type& to) {
    return from.type == to ? from : Value{to, out_.instruction("{} {} to {}", name, from.typed(), to.text())};
  }
  Value compare(std::string_view predicate, const Value& a, const Value& b) {
    return {a.type.integers(1), out_.instruction("icmp {} {}, {}", predicate, a.typed(), b.name)};
  }
  Value select(const Value& condition, const Value& a, const Value& b) {
    return {a.type, out_.instruction("select {}, {}, {}", condition.typed(), a.typed(), b.typed())};
  }
  std::string call(std::string_view result, std::string_view name, std::initializer_list<Value> operands) {
    return out_.instruction("call {} @llvm.{}({})", result, name,
                            llvm::join(llvm::map_range(operands, std::mem_fn(&Value::typed)), ", "));
  }

  /// A value that is always below `limit`, for a shift or an index.
  Value below(const Type& type, unsigned limit, unsigned depth) {
    if (!choose_.percent(50)) return constant(type, limit);
    const Value masked = binary("and", value(type, depth), splat(type, llvm::bit_ceil(limit) - 1));
    if (llvm::isPowerOf2_32(limit)) return masked;
    return {type, call(type.text(), "umin", {masked, splat(type, limit - 1)})};
  }

  /// Operations that do not look at the bits they move.
  Value moved(const Type& type, unsigned depth) {
    const Type index = i32.integers(choose_.pick({32U, 32U, 64U, 8U}));
    const unsigned kind = choose_.below(8);
    if (kind < 2) {
      const Value condition = value(kind == 0 ? type.integers(1) : i32.integers(1), depth), a = operand(type, depth);
      return select(condition, a, operand(type, depth));
    }
    if (kind < 4) return cast("bitcast", value(reshaped(type), depth), type);
    if (kind == 4 && choose_.percent(30)) return {type, out_.instruction("freeze {}", value(type, depth).typed())};
    if (type.is_vector && kind < 7) return shuffle(type, depth);
    const Value whole = value(type.is_vector ? type : type.times(any_lanes(type.width)), depth);
    if (type.is_vector) {
      const Value lane = value(type.lane(), depth), at = below(index, type.lanes, depth);
      return {type, out_.instruction("insertelement {}, {}, {}", whole.typed(), lane.typed(), at.typed())};
    }
    if (kind < 7)
      return {type,
              out_.instruction("extractelement {}, {}", whole.typed(), below(index, whole.type.lanes, depth).typed())};
    return {type, call(type.text(), "experimental.vector.extract.last.active",
                       {whole, value(whole.type.integers(1), depth),
                        choose_.percent(20) ? Value{type, "poison"} : operand(type, depth)})};
  }

  Value shuffle(const Type& type, unsigned depth) {
    const Type from = choose_.percent(50) ? type.times(any_lanes(type.width)) : type;
    const Value a = value(from, depth), b = value(from, depth);
    run::Random random(choose_.below(1000));
    const unsigned jumps = random.pick({0, 30, 100}), step = random.pick({1, 1, 0, 2});
    std::vector<std::string> mask;
    for (unsigned lane = random.below(2 * from.lanes); mask.size() < type.lanes;) {
      mask.push_back(random.percent(4) ? "i32 poison" : fmt::format("i32 {}", lane));
      lane = (random.percent(jumps) ? random.below(2 * from.lanes) : lane + step) % (2 * from.lanes);
    }
    return {type, out_.instruction("shufflevector {}, {}, {} <{}>", a.typed(), b.typed(), type.integers(32).text(),
                                   llvm::join(mask, ", "))};
  }

  /// One field of an intrinsic with overflow; the other is kept for later use.
  Value checked(const Type& type, unsigned field, unsigned depth) {
    const std::string name =
        fmt::format("{}.with.overflow", choose_.pick({"uadd", "sadd", "usub", "ssub", "umul", "smul"}));
    const std::string pair_type = fmt::format("{{ {}, {} }}", type.text(), type.integers(1).text());
    const std::string pair = call(pair_type, name, {value(type, depth), operand(type, depth)});
    auto extract = [&](unsigned index) {
      return Value{index == 0 ? type : type.integers(1),
                   out_.instruction("extractvalue {} {}, {}", pair_type, pair, index)};
    };
    if (choose_.percent(40)) store(made_.emplace_back(extract(1 - field)));
    return extract(field);
  }

  Value condition(const Type& type, unsigned depth) {
    const Type compared = type.integers(any_width(type.lanes));
    if (choose_.percent(25)) return checked(compared, 1, depth);
    const char* predicate = choose_.pick({"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"});
    const Value a = value(compared, depth);
    return compare(predicate, a, operand(compared, depth));
  }

  Value integer(const Type& type, unsigned depth) {
    const unsigned kind = choose_.below(20);
    if (kind < 6) {
      const Type from = type.integers(any_width(type.lanes));
      const char* widening = choose_.pick({"zext", "sext"});
      return cast(from.width > type.width ? "trunc" : widening, value(from, depth), type);
    }
    if (kind == 6) return checked(type, 0, depth);
    if (kind == 7) return converted_to_integer(type, depth);
    const Value a = value(type, depth);
    if (kind < 14) {
      const char* name = choose_.pick({"add", "sub", "and", "or", "xor", "mul", "add", "and", "or"});
      return binary(name, a, operand(type, depth));
    }
    if (kind < 17) {
      const char* name = choose_.pick({"shl", "lshr", "ashr"});
      return binary(name, a, below(type, type.width, depth));
    }
    if (kind == 17 && vocabulary_.division) return quotient(a);
    const std::string_view name = choose_.pick({"umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat",
                                                "ssub.sat", "abs", "ctlz", "cttz", "ctpop", "fshl", "fshr"});
    if (name == "ctpop") return {type, call(type.text(), name, {a})};
    if (name == "abs" || name.starts_with("ct"))
      return {type, call(type.text(), name, {a, splat(i32.integers(1), choose_.percent(20))})};
    if (name.starts_with("fsh")) {
      // The amount is taken modulo the width.
      const bool may_vary = vocabulary_.division || llvm::isPowerOf2_32(type.width);
      return {type, call(type.text(), name, {a, value(type, depth), may_vary ? operand(type, depth) : constant(type)})};
    }
    return {type, call(type.text(), name, {a, operand(type, depth)})};
  }

  /// The divisor is an input, since one that might be poison would be undefined behaviour.
  Value quotient(const Value& dividend) {
    const Type& type = dividend.type;
    if (type.width == 1) return dividend;
    const char* name = choose_.pick({"udiv", "urem", "sdiv", "srem"});
    const Value divisor = choose_.percent(40) ? constant(type) : argument(type), one = splat(type, 1);
    const Value is_safe = compare("ugt", binary("add", divisor, one), one);
    return binary(name, dividend, select(is_safe, divisor, one));
  }

  Value converted_to_integer(const Type& type, unsigned depth) {
    const Type from = type.floats(vocabulary_.all_conversions ? float_width() : 16);
    const char* name = choose_.pick({"fptosi", "fptoui"});
    return cast(name, value(from, depth), type);
  }

  Value converted_to_float(const Type& type, unsigned depth) {
    if (choose_.percent(30)) {
      const Type from = type.floats(float_width());
      return cast(from.width < type.width ? "fpext" : "fptrunc", value(from, depth), type);
    }
    const Type from = type.integers(type.width == 16 || vocabulary_.all_conversions ? any_width(type.lanes) : 32);
    const char* name = choose_.pick({"uitofp", "sitofp"});
    return cast(name, value(from, depth), type);
  }

  const Vocabulary& vocabulary_;
  Choices& choose_;
  Writer out_;
  bool divergent_ = false;
  unsigned operation_bits_ = 0;
  std::vector<Value> made_;
  std::map<unsigned, std::string> scratch_; // By address space.
};

} // namespace

std::string generate_function(const std::string& name, const Vocabulary& vocabulary, Choices& choices) {
  return Generator(vocabulary, choices).function(name);
}

} // namespace egc::fuzz
