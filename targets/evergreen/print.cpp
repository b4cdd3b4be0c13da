#include "targets/evergreen/print.h"

#include "core/error.h"
#include "isel/assembly.h"
#include "isel/print.h"
#include "targets/evergreen/private_memory.h"
#include "targets/evergreen/program.h"
#include "targets/gpu/layout.h"
#include "targets/gpu/sections.h"

namespace egc::evergreen {

namespace {

constexpr unsigned lds_bytes = 32768;

void print_window(const ClauseText& clause, unsigned which, std::string& out) {
  print_to(out, ", KC", which, '[');
  if (which < clause.windows.size) {
    const unsigned first = clause.windows.values[which] * window_dwords / channels;
    print_to(out, "CB0:", first, '-', first + window_dwords / channels);
  }
  out += ']';
}

/// Addresses count 64-bit slots. A fetch takes two and must start at an even one, so fetch clauses come first.
void print_steps(std::span<const ControlStep> steps, std::string& out) {
  std::vector<unsigned> addresses{0};
  unsigned fetch_slots = 0;
  for (const ControlStep& step : steps) {
    addresses.push_back(addresses.back() + (step.kind != ControlStep::Dropped));
    if (step.kind == ControlStep::Fetch) fetch_slots += 2 * step.clause.size;
  }
  unsigned fetch_address = (addresses.back() + 2) / 2 * 2, alu_address = fetch_address + fetch_slots;

  std::string fetch_clauses, alu_clauses;
  for (const ControlStep& step : steps) {
    if (step.kind == ControlStep::Dropped) continue;
    const ClauseText& clause = step.clause;
    out += '\t';
    out += step.text;
    if (step.kind == ControlStep::Alu) {
      print_to(out, ' ', clause.size - 1, ", @", alu_address);
      for (const unsigned which : {0, 1}) print_window(clause, which, out);
      print_to(alu_clauses, "\tALU clause starting at ", alu_address, ":\n", clause.text);
      alu_address += clause.size;
    } else if (step.kind == ControlStep::Fetch) {
      print_to(out, ' ', clause.size - 1, " @", fetch_address);
      print_to(fetch_clauses, "\tFetch clause starting at ", fetch_address, ":\n", clause.text);
      fetch_address += 2 * clause.size;
    }
    if (step.has_end_flag) out += &step == &steps.back() ? ", 1" : ", 0";
    if (step.target) print_to(out, " @", addresses[*step.target]);
    if (step.pops) print_to(out, " POP:", *step.pops);
    out += '\n';
  }
  out += addresses.back() % 2 == 0 ? "\tCF_END\n\tPAD\n" : "\tCF_END\n";
  out += fetch_clauses;
  out += alu_clauses;
}

} // namespace

void print_kernel(const ir::Function& function, const MachineFunction& code, const Target& target, const Isa& isa,
                  std::string& out) {
  const std::uint64_t local_bytes = lay_out_local(function).bytes;
  if (local_bytes > lds_bytes)
    throw Error("its local variables take {} bytes, and the LDS has {}", local_bytes, lds_bytes);
  const Program program = make_program(function, code, target, isa);
  const unsigned rows = std::max({program.rows, private_rows(function), 1U});
  print_config(
      {{program_resources, rows | program.stack_entries << 8}, {shader_control, 0}, {lds_allocation, local_bytes / 4}},
      out);
  begin_kernel(function, out);
  print_steps(program.steps, out);
  end_function(function, out);
}

} // namespace egc::evergreen
