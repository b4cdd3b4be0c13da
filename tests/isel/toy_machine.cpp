#include "tests/isel/toy_machine.h"

#include "isel/allocate.h"
#include "rules/compile.h"

#include <bit>
#include <numeric>

namespace egc::test {
namespace {

// The scheduler and the allocator see only the operands' constraints, so the meanings just have to be well typed.
constexpr const char* toy_rules = R"(
location scalar bits 32 upto 128 align 4 uniform
location vector bits 32 upto 128
location flags bits 1 uniform opaque
location stack bits 32 upto 128 uniform
location scratch bits 32 upto 128
immediate number(i32 #c) = 1 == 1

template toy(name, inputs, results, meaning, cycles) {
  inst $name($inputs) -> $results
    manual
    sem  $meaning
    asm  "$name"
    cost latency $cycles, throughput 1, bytes 4
}
toy(SET, number i32 #c, (scalar i32 %r), %r = #c, 1)
toy(VSET, number i32 #c, (vector i32 %r), %r = #c, 1)
toy(NOT, scalar i32 %a, (scalar i32 %r), {%r = xor %a, -1}, 1)
toy(VNOT, vector i32 %a, (vector i32 %r), {%r = xor %a, -1}, 1)
toy(SPREAD, scalar i32 %a, (vector i32 %r), %r = %a, 1)
toy(GATHER, vector i32 %a, (scalar i32 %r early), %r = %a, 1)
toy(SUB, {scalar i32 %a, scalar i32 %b}, (scalar i32 %r tied %a), {%r = sub %a, %b}, 1)
toy(AND, {scalar i32 %a, scalar i32 %b}, (scalar i32 %r tied %a) commutative, {%r = and %a, %b}, 1)
toy(SHL, {scalar i32 %a, scalar@1 i32 %b}, (scalar i32 %r tied %a), {%r = shl %a, %b}, 1)
toy(MUL, {scalar@0 i32 %a, scalar i32 %b}, (scalar@0 i32 %r, scalar@2 i32 %h) commutative,
    {%r = mul %a, %b  %h = and %a, %b}, 3)
toy(ADD, {scalar i32 %a, scalar i32 %b}, (scalar i32 %r, flags i1 %c), {%r = add %a, %b  %c = icmp ult %r, %a}, 1)
toy(ADC, {scalar i32 %a, flags i1 %f}, (scalar i32 %r, flags i1 %c),
    {%r = add %a, (zext %f to i32)  %c = icmp ult %r, %a}, 1)
toy(PICK, {flags i1 %f, scalar i32 %a, scalar i32 %b}, (scalar i32 %r), {%r = select %f, %a, %b}, 1)
toy(TEST, {mem %m, scalar i32 %p}, (flags i1 %f), {%f = icmp eq (load i32 %m, %p align 4 space 0), 0}, 1)
toy(LOAD, {mem %m, scalar i32 %p}, (scalar i32 %r), {%r = load i32 %m, %p align 4 space 0}, 100)
toy(VLOAD, {mem %m, scalar i32 %p}, (vector i32 %r), {%r = load i32 %m, %p align 4 space 0}, 400)
toy(STORE, {mem %m, scalar i32 %p, vector i32 %v}, (mem %n), {%n = store i32 %m, %p, %v align 4 space 0}, 1)
)";

const Library& toy_library() {
  static const Library library = Library::own(compile_rules(std::vector<RuleSource>{{"toy.egr", toy_rules}}));
  return library;
}

RegisterFile file_of(RegisterFile::Kind kind, unsigned count) {
  RegisterFile file{.kind = kind, .order = std::vector<std::int16_t>(count), .count = count, .comfortable = count};
  std::iota(file.order.begin(), file.order.end(), 0);
  return file;
}

} // namespace

ToyMachine::ToyMachine(unsigned scalar_count, unsigned vector_count)
    : Target(toy_library()), scalar(library.location("scalar")), vector(library.location("vector")),
      flags(library.location("flags")), stack(library.location("stack")), scratch(library.location("scratch")) {
  files[scalar] = file_of(RegisterFile::Ordinary, scalar_count);
  files[scalar].spill_file = stack;
  files[vector] = file_of(RegisterFile::Ordinary, vector_count);
  files[flags] = file_of(RegisterFile::Flags, 1);
  files[stack] = files[scratch] = file_of(RegisterFile::Ordinary, 1024);
}

ToyProgram::ToyProgram(const ToyMachine& machine) : machine(machine) {
  function.instructions.push_back({.role = MachineInstruction::Entry});
  function.state_count = 1;
  function.blocks.emplace_back();
}

MachineOperand ToyProgram::registers(LocationId file, const Words& words) const {
  MachineOperand operand;
  operand.kind = MachineOperand::Registers;
  operand.location = file;
  operand.words.assign(words);
  operand.alignment = std::min<unsigned>(std::bit_ceil(words.size()), machine.library.locations[file].max_alignment);
  return operand;
}

Words ToyProgram::new_words(LocationId file, unsigned size) {
  Words words(size);
  for (Word& word : words) word = function.add_word(file);
  return words;
}

Words ToyProgram::argument(LocationId file, int reg, unsigned size) {
  MachineOperand& result = function.instructions[0].results.emplace_back(registers(file, new_words(file, size)));
  result.fixed = reg;
  return {result.words.begin(), result.words.end()};
}

Word ToyProgram::constant(LocationId file, unsigned number) {
  const Word word = value(file == machine.scalar ? "SET" : "VSET", {});
  last().inputs[0].value = llvm::APInt(32, number);
  return word;
}

std::vector<Words> ToyProgram::add(std::string_view name, const std::vector<Words>& inputs, unsigned result_size) {
  const Library& library = machine.library;
  MachineInstruction instruction{.form = library.operations[library.find_operation(name).value()].forms.first};
  const Form& form = library.forms[instruction.form];
  auto next_input = inputs.begin();
  for (const OperandForm& place : library[form.inputs]) {
    MachineOperand& input = instruction.inputs.emplace_back();
    if (place.locations)
      input = registers(std::countr_zero(place.locations), *next_input++);
    else if (place.immediates)
      input.kind = MachineOperand::Immediate;
    else
      instruction.reads_state = function.state_count - 1;
    input.fixed = place.fixed;
  }
  std::vector<Words> results;
  for (const OperandForm& place : library[form.results]) {
    MachineOperand& result = instruction.results.emplace_back();
    if (!place.locations) {
      instruction.writes_state = function.state_count++;
      continue;
    }
    const LocationId file = std::countr_zero(place.locations);
    result = registers(file, results.emplace_back(new_words(file, file == machine.flags ? 1 : result_size)));
    result.tied = place.tied;
    result.fixed = place.fixed;
    result.early = place.early;
  }
  function.instructions.push_back(std::move(instruction));
  return results;
}

void ToyProgram::exit(const Words& results) {
  function.instructions.push_back({.role = MachineInstruction::Exit, .reads_state = function.state_count - 1});
  for (unsigned i = 0; i < results.size(); ++i)
    last().inputs.emplace_back(registers(machine.scalar, {results[i]})).fixed = i;
}

void ToyProgram::leave(BlockExit exit, std::initializer_list<MachineEdge> edges, Word condition) {
  function.instructions.push_back({.role = MachineInstruction::Exit, .reads_state = function.state_count - 1});
  if (condition != no_word) last().inputs.push_back(registers(function.words[condition].file, {condition}));
  function.blocks.back().exit = exit;
  function.blocks.back().edges = edges;
}

Words ToyProgram::enter(std::span<const LocationId> parameters, unsigned loop_depth) {
  function.instructions.push_back({.role = MachineInstruction::Entry, .writes_state = function.state_count++});
  MachineBlock& block = function.blocks.emplace_back();
  block.loop_depth = loop_depth;
  for (const LocationId file : parameters) block.parameters.push_back(function.add_word(file));
  return block.parameters;
}

void ToyProgram::compile() {
  machine.schedule(function);
  allocate(function, machine.library, machine.files);
  check_allocation(function, machine.library, machine.files);
}

std::string_view ToyProgram::name(const MachineInstruction& instruction) const {
  const Library& library = machine.library;
  if (instruction.role != MachineInstruction::Real) return instruction.role == MachineInstruction::Move ? "move" : "";
  return library[library.operations[library.forms[instruction.form].instruction].name];
}

std::string ToyProgram::listing() const {
  std::string text;
  for (const MachineInstruction& instruction : function.instructions)
    if (!name(instruction).empty()) text.append(text.empty() ? "" : " ").append(name(instruction));
  return text;
}

unsigned ToyProgram::count(std::string_view wanted) const {
  return std::ranges::count_if(function.instructions, [&](auto& instruction) { return name(instruction) == wanted; });
}

} // namespace egc::test
