#include "core/error.h"
#include "isel/allocate.h"
#include "tests/isel/toy_machine.h"

#include <doctest/doctest.h>
#include <llvm/ADT/Hashing.h>

#include <map>
#include <random>

using namespace egc;
using namespace egc::test;

namespace {

class Generator {
public:
  Generator(ToyProgram& program, unsigned seed) : program_(program), machine_(program.machine), random_(seed) {}

  void fill(unsigned length) {
    keep({program_.argument(machine_.scalar, 0, 2), program_.argument(machine_.scalar, 3),
          program_.argument(machine_.vector, 1, 2)});
    keep(program_.add("ADD", {scalars(), scalars()}));
    for (unsigned i = 0; i < length; ++i) step();
    Words results;
    for (unsigned i = below(5); i > 0; --i) results.push_back(scalars()[0]);
    program_.exit(results);
  }

private:
  unsigned below(unsigned limit) { return random_() % limit; }
  unsigned size() { return 1U << below(3); }

  void keep(const std::vector<Words>& results) {
    for (const Words& words : results)
      for (const Word word : words) pools_[program_.function.words[word].file].push_back(word);
  }

  /// Mostly recent words, often neighbours, sometimes with a hole.
  Words pick(LocationId file, unsigned count) {
    const std::vector<Word>& pool = pools_[file];
    Words words;
    for (std::size_t index = pool.size(); words.size() < count;) {
      if (++index >= pool.size() || below(3) == 0)
        index = pool.size() - 1 - below(std::min<unsigned>(pool.size(), below(8) ? 4 : 40));
      words.push_back(count > 1 && below(10) == 0 ? no_word : pool[index]);
    }
    return words;
  }
  Words scalars(unsigned count = 1) { return pick(machine_.scalar, count); }
  Words vectors(unsigned count = 1) { return pick(machine_.vector, count); }
  Words flag() { return pick(machine_.flags, 1); }

  void step() {
    const unsigned pair = 1 + below(2);
    switch (below(16)) {
    case 0: return keep({{program_.constant(below(2) ? machine_.scalar : machine_.vector, below(100))}});
    case 1: return keep(program_.add("NOT", {scalars(pair)}, pair));
    case 2: return keep(program_.add("VNOT", {vectors(pair)}, pair));
    case 3: return keep(program_.add("SPREAD", {scalars()}));
    case 4: return keep(program_.add("GATHER", {vectors()}, pair));
    case 5: return keep(program_.add("SUB", {scalars(pair), scalars(pair)}, pair));
    case 6: return keep(program_.add("AND", {scalars(pair), scalars(pair)}, pair));
    case 7: return keep(program_.add("SHL", {scalars(), scalars()}));
    case 8: return keep(program_.add("MUL", {scalars(), scalars()}));
    case 9: return keep(program_.add("ADD", {scalars(), scalars()}));
    case 10: return keep(program_.add("ADC", {scalars(), flag()}));
    case 11: return keep(program_.add("PICK", {flag(), scalars(), scalars()}));
    case 12:
      keep(program_.add("LOAD", {scalars(pair)}, size()));
      program_.last().results[0].early = below(2);
      return;
    case 13: return keep(program_.add("VLOAD", {scalars(size())}, 1 + below(4)));
    default:
      program_.add("STORE", {scalars(size()), vectors(1 + below(4))});
      program_.last().inputs[2].lingers = below(2) ? until_waited : below(3);
    }
  }

  ToyProgram& program_;
  const ToyMachine& machine_;
  std::mt19937 random_;
  std::array<std::vector<Word>, max_locations> pools_;
};

/// Runs a function with a hash for each instruction's meaning, and gives that of its effects and results.
/// Values pass through words before allocation, and only through registers after it.
class HashMachine {
public:
  HashMachine(const Library& library, bool is_allocated) : library_(library), is_allocated_(is_allocated) {}

  std::size_t run(const MachineFunction& function) {
    std::size_t memory = 0, hash = 0;
    for (const MachineInstruction& instruction : function.instructions) {
      std::vector<std::size_t> inputs;
      std::vector<std::size_t> moved;
      for (const MachineOperand& input : instruction.inputs) {
        std::size_t value = input.kind == MachineOperand::Immediate ? input.value.getZExtValue() : 0;
        for (unsigned i = 0; i < input.words.size(); ++i)
          value = llvm::hash_combine(value, moved.emplace_back(input.words[i] == no_word ? 0 : cell(input, i)));
        inputs.push_back(value);
      }
      if (instruction.role == MachineInstruction::Real &&
          library_.operations[library_.forms[instruction.form].instruction].commutative)
        std::ranges::sort(inputs);
      hash = llvm::hash_combine(instruction.form, instruction.reads_state == no_state ? 0 : memory,
                                llvm::hash_combine_range(inputs));
      if (instruction.writes_state != no_state) memory = hash;
      unsigned index = 0;
      for (const MachineOperand& result : instruction.results)
        for (unsigned i = 0; i < result.words.size(); ++i)
          cell(result, i) = instruction.role == MachineInstruction::Move ? moved[i] : hash + ++index;
    }
    return hash;
  }

private:
  std::size_t& cell(const MachineOperand& operand, unsigned i) {
    return cells_[{operand.location, is_allocated_ ? operand.reg + i : operand.words[i]}];
  }

  const Library& library_;
  bool is_allocated_;
  std::map<std::pair<LocationId, unsigned>, std::size_t> cells_;
};

bool passes_check(const MachineFunction& function, const ToyMachine& machine) {
  try {
    check_allocation(function, machine.library, machine.files);
    return true;
  } catch (const Error&) {
    return false;
  }
}

} // namespace

TEST_CASE("random programs keep their meaning") {
  unsigned spills = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    const ToyMachine machine(8 + seed % 5 * 4, 128);
    ToyProgram program(machine);
    Generator(program, seed).fill(seed % 100);
    const std::size_t expected = HashMachine(machine.library, false).run(program.function);
    program.compile();
    REQUIRE(HashMachine(machine.library, true).run(program.function) == expected);
    for (const MachineInstruction& instruction : program.function.instructions)
      spills += instruction.role == MachineInstruction::Move && instruction.results[0].location == machine.stack;
  }
  CHECK(spills > 100);
}

TEST_CASE("the checker refuses every mutation that changes the meaning") {
  unsigned harmful = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const ToyMachine machine(8, 64);
    ToyProgram program(machine);
    Generator(program, seed).fill(30);
    program.compile();
    if (program.function.instructions.size() < 4) continue;
    const std::size_t expected = HashMachine(machine.library, true).run(program.function);
    std::mt19937 random(seed);
    for (unsigned trial = 0; trial < 20; ++trial) {
      MachineFunction mutant = program.function;
      const auto victim = mutant.instructions.begin() + 1 + random() % (mutant.instructions.size() - 3);
      auto& operands = random() % 2 ? victim->inputs : victim->results;
      switch (trial % 3) {
      case 0: mutant.instructions.erase(victim); break;
      case 1: std::swap(victim[0], victim[1]); break;
      default: operands[random() % operands.size()].reg ^= 1 << random() % 3;
      }
      if (HashMachine(machine.library, true).run(mutant) == expected) continue;
      ++harmful;
      CHECK_FALSE(passes_check(mutant, machine));
    }
  }
  CHECK(harmful > 500);
}

TEST_CASE("the checker refuses each broken constraint") {
  ToyMachine machine;
  ToyProgram program(machine);
  program.add("NOT", {program.argument(machine.scalar, 2, 2)}, 2);
  program.exit();
  program.compile();
  MachineOperand& result = program.function.instructions[1].results[0];
  result.reg = 2;
  REQUIRE(passes_check(program.function, machine));
  SUBCASE("alignment") {
    result.reg = 5;
  }
  SUBCASE("range") {
    result.reg = 16;
  }
  SUBCASE("fixed") {
    result.fixed = 4;
  }
  SUBCASE("early") {
    result.early = true;
  }
  SUBCASE("reserved") {
    std::erase(machine.files[machine.scalar].order, 3);
  }
  SUBCASE("tied") {
    result.tied = 0;
    result.reg = 4;
  }
  SUBCASE("channel") {
    machine.files[machine.scalar].channels = 4;
    program.function.words[result.words[0]].channel = 0;
  }
  CHECK_FALSE(passes_check(program.function, machine));
}
