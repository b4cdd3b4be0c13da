#include "verify/rule_files/witness/writer.h"

#include "core/error.h"
#include "rules/statics.h"
#include "verify/rule_files/witness/spelling.h"

#include <fmt/args.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <numeric>

namespace egc::witness {

namespace {

struct Type {
  unsigned lanes = 1, width = 0;
  char kind = 'i'; // As in a Spelling.
  unsigned space = 0;

  unsigned bits() const { return lanes * width; }
  bool operator==(const Type&) const = default;

  std::string text() const {
    if (kind == 'p') return space == 0 ? "ptr" : fmt::format("ptr addrspace({})", space);
    const char* floating = width == 16 ? "half" : width == 32 ? "float" : "double";
    const std::string lane = kind == 'f' ? floating : fmt::format("i{}", width);
    return lanes == 1 ? lane : fmt::format("<{} x {}>", lanes, lane);
  }
};

struct Value {
  Type type;
  std::string name;

  std::string typed() const { return type.text() + ' ' + name; }
};

std::string constant_text(const llvm::APInt& value, Type type) {
  std::vector<std::string> lanes;
  for (unsigned i = 0; i < type.lanes; ++i) {
    std::string lane = llvm::toString(value.extractBits(type.width, i * type.width), 10, type.width > 1);
    const std::string lane_type = Type{1, type.width, type.kind}.text();
    if (type.kind == 'f') lane = fmt::format("bitcast (i{} {} to {})", type.width, lane, lane_type);
    if (type.lanes == 1) return lane;
    lanes.push_back(fmt::format("{} {}", lane_type, lane));
  }
  return llvm::all_equal(lanes) ? "splat (" + lanes[0] + ')' : '<' + llvm::join(lanes, ", ") + '>';
}

class Writer {
public:
  Writer(const Library& library, Heading heading, run::Random& random)
      : library_(library), heading_(heading), random_(random) {}

  std::string function(const Term& term) {
    const Value result = is_branch(library_, term.op.code) ? branch(term) : write(term, usual_type(term));
    const bool returns = result.type.bits() != 0 && !heading_.is_kernel();
    if (result.type.bits() != 0 && heading_.is_kernel())
      body_ += fmt::format("  store {}, {}\n", result.typed(), own_element(result.type).typed());
    return fmt::format("define {}{} @witness({}){} {{\n{}  ret {}\n}}\n", heading_.is_kernel() ? "amdgpu_kernel " : "",
                       returns ? result.type.text() : "void", llvm::join(parameters_, ", "),
                       heading_.flushes_denormals ? R"( "denormal-fp-math"="preserve-sign")" : "", body_,
                       returns ? result.typed() : "void");
  }

private:
  std::string new_name() { return fmt::format("%v{}", ++names_); }

  Value argument(Type type) {
    Value value{type, new_name()};
    parameters_.push_back(value.typed());
    return value;
  }

  Value emit(Type type, llvm::StringRef lines) {
    const std::size_t last = lines.rfind('\n') + 1;
    Value value{type, new_name()};
    body_ += fmt::format("{}  {} = {}\n", last == 0 ? "" : "  " + lines.take_front(last).str(), value.name,
                         lines.drop_front(last).str());
    return value;
  }

  Value cast(std::string_view how, const Value& value, Type type) {
    return value.type == type ? value : emit(type, fmt::format("{} {} to {}", how, value.typed(), type.text()));
  }

  Value convert(const Value& value, Type type) {
    if (value.type == type || type.bits() == 0) return value;
    const Type whole{1, value.type.bits()};
    const Value bits = value.type.kind == 'p' ? cast("ptrtoint", value, whole) : value;
    return type.kind == 'p' ? cast("inttoptr", convert(bits, whole), type) : cast("bitcast", bits, type);
  }

  /// Lanes that suit a value and the parts of it whose sizes are multiples of `unit`.
  Type in_lanes(unsigned bits, unsigned unit) {
    unsigned width = std::gcd(unit, random_.pick({8U, 16U, 32U, 32U, 64U}));
    if (bits / width > max_lanes) width = std::gcd(unit, 64U);
    return {bits / width, width};
  }

  Type usual_type(const Term& term) {
    if (term.op.code < primitive_count && describe(Primitive(term.op.code)).shape == Shape::Bitwise)
      for (const Term* operand : term.operands)
        if (const Type type = usual_type(*operand); type.lanes > 1) return type;
    const bool is_wide = term.width > max_width || (term.width > 64 && random_.percent(50));
    return is_wide ? in_lanes(term.bits(), term.bits()) : Type{term.lanes, term.width};
  }

  Value get(const Term* term, Type type) { return convert(write(*term, type), type); }

  /// `wanted` is the type of a term that does not decide its own.
  Value write(const Term& term, Type wanted) {
    if (term.op.code == Undef) return {wanted, "undef"};
    if (term.op.code == Constant) {
      if (wanted.kind == 'p') wanted = {1, wanted.width};
      return {wanted, constant_text(term.value, wanted)};
    }
    if (!written_.contains(&term))
      written_[&term] = term.op.code == Argument ? input(term, wanted) : apply(term, wanted);
    return written_.at(&term);
  }

  Value work_item() {
    if (!work_item_) work_item_ = emit({1, 32}, fmt::format("call i32 @llvm.{}()", heading_.work_item));
    return *work_item_;
  }

  /// The address of a work-item's element in a new buffer.
  Value own_element(Type type) {
    const Value buffer = argument({1, 0, 'p', 1}), index = work_item();
    return emit(buffer.type, fmt::format("getelementptr {}, {}, {}", type.text(), buffer.typed(), index.typed()));
  }

  Value input(const Term& term, Type type) {
    if (term.bits() == 0) return {};
    if (!term.is_divergent) return argument(type);
    if (type.kind != 'p') return emit(type, fmt::format("load {}, {}", type.text(), own_element(type).typed()));
    const Value is_first = emit({1, 1}, fmt::format("icmp eq {}, 0", work_item().typed()));
    const Value first = argument(type), other = argument(type);
    return emit(type, fmt::format("select {}, {}, {}", is_first.typed(), first.typed(), other.typed()));
  }

  Value branch(const Term& term) {
    const Value condition = get(term.operands[0], {1, 1});
    body_ += fmt::format("  br {}, label %then, label %end\nthen:\n  store volatile i32 1, {}\n  br label %end\nend:\n",
                         condition.typed(), argument({1, 0, 'p', heading_.is_kernel() ? 1U : 0U}).typed());
    return {};
  }

  Value apply(const Term& term, Type wanted) {
    const Operator& op = term.op;
    const Type integers{wanted.lanes, wanted.width};
    switch (op.code) {
    case Add:
      if (wanted.kind != 'p') break;
      return offset(term, wanted);
    case Slice: return slice(term);
    case Concat: return concat(term.operands[0], term.operands[1]);
    case AnyExt: return extend(term);
    case ZExt:
    case SExt:
      if (op[1] != op[2]) break;
      return write(*term.operands[0], wanted);
    case Load:
    case Store: return access(term, wanted);
    case And:
    case Or:
    case Xor:
    case Freeze: return spell(term, std::vector(3, wanted.lanes > 1 ? integers : usual_type(term)));
    default: break;
    }
    return spell(term, types_of(term));
  }

  /// Of the result, and then of the operands.
  std::vector<Type> types_of(const Term& term) {
    const Operator& op = term.op;
    std::vector<Type> types{{term.lanes, term.width}};
    if (op.code == Select) {
      const Type arms = op[0] == 1 ? usual_type(term) : types[0];
      return {arms, {op[0], 1}, arms, arms};
    }
    if (op.code < primitive_count) {
      types.resize(4, {op[0], op[1]});
      return types;
    }
    const auto variables = static_variables(op);
    const StaticContext size{library_, variables};
    for (const ValueVariable& operand : library_[library_.operations[op.code].scope.values])
      types.push_back({unsigned(size(operand.type.lanes)), unsigned(size(operand.type.width)), 'i', op[3]});
    return types;
  }

  Value spell(const Term& term, std::vector<Type> types) {
    const std::optional<Spelling> spelling = spelling_of(library_, term.op.code);
    if (!spelling || spelling->kinds.size() != term.operands.size() + 1) throw Error("the IR has no such operation");
    for (const auto [type, kind] : llvm::zip(types, spelling->kinds))
      type = {type.lanes, type.width, kind, kind == 'p' ? type.space : 0};
    if (term.bits() == 0) types[0] = types.back(); // An atomic operation gives the old value, if it fetches.
    fmt::dynamic_format_arg_store<fmt::format_context> fields;
    fields.push_back(types[0].text());
    fields.push_back(new_name());
    for (const auto [operand, type] : llvm::zip(term.operands, llvm::drop_begin(types))) {
      fields.push_back(type.text());
      fields.push_back(get(operand, type).name);
    }
    const std::string lines = fmt::vformat(spelling->format, fields);
    if (term.bits() != 0 || term.op[2] != 0) return emit(types[0], lines);
    body_ += "  " + lines.substr(0, lines.find('\n')) + '\n';
    return {};
  }

  Value offset(const Term& sum, Type pointer) {
    const Opcode first = sum.operands[0]->op.code;
    const unsigned base = first == Argument || first == Add ? 0 : 1;
    const Value start = get(sum.operands[base], pointer), distance = get(sum.operands[1 - base], {1, pointer.width});
    return emit(pointer, fmt::format("getelementptr i8, {}, {}", start.typed(), distance.typed()));
  }

  Value access(const Term& term, Type wanted) {
    const Access access(term.op);
    write(*term.operands[0], {1, 0, 'm'});
    const Value address = get(term.operands[1], {1, access.pointer_bits, 'p', access.space});
    const std::string place = fmt::format("{}, align {}", address.typed(), access.alignment);
    if (term.op.code == Load) return emit(wanted, fmt::format("load {}, {}", wanted.text(), place));
    const Value stored = write(*term.operands[2], usual_type(*term.operands[2]));
    body_ += fmt::format("  store {}, {}\n", stored.typed(), place);
    return {};
  }

  /// The lanes of a value from `first` on, in a vector of `count` whose others are poison.
  Value shifted(const Value& value, int first, unsigned count) {
    const Type type{count, value.type.width};
    if (count == 1) return emit(type, fmt::format("extractelement {}, i32 {}", value.typed(), first));
    if (value.type.lanes == 1)
      return emit(type, fmt::format("insertelement {} poison, {}, i32 {}", type.text(), value.typed(), -first));
    return shuffle(value, "poison", count, [&](int lane) {
      return lane + first >= 0 && lane + first < int(value.type.lanes) ? lane + first : -1;
    });
  }

  Value shuffle(const Value& value, std::string_view other, unsigned count, llvm::function_ref<int(int)> source) {
    std::vector<std::string> picks;
    for (int lane = 0; lane < int(count); ++lane)
      picks.push_back(source(lane) < 0 ? "i32 poison" : fmt::format("i32 {}", source(lane)));
    return emit({count, value.type.width}, fmt::format("shufflevector {}, {} {}, <{} x i32> <{}>", value.typed(),
                                                       value.type.text(), other, count, llvm::join(picks, ", ")));
  }

  Value shift(std::string_view how, const Value& value, unsigned amount) {
    if (amount == 0) return value;
    const llvm::APInt amounts = llvm::APInt::getSplat(value.type.bits(), llvm::APInt(value.type.width, amount));
    return emit(value.type, fmt::format("{} {}, {}", how, value.typed(), constant_text(amounts, value.type)));
  }

  bool prefers_lanes(Type parts) {
    return parts.lanes > 1 && parts.lanes <= max_lanes && (parts.bits() > max_width || random_.percent(55));
  }

  Value slice(const Term& term) {
    const auto [lanes, from, to, offset] = term.op.parameters;
    if (const Type parts = in_lanes(from, std::gcd(from, std::gcd(to, offset))); lanes == 1 && prefers_lanes(parts))
      return shifted(get(term.operands[0], parts), offset / parts.width, to / parts.width);
    return cast("trunc", shift("lshr", get(term.operands[0], {lanes, from}), offset), {lanes, to});
  }

  Value concat(const Term* low, const Term* high) {
    const Type whole{1, low->bits() + high->bits()};
    const Type parts = in_lanes(whole.width, std::gcd(low->bits(), high->bits()));
    if (!prefers_lanes(parts)) {
      const auto widen = [&](const Term* part) { return cast("zext", get(part, {1, part->bits()}), whole); };
      const Value first = widen(low), second = shift("shl", widen(high), low->bits());
      return emit(whole, fmt::format("or {}, {}", first.typed(), second.name));
    }
    const auto widen = [&](const Term* part) {
      return shifted(get(part, {part->bits() / parts.width, parts.width}), 0, parts.lanes);
    };
    const int split = int(low->bits() / parts.width);
    const Value first = widen(low), second = widen(high);
    return shuffle(first, second.name, parts.lanes,
                   [&](int lane) { return lane < split ? lane : lane - split + int(parts.lanes); });
  }

  Value extend(const Term& term) {
    const auto [lanes, from, to, unused] = term.op.parameters;
    if (const Type parts = in_lanes(to, std::gcd(from, to)); lanes == 1 && prefers_lanes(parts))
      return shifted(get(term.operands[0], {from / parts.width, parts.width}), 0, parts.lanes);
    return cast("zext", get(term.operands[0], {lanes, from}), {lanes, to});
  }

  const Library& library_;
  Heading heading_;
  run::Random& random_;
  std::map<const Term*, Value> written_;
  std::vector<std::string> parameters_;
  std::string body_;
  std::optional<Value> work_item_;
  unsigned names_ = 0;
};

} // namespace

std::string write_function(const Library& library, const Term& result, Heading heading, run::Random& random) {
  return Writer(library, heading, random).function(result);
}

} // namespace egc::witness
