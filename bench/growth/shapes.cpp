#include "bench/growth/shapes.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <random>
#include <vector>

namespace egc::bench {

using Name = std::string;

class ShapeWriter {
public:
  ShapeWriter(Dialect dialect, bool is_uniform, unsigned words)
      : dialect_(dialect), is_uniform_(is_uniform), words_(words) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    (text += fmt::format(format, std::forward<Arguments>(arguments)...)) += '\n';
  }
  template <class... Arguments>
  Name value(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const Name name = fresh();
    line("  {} = {}", name, fmt::format(format, std::forward<Arguments>(arguments)...));
    return name;
  }
  Name fresh() { return fmt::format("%v{}", names_++); }
  unsigned random(unsigned limit) { return random_() % limit; }

  /// Defines `%in`, `%out`, `%x` and `%y`. Each work-item has its own words and its own `%x`, unless it is uniform.
  void open(unsigned number = 0) {
    names_ = 0;
    if (dialect_ == Dialect::X86) return line("define void @f{}(ptr %in, ptr %out, i32 %x, i32 %y) {{\nentry:", number);
    line("define amdgpu_kernel void @f{0}({1} %from, {1} %to, i32 %seed, i32 %y) {{\nentry:", number, pointer());
    const Name id =
        value("call i32 @llvm.{}()", dialect_ == Dialect::Gcn ? "amdgcn.workitem.id.x" : "r600.read.tidig.x");
    const Name varying = is_uniform_ ? "0" : id;
    line("  %in = getelementptr i32, {} %from, i32 {}", pointer(), varying);
    line("  %out = getelementptr [{} x i32], {} %to, i32 {}", words_, pointer(), id);
    line("  %x = add i32 %seed, {}", varying);
  }
  void close(const Name& result, std::string_view type = "i32") {
    store(result, 0, type);
    line("  ret void\n}}");
  }
  void label(std::string_view kind, unsigned number) { line("{}{}:", kind, number); }

  Name load(const auto& index, std::string_view type = "i32") {
    return value("load {}, {} {}, align 4", type, pointer(), word("%in", index));
  }
  void store(const Name& stored, const auto& index, std::string_view type = "i32") {
    line("  store {} {}, {} {}, align 4", type, stored, pointer(), word("%out", index));
  }
  Name binary(std::string_view opcode, const Name& left, const auto& right) {
    return value("{} i32 {}, {}", opcode, left, right);
  }
  /// A step of a hash, which no rule can shorten.
  Name stir(const Name& state, const Name& other) { return binary("xor", binary("mul", state, odd()), other); }
  Name is_rare(const Name& state) {
    const Name bits = binary("and", state, 7U << random(24));
    return value("icmp eq i32 {}, 0", bits);
  }
  unsigned odd() { return 2 * random(30000) + 3; }
  std::string_view private_pointer() const { return dialect_ == Dialect::X86 ? "ptr" : "ptr addrspace(5)"; }
  Name local() { return value("alloca i32{}", dialect_ == Dialect::X86 ? "" : ", addrspace(5)"); }

  std::string text;

private:
  std::string_view pointer() const { return dialect_ == Dialect::X86 ? "ptr" : "ptr addrspace(1)"; }
  Name word(std::string_view base, const auto& index) {
    return value("getelementptr inbounds i32, {} {}, i32 {}", pointer(), base, index);
  }

  Dialect dialect_;
  bool is_uniform_;
  unsigned words_, names_ = 0;
  std::mt19937 random_{1}; // NOLINT(bugprone-random-generator-seed): the programs must not change.
};

namespace {

/// Updates a few variables at random, so that every value is used and few are live.
void write_block(ShapeWriter& out, unsigned size) {
  constexpr std::string_view opcodes[] = {"add", "sub", "xor", "mul"};
  out.open();
  std::array<Name, 12> variables;
  for (const auto [index, variable] : llvm::enumerate(variables)) variable = out.load(index);
  Name real = out.value("sitofp i32 %x to float");
  // A step is two instructions on average.
  for (unsigned step = 0; step < size / 2; ++step) {
    const unsigned index = out.random(variables.size());
    Name& own = variables[index];
    const Name other = variables[(index + 1 + out.random(variables.size() - 1)) % variables.size()];
    switch (const unsigned kind = out.random(12)) {
    case 4: own = out.binary("add", own, out.load(step)); break;
    case 5: out.store(own, step + 1); break;
    case 6: own = out.binary("xor", own, out.binary("lshr", other, 1 + out.random(30))); break;
    case 7: own = out.binary("add", own, out.binary("shl", other, 1 + out.random(30))); break;
    case 8: own = out.binary("sub", own, out.binary("and", other, out.odd())); break;
    case 9: own = out.binary("xor", own, out.binary("or", other, out.odd())); break;
    case 10: {
      const Name is_less = out.value("icmp slt i32 {}, {}", own, other);
      own = out.value("select i1 {}, i32 {}, i32 {}", is_less, out.binary("add", other, "%y"), own);
      break;
    }
    case 11: real = out.value("fadd float {}, {}", real, out.value("sitofp i32 {} to float", own)); break;
    default: own = out.binary(opcodes[kind], own, other);
    }
  }
  Name result = out.value("bitcast float {} to i32", real);
  for (const Name& variable : variables) result = out.stir(result, variable);
  out.close(result);
}

/// One if/else after another. Every other one stores, so it must stay a branch.
void write_diamonds(ShapeWriter& out, unsigned size) {
  out.open();
  Name state = "%x";
  for (unsigned i = 0; i < size; ++i) {
    out.line("  br i1 {0}, label %then{1}, label %else{1}", out.is_rare(state), i);
    out.label("then", i);
    const Name first = out.stir(state, "%y");
    if (i % 2 == 0) out.store(first, i + 1);
    out.line("  br label %join{0}\nelse{0}:", i);
    const Name second = out.binary("add", state, out.odd());
    out.line("  br label %join{0}\njoin{0}:", i);
    state = out.value("phi i32 [{0}, %then{2}], [{1}, %else{2}]", first, second, i);
  }
  out.close(state);
}

/// Tests that each may leave for the one exit.
void write_exits(ShapeWriter& out, unsigned size) {
  out.open();
  out.line("  br label %test0");
  Name state = "%x";
  std::string arguments;
  for (unsigned i = 0; i < size; ++i) {
    out.label("test", i);
    state = out.stir(state, out.load(i));
    out.line("  br i1 {}, label %test{}, label %test{}", out.is_rare(state), size + 1, i + 1);
    arguments += fmt::format("[{}, %test{}], ", state, i);
  }
  out.line("test{0}:\n  br label %test{1}\ntest{1}:", size, size + 1);
  out.close(out.value("phi i32 {}[0, %test{}]", arguments, size));
}

/// Each `if` within the last.
void write_nested_ifs(ShapeWriter& out, unsigned size) {
  out.open();
  Name state = "%x";
  for (unsigned i = 0; i < size; ++i) {
    out.line("  br i1 {0}, label %join{1}, label %then{1}\nthen{1}:", out.is_rare(state), i);
    state = out.stir(state, "%y");
    out.store(state, i + 1);
  }
  for (unsigned i = size; i-- > 0;) {
    out.line("  br label %join{0}\njoin{0}:", i);
    out.store(std::to_string(i), size + i + 1);
  }
  out.close("%x");
}

/// A loop of one or two rounds, which carries a counter and a state.
class Loop {
public:
  Loop(ShapeWriter& out, unsigned number, Name& state)
      : out_(out), number_(number), next_counter_(out.fresh()), next_state_(out.fresh()) {
    out.line("  br label %before{0}\nbefore{0}:\n  br label %loop{0}\nloop{0}:", number);
    counter_ = out.value("phi i32 [0, %before{0}], [{1}, %latch{0}]", number, next_counter_);
    state = out.value("phi i32 [{1}, %before{0}], [{2}, %latch{0}]", number, state, next_state_);
    state = out.stir(state, out.load(counter_));
  }

  void close(Name& state) {
    out_.line("  br label %latch{0}\nlatch{0}:", number_);
    out_.line("  {} = add i32 {}, {}", next_state_, state, counter_);
    out_.line("  {} = add nuw nsw i32 {}, 1", next_counter_, counter_);
    const Name goes_on = out_.value("icmp ult i32 {}, {}", next_counter_, out_.binary("and", "%x", 2));
    out_.line("  br i1 {0}, label %loop{1}, label %after{1}\nafter{1}:", goes_on, number_);
    state = next_state_;
  }

private:
  ShapeWriter& out_;
  unsigned number_;
  Name counter_, next_counter_, next_state_;
};

void write_loops(ShapeWriter& out, unsigned size) {
  out.open();
  Name state = "%y";
  for (unsigned i = 0; i < size; ++i) Loop(out, i, state).close(state);
  out.close(state);
}

void write_nest(ShapeWriter& out, unsigned size) {
  out.open();
  Name state = "%y";
  std::vector<Loop> loops;
  loops.reserve(size);
  for (unsigned i = 0; i < size; ++i) loops.emplace_back(out, i, state);
  for (Loop& loop : llvm::reverse(loops)) loop.close(state);
  out.close(state);
}

/// As clang writes `for`, with the test first.
void write_for_nest(ShapeWriter& out, unsigned size) {
  out.open();
  const Name rounds = out.binary("and", "%x", 1);
  for (unsigned i = 0; i < size; ++i) {
    out.line("  br label %before{0}\nbefore{0}:\n  br label %loop{0}\nloop{0}:", i);
    out.line("  %i{0} = phi i32 [0, %before{0}], [%next{0}, %latch{0}]", i);
    const Name goes_on = out.value("icmp ule i32 %i{}, {}", i, rounds);
    out.line("  br i1 {0}, label %body{1}, label %after{1}\nbody{1}:", goes_on, i);
    out.store(out.value("add i32 %y, %i{}", i), i + 1);
  }
  for (unsigned i = size; i-- > 0;) {
    out.line("  br label %latch{0}\nlatch{0}:\n  %next{0} = add nuw nsw i32 %i{0}, 1", i);
    out.line("  br label %loop{0}\nafter{0}:", i);
  }
  out.close("%x");
}

/// The first half of the cases is dense and the second sparse.
void write_switch(ShapeWriter& out, unsigned size) {
  out.open();
  out.line("  switch i32 %x, label %join0 [");
  for (unsigned i = 0; i < size; ++i) out.line("    i32 {}, label %case{}", i < size / 2 ? i : 97 * i, i);
  out.line("  ]");
  std::string arguments;
  for (unsigned i = 0; i < size; ++i) {
    out.label("case", i);
    arguments += fmt::format(", [{}, %case{}]", out.stir("%y", out.load(i)), i);
    out.line("  br label %join0");
  }
  out.label("join", 0);
  out.close(out.value("phi i32 [0, %entry]{}", arguments));
}

/// As clang writes `else if`. Every arm computes one value anew, and no block above them does.
void write_ladder(ShapeWriter& out, unsigned size) {
  out.open();
  for (unsigned i = 0; i < size; ++i) {
    const Name is_taken = out.value("icmp ult i32 %y, {}", out.load(i));
    out.line("  br i1 {0}, label %then{1}, label %else{1}\nthen{1}:", is_taken, i);
    out.store(out.binary("mul", "%x", "%y"), i + 1);
    out.line("  br label %join0\nelse{}:", i);
  }
  out.line("  br label %join0\njoin0:");
  out.close("%x");
}

/// A switch whose cases each fall into the next.
void write_falls(ShapeWriter& out, unsigned size) {
  out.open();
  out.line("  switch i32 {}, label %case{} [", out.binary("urem", "%x", size + 1), size);
  for (unsigned i = 0; i < size; ++i) out.line("    i32 {0}, label %case{0}", i);
  out.line("  ]");
  std::string from_above;
  for (unsigned i = 0; i < size; ++i) {
    out.label("case", i);
    const Name state = out.stir(out.value("phi i32 [%y, %entry]{}", from_above), "%x");
    out.store(state, i + 1);
    out.line("  br label %case{}", i + 1);
    from_above = fmt::format(", [{}, %case{}]", state, i);
  }
  out.label("case", size);
  out.close(out.value("phi i32 [0, %entry]{}", from_above));
}

void write_stores(ShapeWriter& out, unsigned size) {
  out.open();
  for (unsigned i = 1; i <= size; ++i) out.store(i % 3 ? out.binary("add", "%x", size + 3 * i) : std::to_string(i), i);
  out.close("%y");
}

/// The pointers may alias, so the accesses keep their order.
void write_copies(ShapeWriter& out, unsigned size) {
  out.open();
  for (unsigned i = 1; i <= size; ++i) out.store(out.binary("add", out.load(i), "%y"), i);
  out.close("%x");
}

/// Every value is needed for a hash, and again after it.
void write_live_values(ShapeWriter& out, unsigned size) {
  out.open();
  std::vector<Name> values;
  Name state = "%x";
  for (unsigned i = 0; i < size; ++i) state = out.stir(state, values.emplace_back(out.load(i)));
  out.store(state, 1);
  for (const Name& value : values) state = out.stir(state, value);
  out.close(state);
}

void write_sum(ShapeWriter& out, unsigned size) {
  out.open();
  Name sum = "%x";
  for (unsigned i = 0; i < size; ++i) sum = out.binary("add", sum, out.load(i));
  out.close(sum);
}

/// Each sum is of the two before it, now and then with a constant.
void write_recurrence(ShapeWriter& out, unsigned size) {
  out.open();
  Name older = "%x", newer = "%y";
  for (unsigned i = 0; i < size; ++i)
    older = std::exchange(newer, out.binary("add", newer, i % 4 == 3 ? std::to_string(out.odd()) : older));
  out.close(out.binary("xor", older, newer));
}

/// Deals the lanes of two vectors out anew. With `Period` they are added that often, so that the chain cannot fold.
template <unsigned Period>
void write_shuffles(ShapeWriter& out, unsigned size) {
  constexpr std::string_view type = "<4 x i32>";
  out.open();
  std::array vectors{out.load(0, type), out.load(4, type)};
  std::array<unsigned, 8> lanes{0, 1, 2, 3, 4, 5, 6, 7};
  for (unsigned step = 1; step <= size / 2; ++step) {
    for (unsigned i = 1; i < lanes.size(); ++i) std::swap(lanes[i], lanes[out.random(i + 1)]);
    const auto deal = [&](unsigned at) {
      return out.value("shufflevector {0} {1}, {0} {2}, {0} <i32 {3}, i32 {4}, i32 {5}, i32 {6}>", type, vectors[0],
                       vectors[1], lanes[at], lanes[at + 1], lanes[at + 2], lanes[at + 3]);
    };
    vectors = {deal(0), deal(4)};
    if constexpr (Period != 0)
      if (step % Period == 0) vectors[0] = out.value("add {} {}, {}", type, vectors[0], vectors[1]);
  }
  out.store(vectors[1], 4, type);
  out.close(vectors[0], type);
}

/// As clang writes at -O0: each variable is a stack slot, and some are set under a condition.
void write_locals(ShapeWriter& out, unsigned size) {
  out.open();
  std::vector<Name> slots(size);
  for (Name& slot : slots) slot = out.local();
  Name state = "%x";
  for (const auto [i, slot] : llvm::enumerate(slots)) {
    out.line("  store i32 {}, {} {}", state, out.private_pointer(), slot);
    out.line("  br i1 {0}, label %then{1}, label %join{1}\nthen{1}:", out.is_rare(state), i);
    out.line("  store i32 {}, {} {}", out.load(i), out.private_pointer(), slot);
    out.line("  br label %join{0}\njoin{0}:", i);
    state = out.stir(out.value("load i32, {} {}", out.private_pointer(), slot), "%y");
  }
  out.close(state);
}

void write_calls(ShapeWriter& out, unsigned size) {
  out.line("define internal i32 @stir(i32 %a, i32 %b) {{");
  out.line("  ret i32 {}\n}}", out.stir("%a", "%b"));
  out.open();
  Name state = "%x";
  for (unsigned i = 0; i < size; ++i) state = out.value("call i32 @stir(i32 {}, i32 {})", state, out.load(i));
  out.close(state);
}

void write_functions(ShapeWriter& out, unsigned size) {
  for (unsigned i = 0; i < size; ++i) {
    out.open(i);
    out.close(out.stir("%x", out.load(i % 64)));
  }
}

constexpr Shape shapes[] = {{"block", "instructions", 1000, write_block},
                            {"diamonds", "branches", 100, write_diamonds},
                            {"diamonds-uniform", "branches", 100, write_diamonds, true},
                            {"exits", "branches", 100, write_exits},
                            {"exits-uniform", "branches", 100, write_exits, true},
                            {"ifs", "levels", 10, write_nested_ifs},
                            {"ifs-uniform", "levels", 10, write_nested_ifs, true},
                            {"loops", "loops", 30, write_loops},
                            {"loops-uniform", "loops", 30, write_loops, true},
                            {"nest", "levels", 3, write_nest},
                            {"nest-uniform", "levels", 3, write_nest, true},
                            {"for-nest", "levels", 3, write_for_nest},
                            {"switch", "cases", 100, write_switch},
                            {"switch-uniform", "cases", 100, write_switch, true},
                            {"ladder", "branches", 100, write_ladder},
                            {"falls", "cases", 10, write_falls},
                            {"stores", "stores", 100, write_stores},
                            {"copies", "stores", 100, write_copies},
                            {"live", "values", 40, write_live_values},
                            {"sum", "terms", 300, write_sum},
                            {"recurrence", "sums", 1000, write_recurrence},
                            {"shuffles", "shuffles", 100, write_shuffles<0>},
                            {"shuffled-sums", "shuffles", 100, write_shuffles<4>},
                            {"locals", "variables", 30, write_locals},
                            {"calls", "calls", 100, write_calls},
                            {"functions", "functions", 1000, write_functions}};

} // namespace

std::string Shape::program(Dialect dialect, unsigned size) const {
  ShapeWriter out(dialect, is_uniform, 2 * size + 8);
  write(out, size);
  return std::move(out.text);
}

std::span<const Shape> all_shapes() {
  return shapes;
}

} // namespace egc::bench
