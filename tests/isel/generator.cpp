#include "tests/isel/generator.h"

#include <random>

namespace egc::test {
namespace {

class Generator {
public:
  Generator(ToyProgram& program, unsigned seed, bool has_lanes)
      : program_(program), machine_(program.machine), random_(seed), has_lanes_(has_lanes) {}

  void fill(unsigned length, Flow flow) {
    keep({program_.argument(machine_.scalar, 0, 2), program_.argument(machine_.scalar, 3),
          program_.argument(machine_.vector, 1, 2)});
    keep(program_.add("ADD", {scalars(), scalars()}));
    if (flow == Flow::Any) any_flow(length / 4);
    if (flow == Flow::Lanes) region(length / 8);
    for (unsigned i = flow == Flow::None ? length : 8; i > 0; --i) step();
    Words results;
    for (unsigned i = below(5); i > 0; --i) results.push_back(scalars()[0]);
    program_.exit(results);
  }

private:
  using Pools = std::array<std::vector<Word>, max_locations>; // The words that may be used, in ascending order.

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
    case 4: return keep(has_lanes_ ? program_.add("VNOT", {vectors(2)}) : program_.add("GATHER", {vectors()}, pair));
    case 5: return keep(program_.add("SUB", {scalars(pair), scalars(pair)}, pair));
    case 6: return keep(program_.add("AND", {scalars(pair), scalars(pair)}, pair));
    case 7: return keep(program_.add("SHL", {scalars(), scalars()}));
    case 8: return keep(program_.add("MUL", {scalars(), scalars()}));
    case 9: return keep(program_.add("ADD", {scalars(), scalars()}));
    case 10: return keep(program_.add("ADC", {scalars(), flag()}));
    case 11: return keep(program_.add("PICK", {flag(), scalars(), scalars()}));
    case 12:
      if (has_lanes_) return;
      keep(program_.add("LOAD", {scalars(pair)}, size()));
      program_.last().results[0].early = below(2);
      return;
    case 13: return keep(program_.add("VLOAD", {scalars(size())}, 1 + below(4)));
    default:
      program_.add("STORE", {scalars(size()), vectors(1 + below(4))});
      program_.last().inputs[2].lingers = below(2) ? until_waited : below(3);
    }
  }

  void steps(unsigned most) {
    for (unsigned i = below(most + 1); i > 0; --i) step();
  }

  std::vector<LocationId> parameter_files(bool only_vectors) {
    std::vector<LocationId> files(below(8) ? below(4) : below(14));
    for (LocationId& file : files) file = only_vectors || below(2) ? machine_.vector : machine_.scalar;
    return files;
  }

  MachineEdge edge(BlockId target, std::span<const LocationId> files) {
    MachineEdge edge{target, {}};
    for (const LocationId file : files) edge.arguments.push_back(pick(file, 1)[0]);
    return edge;
  }

  void enter(std::span<const LocationId> files = {}) { keep({program_.enter(files, depth_)}); }
  MachineEdge& edge_of(BlockId block, unsigned index) { return program_.function.blocks[block].edges[index]; }

  /// Each block has an edge to the next, so it can use the words of all those before the first that jumps over it.
  void any_flow(unsigned blocks) {
    std::vector<std::vector<LocationId>> files(blocks + 1);
    for (auto& some : files) some = parameter_files(false);
    std::vector<std::optional<Pools>> available(blocks + 1);
    for (BlockId id = 0; id < blocks; ++id) {
      steps(8);
      const BlockId other = 1 + below(blocks);
      if (id == 0 || below(4) == 0 || (other <= id && !knows(*available[other]))) {
        program_.leave(BlockExit::Jump, {edge(id + 1, files[id + 1])});
      } else {
        program_.leave(BlockExit::Branch, {edge(id + 1, files[id + 1]), edge(other, files[other])}, flag()[0]);
        if (below(2)) std::swap(edge_of(id, 0), edge_of(id, 1));
        if (other > id) narrow(available[other]);
      }
      narrow(available[id + 1]);
      pools_ = *available[id + 1];
      enter(files[id + 1]);
    }
  }

  bool knows(const Pools& pools) const {
    return std::ranges::equal(pools_, pools, [](auto& all, auto& some) { return std::ranges::includes(all, some); });
  }

  void narrow(std::optional<Pools>& pools) const {
    if (!pools) pools = pools_;
    for (LocationId file = 0; file < max_locations; ++file)
      std::erase_if((*pools)[file], [&](Word word) { return !std::ranges::binary_search(pools_[file], word); });
  }

  void region(unsigned size) {
    for (steps(6); size > 0; steps(6)) {
      const unsigned inner = below(size--);
      size -= inner;
      if (below(3) == 0)
        loop(inner);
      else if (below(3) == 0)
        triangle(BlockExit::Branch, inner, flag()[0]);
      else if (below(2) == 0)
        triangle(BlockExit::If, inner, vectors()[0]);
      else
        if_else(inner);
    }
  }

  /// Unless `is_open`, the parameters have values on both edges. Gives those of the join.
  Words triangle(BlockExit exit, unsigned size, Word condition, bool is_open = false) {
    const auto files = parameter_files(exit != BlockExit::Branch);
    const BlockId start = program_.block();
    program_.leave(exit, {{start + 1, {}}, edge(0, files)}, condition);
    if (is_open) std::ranges::fill(edge_of(start, 1).arguments, no_word);
    const Pools outside = pools_;
    enter();
    region(size);
    program_.leave(BlockExit::Jump, {edge(edge_of(start, 1).target = program_.block() + 1, files)});
    pools_ = outside;
    const Words parameters = program_.enter(files, depth_);
    if (!is_open) keep({parameters});
    return parameters;
  }

  void if_else(unsigned size) {
    const Words from_arm = triangle(BlockExit::If, size / 2, vectors()[0], below(2) == 0);
    const BlockId middle = program_.block();
    triangle(BlockExit::Else, size - size / 2, no_word);
    for (Word& argument : edge_of(middle, 1).arguments)
      if (!from_arm.empty() && below(4) != 0) argument = from_arm[below(from_arm.size())];
  }

  /// Scalar values stay in a loop that lanes leave at different times.
  void loop(unsigned size) {
    const bool diverges = below(2);
    const auto files = parameter_files(false);
    const BlockId header = program_.block() + 1;
    program_.leave(BlockExit::Jump, {edge(header, files)});
    const Pools outside = pools_;
    ++depth_;
    enter(files);
    region(size);
    program_.leave(diverges ? BlockExit::Repeat : BlockExit::Branch, {edge(header, files), {program_.block() + 1, {}}},
                   diverges ? vectors()[0] : flag()[0]);
    for (const LocationId file : {machine_.scalar, machine_.flags})
      if (diverges) pools_[file] = outside[file];
    --depth_;
    enter();
  }

  ToyProgram& program_;
  const ToyMachine& machine_;
  std::mt19937 random_;
  const bool has_lanes_;
  Pools pools_;
  unsigned depth_ = 0;
};

} // namespace

void generate(ToyProgram& program, unsigned seed, unsigned length, Flow flow) {
  Generator(program, seed, flow == Flow::Lanes).fill(length, flow);
}

} // namespace egc::test
