#include "isel/allocate/homes.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>

namespace egc {
namespace {

// In instructions.
#define crowding_cost TUNE("CROWD", 1.5F)
#define saving_cost TUNE("SAVE", 0.3F)
#define link_move_cost TUNE("LMOVE", 0.7F)
#define wanted_cost TUNE("WANT", 0.3F)

constexpr Time longest_look = 256;
constexpr unsigned most_looks = 4;

RegisterSet union_over(const std::vector<RegisterSet>& sets, Span span) {
  RegisterSet all = 0;
  for (Time time = span.from; time <= span.to; ++time) all |= sets[time];
  return all;
}

RegisterSet union_over(const std::vector<RegisterSet>& sets, const Piece& piece) {
  RegisterSet all = 0;
  for (const Piece::Stay& stay : piece.stays) all |= union_over(sets, stay.span);
  return all;
}

/// What a register would save, for the time that it takes.
float priority(const Piece& piece) {
  float length = 0;
  for (const Piece::Stay& stay : piece.stays) length += float(stay.span.to - stay.span.from);
  return piece.in_memory / std::pow(length + TUNE("LEN", 20), TUNE("POW", 0.5F));
}

} // namespace

Homes::Homes(const MachineFunction& function, const Library& library, const RegisterFiles& files,
             const Liveness& liveness, const Lifetimes& lives)
    : webs(function, library, files, liveness, lives), pieces_(function, library, liveness, lives, webs),
      choices_(pieces_.all.size()), first_homes_(webs.all.size(), none), slots_(webs.all.size(), none) {
  for (LocationId file = 0; file < max_locations; ++file) {
    files_[file].taken.resize(webs.demands[file].fixed.size());
    files_[file].wanted = files_[file].taken;
  }
  std::vector<std::pair<float, PieceId>> order;
  for (const auto [id, piece] : llvm::enumerate(pieces_.all)) order.emplace_back(-priority(piece), id);
  llvm::sort(order);
  for (const PieceId id : llvm::make_second_range(order)) choose(id, files[webs.all[pieces_.all[id].web].file]);
}

RegisterSet Homes::taken(LocationId file, Span span) const {
  return union_over(files_[file].taken, Span{span.from, std::min(span.to, span.from + longest_look)});
}

unsigned Homes::slot(Word word) {
  int& slot = slots_[webs.of(word)];
  if (slot != none) return slot;
  const Web& web = webs.all[webs.of(word)];
  std::vector<Time>& ends = files_[web.file].slot_ends;
  slot = int(llvm::find_if(ends, [&](Time end) { return end < web.hull.from; }) - ends.begin());
  if (slot == int(ends.size())) ends.emplace_back();
  ends[slot] = web.hull.to;
  return slot;
}

/// A piece that is still to be placed will follow this one if that costs it less than a move.
void Homes::price_link(Piece::Link link, std::array<float, max_homes>& in_register, float& in_memory) {
  Choice& choice = choices_[link.other];
  if (choice.is_made) {
    in_memory += choice.home == none ? -link.weight : (1 - link_move_cost) * link.weight;
    if (choice.home != none) in_register[choice.home] -= link_move_cost * link.weight;
    return;
  }
  const Piece& other = pieces_.all[link.other];
  if (choice.looks < most_looks) {
    ++choice.looks;
    choice.taken = union_over(files_[webs.all[other.web].file].taken, other);
  }
  const float best = std::min(other.in_memory, std::ranges::min(other.in_register));
  for (unsigned reg = 0; reg < max_homes; ++reg)
    if ((choice.taken >> reg & 1) == 0)
      in_register[reg] -= std::max(0.F, link_move_cost * link.weight - (other.in_register[reg] - best));
}

/// The first piece of a web to get a register looks for one that the others could have too.
void Homes::favour_whole_web(PieceId id, std::array<float, max_homes>& costs) const {
  const Piece& piece = pieces_.all[id];
  std::array<float, max_homes> regrets{};
  for (const Piece& other : pieces_.of(piece.web)) {
    if (&other == &piece) continue;
    float moves = 0;
    for (const Piece::Link link : other.links) moves += link_move_cost * link.weight;
    const RegisterSet taken = union_over(files_[webs.all[piece.web].file].taken, other);
    const float best = std::ranges::min(other.in_register);
    for (unsigned reg = 0; reg < max_homes; ++reg)
      regrets[reg] += taken >> reg & 1 ? moves : std::min(moves, other.in_register[reg] - best);
  }
  float own_moves = 0;
  for (const Piece::Link link : piece.links) own_moves += link_move_cost * link.weight;
  const float worst = std::ranges::max(regrets), scale = worst > own_moves ? own_moves / worst : 1;
  for (unsigned reg = 0; reg < max_homes; ++reg) costs[reg] -= TUNE("WHOLE", 0.5F) * scale * (worst - regrets[reg]);
}

void Homes::choose(PieceId id, const RegisterFile& registers) {
  const Piece& piece = pieces_.all[id];
  const LocationId location = webs.all[piece.web].file;
  const File& file = files_[location];
  const std::vector<std::int16_t>& locals = webs.demands[location].locals;
  choices_[id].is_made = true;

  float least = piece.in_memory;
  RegisterSet taken = 0, wanted = 0;
  for (const Piece::Stay& stay : piece.stays) {
    int most = 0;
    for (Time time = stay.span.from; time <= stay.span.to; ++time) {
      taken |= file.taken[time];
      wanted |= file.wanted[time];
      most = std::max(most, locals[time] + std::popcount(file.taken[time]));
    }
    if (std::popcount(taken) == int(registers.order.size())) return;
    if (most >= int(registers.order.size())) least -= crowding_cost * stay.weight;
  }
  if (first_homes_[piece.web] != none) wanted &= ~(1U << first_homes_[piece.web]);

  std::array<float, max_homes> costs = piece.in_register;
  for (const Piece::Link link : piece.links) price_link(link, costs, least);
  if (first_homes_[piece.web] == none && !piece.links.empty()) favour_whole_web(id, costs);
  int home = none;
  for (const auto [rank, reg] : llvm::enumerate(registers.order)) {
    const bool must_be_saved = rank >= registers.comfortable && (file.used >> reg & 1) == 0;
    const float cost = costs[reg] + (must_be_saved ? saving_cost : 0) + (wanted >> reg & 1 ? wanted_cost : 0);
    if ((taken >> reg & 1) != 0 || cost > least || (cost == least && home != none)) continue;
    least = cost;
    home = reg;
  }
  if (home != none) take(id, home);
}

void Homes::take(PieceId id, int home) {
  const Piece& piece = pieces_.all[id];
  const Web& web = webs.all[piece.web];
  File& file = files_[web.file];
  const auto mark = [&](std::vector<RegisterSet>& sets, Span span) {
    for (Time time = span.from; time <= span.to; ++time) sets[time] |= 1U << home;
  };
  choices_[id].home = std::int8_t(home);
  file.used |= 1U << home;
  for (const Piece::Stay& stay : piece.stays) mark(file.taken, stay.span);
  if (first_homes_[piece.web] != none || piece.links.empty()) return;
  first_homes_[piece.web] = std::int8_t(home);
  for (const Span span : web.spans) mark(file.wanted, span);
}

} // namespace egc
