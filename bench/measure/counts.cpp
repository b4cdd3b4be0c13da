#include "bench/measure/counts.h"

#include "bench/measure/listing.h"
#include "bench/measure/symbols.h"
#include "core/ir/kernel.h"
#include "targets/evergreen/listing.h"
#include "targets/x86/registers.h"
#include "verify/gcn/timing.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/TargetParser/Triple.h>

namespace egc::bench {

namespace {

using llvm::StringRef;
using Figures = std::map<Figure, double>;

/// A call must not look cheaper than the code that it stands for.
constexpr unsigned instructions_per_call = 20, cycles_per_call = 5;
constexpr unsigned more_cycles_per_long_division = 16;

bool starts_with_any(StringRef text, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return text.starts_with(prefix); });
}

bool is_call(const Statement& statement) {
  const bool is_tail_call = statement.mnemonic.starts_with("jmp") && !statement.operands.empty() &&
                            !StringRef(".*0123456789").contains(statement.operands[0]);
  return is_tail_call || statement.mnemonic.starts_with("call");
}

void count_x86(std::span<const Statement> code, Figures& figures) {
  llvm::StringSet<> named;
  for (const Statement& statement : code)
    for (const StringRef piece : llvm::drop_begin(llvm::split(statement.operands, '%')))
      named.insert(piece.take_while(llvm::isAlnum));
  const auto is_named = [&](unsigned reg) {
    return reg != x86::Rsp && llvm::any_of(std::array{8, 16, 32, 64}, [&](unsigned bits) {
             return named.contains(StringRef(x86::gpr_name(x86::Gpr(reg), bits)).ltrim('%'));
           });
  };
  figures[Figure::ScalarRegisters] = llvm::count_if(llvm::seq<unsigned>(x86::register_count), is_named);
  figures[Figure::VectorRegisters] = llvm::count_if(named.keys(), [](StringRef name) { return name.contains("mm"); });
  figures[Figure::Calls] = llvm::count_if(code, is_call);
  figures[Figure::Instructions] = code.size() + (instructions_per_call - 1) * figures[Figure::Calls];
}

/// How many times longer than the fastest a GCN instruction keeps its unit.
unsigned issue_slots(StringRef name) {
  if (!name.consume_front("v_")) return 1;
  name.consume_back("_e64");
  if (name.contains("_f64")) return name.starts_with("cmp") ? 2 : name.starts_with("cvt") ? 4 : 8;
  const bool is_wide_product = (starts_with_any(name, {"mul_lo_", "mul_hi_"}) && name.ends_with("32")) ||
                               starts_with_any(name, {"mad_u64", "mad_i64"});
  if (is_wide_product || starts_with_any(name, {"rcp", "rsq", "sqrt", "exp", "log", "sin", "cos"})) return 4;
  return name.contains("_b64") || name.contains("_i64") || name.contains("_u64") ? 2 : 1;
}

/// One more than the highest register written as `v7` or `v[4:7]`, given 'v'.
unsigned registers_reached(std::span<const Statement> code, char file) {
  unsigned count = 0;
  for (const Statement& statement : code) {
    llvm::SmallVector<StringRef, 8> words;
    llvm::SplitString(statement.operands, words, " ,()|-");
    for (StringRef word : words) {
      if (!word.consume_front({&file, 1})) continue;
      if (word.consume_back("]")) word = word.split(':').second;
      if (unsigned number = 0; !word.getAsInteger(10, number)) count = std::max(count, number + 1);
    }
  }
  return count;
}

void count_gcn(std::span<const Statement> code, Figures& figures) {
  figures[Figure::Instructions] = code.size();
  for (const Statement& statement : code) figures[Figure::IssueCycles] += issue_slots(statement.mnemonic);
  figures[Figure::VectorRegisters] = registers_reached(code, 'v');
  figures[Figure::ScalarRegisters] = registers_reached(code, 's');
}

void count_evergreen(std::span<const Statement> code, Figures& figures) {
  constexpr unsigned slots_in_group = evergreen::trans_slot + 1;
  unsigned others = 0, operations = 0, groups = 0;
  for (const Statement& statement : code) {
    if (statement.is_in_clause && !starts_with_any(statement.mnemonic, {"TEX_", "VTX_"})) {
      ++operations;
      // A star marks the last of a group. llc's barrier has none, though it stands alone.
      groups += statement.text.contains('*') || statement.mnemonic == "GROUP_BARRIER";
    } else if (!statement.operands.starts_with("clause ")) {
      others += !llvm::is_contained({"PAD", "CF_END", "RETURN"}, statement.mnemonic);
    }
  }
  figures[Figure::Instructions] = std::max(groups + others, 1U);
  if (groups > 0) figures[Figure::SlotUse] = double(operations) / (groups * slots_in_group);
}

void count_listing(const Listing& listing, Architecture architecture, bool is_egc, Result& result) {
  result.listing = listing.text;
  result.has_loop = has_loop(listing.text);
  const std::vector<Statement> code = statements_in(listing.text);
  if (architecture != Architecture::X86) result.figures.erase(Figure::Spills);
  switch (architecture) {
  case Architecture::Gcn: return count_gcn(code, result.figures);
  case Architecture::Evergreen: return count_evergreen(code, result.figures);
  case Architecture::X86:
    if (!is_egc) result.figures[Figure::Spills] = listing.marked_spills;
    return count_x86(code, result.figures);
  }
}

/// Measures the functions of one output.
class Counter {
public:
  Counter(const Source& source, const Output& output, Compilation& compilation)
      : source_(source), output_(output), compilation_(compilation),
        target_(source.targeted.backend.make_target(*compilation.library, source.targeted.options)),
        listings_(split_assembly(output.assembly, source.architecture == Architecture::X86 ? '#' : ';')) {}

  void run() {
    for (const unsigned function : output_.functions) {
      Result& result = compilation_.results[function];
      const Listing listing = find(listings_, function);
      if (listing.text.empty() && !listings_.contains(source_.names[function]))
        result = {Status::Refused, {"the output has no code for it"}};
      else
        count_listing(listing, source_.architecture, compilation_.compiler->is_egc, result);
    }
    add_sizes();
    add_declared_resources();
  }

private:
  /// By the function's symbol, which is not its name if it is private or must not be mangled.
  template <class T>
  T find(const llvm::StringMap<T>& by_symbol, unsigned function) const {
    const StringRef name = StringRef(source_.names[function]).ltrim('\1');
    return by_symbol.lookup(by_symbol.contains(name) ? name.str() : ".L" + name.str());
  }

  /// A figure that cannot be had is a note on its function.
  void for_each_compiled(std::string_view figures, llvm::function_ref<void(unsigned, Figures&)> measure) {
    for (const unsigned function : output_.functions) {
      Result& result = compilation_.results[function];
      try {
        if (result.is_compiled()) measure(function, result.figures);
      } catch (const Error& error) {
        result.notes.push_back(fmt::format("no {}: {}", figures, error.what()));
      }
    }
  }

  void add_sizes() {
    llvm::StringMap<std::uint64_t> sizes;
    std::string failure = "the object does not give its size";
    try {
      TargetOptions options = source_.options_of(output_.functions[0]);
      options.triple = llvm::Triple::normalize(options.triple); // As llc states it to the assembler.
      sizes = symbol_sizes(
          source_.targeted.backend.make_target(*compilation_.library, options)->object(output_.assembly, {}));
    } catch (const Error& error) {
      failure = StringRef(error.what()).split('\n').first;
    }
    for_each_compiled("bytes", [&](unsigned function, Figures& figures) {
      const std::uint64_t bytes = find(sizes, function);
      if (bytes == 0) throw Error("{}", failure);
      figures[Figure::CodeBytes] = bytes;
      figures[Figure::Bytes] = bytes + find(listings_, function).constant_bytes;
    });
  }

  void add_declared_resources() {
    if (source_.architecture == Architecture::Gcn) {
      const gcn::simulator::Configs configs(output_.assembly);
      for_each_compiled("occupancy", [&](unsigned function, Figures& figures) {
        const ir::Function kernel = source_.targeted.module.signature(source_.numbers[function]);
        const gcn::Cpu cpu = gcn::find_cpu(source_.options_of(function));
        const gcn::simulator::Config config = configs.find(kernel, cpu);
        const unsigned waves = llvm::divideCeil(kernel.kernel->largest_group(), gcn::simulator::wave_size);
        figures[Figure::Occupancy] = occupancy(cpu, config, config.lds_bytes, waves);
        figures[Figure::Spills] = config.spills;
      });
    } else if (source_.architecture == Architecture::Evergreen) {
      const evergreen::Listing kernels(*target_, output_.assembly);
      for_each_compiled("registers", [&](unsigned function, Figures& figures) {
        figures[Figure::VectorRegisters] = kernels.read(source_.names[function]).declared.rows;
      });
    }
  }

  const Source& source_;
  const Output& output_;
  Compilation& compilation_;
  const std::unique_ptr<Target> target_;
  const llvm::StringMap<Listing> listings_;
};

} // namespace

void count_code(const Source& source, Compilation& compilation) {
  for (const Output& output : compilation.outputs) Counter(source, output, compilation).run();
}

double hidden_x86_cycles(std::string_view listing) {
  double cycles = 0;
  for (const Statement& statement : statements_in(listing)) {
    if (is_call(statement)) cycles += cycles_per_call;
    if (statement.mnemonic == "divq" || statement.mnemonic == "idivq") cycles += more_cycles_per_long_division;
  }
  return cycles;
}

} // namespace egc::bench
