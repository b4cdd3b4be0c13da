// Accesses. Work-items touch only bytes of their own, except where atomics or barriers order them.

#include "verify/run/memory.h"
#include "verify/fuzz/program.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc::fuzz {

using run::constant_space, run::flat_space, run::global_space, run::local_space, run::private_space;

namespace {

/// Each work-item's part of the buffers that are both read and written.
constexpr unsigned scratch_bytes = 32;
/// No trial has more work-items in a group, or a loop more turns.
constexpr unsigned max_items = 128, max_turns = 4;
constexpr unsigned max_element_bits = 128;

unsigned natural_bytes(const Type& type) {
  return llvm::bit_ceil(llvm::divideCeil(type.bits(), 8));
}

bool suits_array(const Type& type) {
  return type.bits() <= max_element_bits && type.width % 8 == 0 && llvm::isPowerOf2_32(type.bits());
}

} // namespace

std::string Generator::pointer_type(unsigned space) const {
  return is_kernel() && space != flat_space ? fmt::format("ptr addrspace({})", space) : "ptr";
}

std::string Generator::buffer(unsigned space) {
  return out_.argument(pointer_type(space) + (is_kernel() && choose_.percent(30) ? " noalias" : ""));
}

Value Generator::work_item() {
  const char* name = is_evergreen() ? "r600.read.tidig" : "amdgcn.workitem.id";
  if (work_item_.empty()) work_item_ = out_.entry_instruction(fmt::format("call i32 @llvm.{}.x()", name));
  return {i32, work_item_};
}

std::string Generator::element(unsigned space, const std::string& base, unsigned stride, const Value& index) {
  return out_.instruction("getelementptr [{} x i8], {} {}, {}", stride, pointer_type(space), base, index.typed());
}

std::string Generator::own_part(unsigned space, const std::string& base, unsigned stride) {
  return divergent_ ? element(space, base, stride, work_item()) : base;
}

/// The pointer and alignment of an access: in a buffer of its own, or overlapping others in a shared one.
std::string Generator::access(const Type& type, bool is_store) {
  const unsigned bytes = llvm::divideCeil(type.bits(), 8);
  // The local buffers of a large program would not all fit.
  const bool has_local = !has(Feature::Flow) || (bytes <= 8 && choose_.percent(50));
  unsigned space =
      choose_.pick({global_space, is_store ? global_space : constant_space, has_local ? local_space : global_space});
  const unsigned alignment =
      choose_.percent(has(Feature::Flow) ? 10 : 30) ? 1U << choose_.below(5) : natural_bytes(type);
  const bool is_shared = choose_.percent(25) && space != constant_space && type.bits() % 8 == 0 &&
                         bytes <= scratch_bytes && !(is_store && may_be_open_ && has(Feature::Flow));
  const bool walks = !is_shared && !counters_.empty() && space != local_space && choose_.percent(60);
  const unsigned size = llvm::alignTo(bytes, alignment), stride = is_shared ? scratch_bytes
                                                                  : walks   ? max_turns * size
                                                                            : size;
  std::string fresh, &base = is_shared ? scratch_[is_kernel() ? space : 0] : fresh;
  if (base.empty()) base = buffer(space);

  std::string pointer = is_store || is_shared || choose_.percent(70) ? own_part(space, base, stride) : base;
  if (walks) {
    pointer = element(space, pointer, size, counters_[choose_.below(counters_.size())]);
  } else if (is_shared) {
    pointer = element(space, pointer, alignment, splat(i32, choose_.below((scratch_bytes - bytes) / alignment + 1)));
  } else if (choose_.percent(25)) {
    const int offset =
        space == local_space ? choose_.pick({1, 2, 5}) : choose_.pick({1, -1, 3, 17, 255, 256, 1024, -1025});
    pointer = element(space, pointer, alignment, {i32, std::to_string(offset)});
  } else if (!is_store && choose_.percent(10)) {
    const Type index = i32.integers(choose_.pick({32U, 64U, 16U, 8U}));
    pointer = element(space, pointer, alignment, binary("and", argument(index), splat(index, 7)));
  }
  if (has(Feature::Flat) && space != constant_space && choose_.percent(30))
    pointer = out_.instruction("addrspacecast {} {} to ptr", pointer_type(std::exchange(space, flat_space)), pointer);
  return fmt::format("{} {}, align {}", pointer_type(space), pointer, alignment);
}

void Generator::store(const Value& stored) {
  const std::string where = choose_.part([&] { return access(stored.type, true); });
  out_.statement("store{} {}, {}", choose_.percent(5) ? " volatile" : "", stored.typed(), where);
}

Value Generator::load(const Type& type) {
  if (parameters_) return argument(type);
  if (has(Feature::Tables) && suits_array(type) && choose_.percent(25)) return look_up(type);
  const std::string where = has(Feature::Stack) && suits_array(type) && choose_.percent(30)
                                ? array_element(stack_array(type), private_space)
                                : access(type, false);
  return {type, out_.instruction("load{} {}, {}", choose_.percent(5) ? " volatile" : "", type.text(), where)};
}

/// Uniform values, or else volatile ones, which must all be loaded here.
std::vector<Value> Generator::load_many(const Type& type, unsigned count) {
  const bool is_uniform = choose_.percent(40);
  const unsigned space = is_uniform ? constant_space : global_space, bytes = type.bits() / 8;
  const std::string base = is_uniform ? buffer(space) : own_part(space, buffer(space), bytes);
  std::vector<Value> values;
  for (unsigned i = 0; i < count; ++i)
    values.push_back({type, out_.instruction("load{} {}, {} {}", is_uniform ? "" : " volatile", type.text(),
                                             pointer_type(space), element(space, base, bytes, splat(i32, i)))});
  return values;
}

void Generator::store_many(std::span<const Value> values) {
  if (values.empty()) return;
  const unsigned bytes = values[0].type.bits() / 8;
  const std::string base = own_part(global_space, buffer(global_space), bytes * values.size());
  for (const auto [index, stored] : llvm::enumerate(values))
    out_.statement("store {}, {} {}", stored.typed(), pointer_type(global_space),
                   element(global_space, base, bytes, splat(i32, index)));
}

std::string Generator::array_element(const Array& array, unsigned space) {
  const llvm::SaveAndRestore closed(may_be_open_, false);
  // In one block, the earlier values may be poison.
  const Value index = has(Feature::Flow) ? below(i32, array.size, 0)
                                         : binary("and", divergent_ ? work_item() : argument(i32),
                                                  splat(i32, llvm::bit_floor(array.size) - 1));
  const std::string pointer = element(space, array.pointer, array.element.bits() / 8, index);
  if (!has(Feature::Flat) || space != private_space || !choose_.percent(15)) return pointer_type(space) + ' ' + pointer;
  return "ptr " + out_.instruction("addrspacecast {} {} to ptr", pointer_type(space), pointer);
}

Generator::Array& Generator::stack_array(const Type& type) {
  for (Array& array : arrays_)
    if (array.element == type) return array;
  unsigned size = choose_.pick({2U, 4U, 3U, 8U, 16U, 40U});
  // Evergreen's arrays must fit in registers. Those of two elements always end up as plain values.
  if (is_evergreen() && (arrays_.size() > 1 || parameters_ || size * type.bits() > 1280)) size = 2;
  const std::string contents = fmt::format("[{} x {}]", size, type.text());
  const std::string pointer =
      out_.entry_instruction(fmt::format("alloca {}{}", contents, is_kernel() ? ", addrspace(5)" : ""));
  out_.entry_statement(fmt::format("store {} zeroinitializer, {} {}", contents, pointer_type(private_space), pointer));
  return arrays_.emplace_back(Array{pointer, type, size});
}

Value Generator::look_up(const Type& type) {
  const Array table{new_symbol(), type, choose_.pick({4U, 2U, 7U, 16U})};
  std::vector<std::uint8_t> bytes(table.size * type.bits() / 8);
  run::Random(choose_.below(1000)).fill(bytes);
  std::string escaped;
  for (const std::uint8_t byte : bytes) escaped += '\\' + llvm::toHex(byte);
  module_.text += fmt::format("{} = {} {}constant [{} x i8] c\"{}\", align {}\n", table.pointer,
                              choose_.pick({"internal", "private", "protected"}), is_kernel() ? "addrspace(4) " : "",
                              bytes.size(), escaped, natural_bytes(type));
  return {type, out_.instruction("load {}, {}", type.text(), array_element(table, constant_space))};
}

void Generator::copy_block() {
  const unsigned size = choose_.pick({4U, 16U, 7U, 24U, 33U, 64U, 300U}), alignment = choose_.pick({4U, 1U, 2U, 16U});
  const unsigned stride = llvm::alignTo(size, alignment) + alignment,
                 space = size <= 16 && choose_.percent(30) ? local_space : global_space;
  const std::string base = own_part(space, buffer(space), stride), kind = choose_.pick({"memcpy", "memset", "memmove"});
  auto at = [&](unsigned in, const std::string& pointer) {
    return fmt::format("{} align {} {}", pointer_type(in), alignment, pointer);
  };
  std::string target = at(space, base), source;
  if (kind == "memmove") {
    source = at(space, element(space, base, alignment, splat(i32, 1)));
    if (choose_.percent(50)) std::swap(source, target);
  } else {
    source = kind == "memset" ? operand(i32.integers(8), 0).typed()
                              : at(global_space, own_part(global_space, buffer(global_space), stride));
  }
  Value length = splat(i32, size);
  if (choose_.percent(25))
    length = intrinsic(i32, "umin", {divergent_ && choose_.percent(50) ? work_item() : argument(i32), length});
  out_.statement("call void @llvm.{}({}, {}, {}, i1 false)", kind, target, source, length.typed());
}

/// It reads and writes the same place.
void Generator::update() {
  const Type type = choose_.percent(60) ? i32.integers(any_width(1)) : usual_.integers(usual_.width);
  const std::string where = choose_.part([&] { return access(type, true); });
  const Value old{type, out_.instruction("load {}, {}", type.text(), where)};
  const std::string name = choose_.pick({"add", "sub", "and", "or", "xor", "shl", "lshr", "ashr"});
  const Value changed =
      binary(name, old, name.find("sh") == std::string::npos ? operand(type, 1) : below(type, type.width, 1));
  out_.statement("store {}, {}", changed.typed(), where);
  if (choose_.percent(30)) store(compare(choose_.pick({"eq", "slt"}), changed, splat(type, 0)));
}

/// Either all work-items update one place in a way that commutes, or each has its own and uses the old value.
void Generator::atomic() {
  const Type type = choose_.percent(25) && !is_evergreen() ? i32.integers(64) : i32;
  const unsigned space = choose_.pick({global_space, local_space});
  const bool is_contended = choose_.percent(40) || (is_evergreen() && space == global_space);
  const std::string base = buffer(space), pointer = is_contended ? base : own_part(space, base, type.width / 8);
  const std::string_view name = is_contended || !choose_.percent(50)
                                    ? choose_.pick({"add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"})
                                    : choose_.pick({"xchg", "cmpxchg", "uinc_wrap", "udec_wrap", "nand"});
  const Value data = operand(type, 1);
  const std::string order =
      choose_.pick({"syncscope(\"agent\") monotonic", "syncscope(\"workgroup\") acq_rel", "seq_cst"});
  Value old{type};
  if (name == "cmpxchg") {
    const Value expected =
        choose_.percent(50)
            ? operand(type, 0)
            : Value{type, out_.instruction("load {}, {} {}", type.text(), pointer_type(space), pointer)};
    const std::string pair = out_.instruction("cmpxchg {} {}, {}, {} {} monotonic", pointer_type(space), pointer,
                                              expected.typed(), data.typed(), order);
    old.name = out_.instruction("extractvalue {{ {}, i1 }} {}, 0", type.text(), pair);
  } else {
    old.name = out_.instruction("atomicrmw {} {} {}, {} {}", name, pointer_type(space), pointer, data.typed(), order);
  }
  if (!is_contended) store(scope_.made.emplace_back(old));
}

/// Each work-item takes a value from the one before it, through a local variable.
void Generator::exchange() {
  const Type type = suits_array(usual_) ? usual_ : i32;
  const std::string variable = new_symbol();
  const unsigned bytes = type.bits() / 8;
  module_.text += fmt::format("{} = internal addrspace(3) global [{} x {}] poison, align {}\n", variable, max_items,
                              type.text(), bytes);
  auto barrier = [&] {
    if (is_evergreen()) return out_.statement("call void @llvm.r600.group.barrier()");
    out_.statement("fence syncscope(\"workgroup\") release\n  call void @llvm.amdgcn.s.barrier()\n  fence "
                   "syncscope(\"workgroup\") acquire");
  };
  const Value given = value(type, 1), id = work_item(), size = intrinsic(i32, "r600.read.local.size.x", {});
  out_.statement("store {}, {} {}", given.typed(), pointer_type(local_space),
                 element(local_space, variable, bytes, id));
  barrier();
  const Value other = binary("sub", select(compare("eq", id, splat(i32, 0)), size, id), splat(i32, 1));
  const Value taken{type, out_.instruction("load {}, {} {}", type.text(), pointer_type(local_space),
                                           element(local_space, variable, bytes, other))};
  barrier();
  store(scope_.made.emplace_back(taken));
}

/// Makes a statement of one of the rarer kinds, and says whether it did.
bool Generator::special_access() {
  const llvm::SaveAndRestore open(may_be_open_, !has(Feature::Flow));
  if (has(Feature::Stack) && choose_.percent(40)) {
    const Array& array =
        arrays_.empty() || choose_.percent(20) ? stack_array(suits_array(usual_) ? usual_ : i32) : arrays_.back();
    const Value stored = value(array.element, 1);
    out_.statement("store {}, {}", stored.typed(), array_element(array, private_space));
    const std::string where = array_element(array, private_space);
    store({array.element, out_.instruction("load {}, {}", array.element.text(), where)});
    return true;
  }
  if (has(Feature::Barriers) && is_converged_ && divergent_ && choose_.percent(70))
    exchange();
  else if (has(Feature::Atomics) && choose_.percent(40))
    atomic();
  else if (has(Feature::Copies) && choose_.percent(30))
    copy_block();
  else if (has(Feature::Idioms) && choose_.percent(20))
    update();
  else
    return false;
  return true;
}

} // namespace egc::fuzz
