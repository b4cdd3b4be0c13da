#include "isel/allocate/placement.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace egc {
namespace {

// All but the first two stand for one instruction. Their order breaks the ties.
constexpr float long_form_cost = 0.1F; // Missing a shorter encoding.
constexpr float duplicate_cost = 0.4F; // Losing a second copy of a word, which a later list might have used.
constexpr float wait_cost = 0.8F;      // Writing a register that lingers.
constexpr float rival_cost = 0.9F;     // Keeping another word from starting where it will be needed.
constexpr float later_copy_cost = 0.95F;
constexpr float present_copy_cost = 1;
constexpr float eviction_cost = 1.2F;
constexpr float away_cost = 2; // Not being at home: enough to evict a word that is not.
/// Where registers have channels, a move would come between groups that forward their results.
constexpr float regrouping_cost = 100;

constexpr unsigned most_goals = 8, most_holders = 16, most_joins = 8;

/// The costs that a window pays once, however many of its registers cause them.
struct Surcharges {
  bool waits = false;
  float excess = 0;

  void add(const Registers& registers, Slot slot, Time write) {
    waits |= registers.lingers(slot, write);
    excess = std::max(excess, registers.excess_cost(slot));
  }
  float cost() const { return (waits ? wait_cost : 0) + excess; }
};

void improve(Placement& best, Slot start, float cost) {
  if (cost < best.cost) best = {start, cost};
}

} // namespace

Placer::Placer(const MachineFunction& function, const Library& library, const RegisterFiles& files, Lifetimes& lives,
               Registers& registers, Homes* homes)
    : function_(function), library_(library), files_(files), lives_(lives), registers_(registers), homes_(homes),
      planned_(function.words.size(), no_slot), expected_(planned_) {
  for (LocationId file = 0; homes && file < max_locations; ++file)
    for (RegisterSet used = homes->used(file); used != 0; used &= used - 1)
      registers[registers.base(file) + std::countr_zero(used)].costly = false;
}

Slot Placer::home(Word word, BlockId block) const {
  const int number = homes_ ? homes_->at(word, block) : Homes::none;
  return number == Homes::none ? no_slot : registers_.base(function_.words[word].file) + number;
}

Slot Placer::own_slot(Word word) {
  const LocationId file = *files_[function_.words[word].file].spill_file;
  return registers_.base(file) + Slot(registers_.count(file) + homes_->slot(word));
}

bool Placer::is_needed_soon(Word word, Time now) {
  const Use* next = lives_.next_use(word, now);
  return next && next->operand->kind == MachineOperand::Registers && next->time <= lives_.exit_time(lives_.block()) &&
         next->time < lives_.next_call(now);
}

Slot Placer::destination(Word word) const {
  if (const Slot slot = home(word); slot != no_slot) return slot;
  for (unsigned joins = 0; joins < most_joins && (word = lives_[word].destination) != no_word; ++joins)
    if (expected_[word] != no_slot) return expected_[word];
  return no_slot;
}

void Placer::announce_fixed(MachineOperand& operand, bool is_input, Time time) {
  Slot slot = registers_.base(file_of(operand.location)) + (operand.reg = operand.fixed);
  for (const Word word : operand.words) {
    if (word != no_word) {
      const Word founder = lives_[word].founder;
      const Life& life = lives_[founder];
      if (is_input)
        registers_.claim(slot, {founder, life.starts_fixed || is_in_web(word) ? time : life.start, time, time});
      else
        registers_.claim(slot, {founder, life.start, time + 1, time + 1});
      planned_[founder] = slot;
    } else if (!is_input) {
      registers_.claim(slot, {lives_.junk(), time + 1, time + 1, time + 1});
    }
    ++slot;
  }
}

// Candidates

bool Placer::is_window(LocationId file, int first, std::span<const Word> words, unsigned alignment) const {
  if (first < 0 || first + words.size() > registers_.count(file) || (alignment > 1 && first % alignment)) return false;
  if (const unsigned channels = files_[file].channels; channels > 1)
    for (unsigned i = 0; i < words.size(); ++i) {
      const int channel = words[i] == no_word ? -1 : function_.words[words[i]].channel;
      if (channel >= 0 && (first + i) % channels != unsigned(channel)) return false;
    }
  return true;
}

bool Placer::is_preferred(LocationId location, int first) const {
  return location != file_of(location) && llvm::is_contained(files_[location].order, first);
}

bool Placer::is_idle(Slot slot) {
  const Register& reg = registers_[slot];
  return (reg.held == no_word || lives_[reg.held].last < now_) && reg.read == no_word && reg.written == no_word &&
         reg.first_claim < 0 && !registers_.lingers(slot, now_) && promised_ == 0 &&
         (!reg.is_clobbered || lives_.next_call(now_) == never);
}

/// Whether a word can still be defined in `slot`.
bool Placer::is_unborn(Word word, Slot slot) const {
  const Word founder = lives_[word].founder;
  if (const Slot home = destination(word); home != no_slot) return lives_[word].start >= now_ && home == slot;
  return lives_[founder].start >= now_ && (planned_[founder] == no_slot || planned_[founder] == slot);
}

/// Tries the registers in their order. Idle ones are all alike, so a long enough run of them ends the search.
void Placer::scan(LocationId file, unsigned width, float good_enough, const Placement& best, auto consider) {
  const Slot base = registers_.base(file);
  const unsigned enough = 2 * width + files_[file].channels;
  unsigned idle = 0;
  for (const std::int16_t number : registers_.order(file)) {
    if (best.cost <= good_enough || (idle >= enough && best.start != no_slot)) return;
    consider(number);
    idle = is_idle(base + number) ? idle + 1 : 0;
  }
}

/// The starts at which a list would find one of its words in place.
void Placer::for_each_implied_start(const MachineOperand& list, auto consider) {
  const LocationId file = file_of(list.location);
  llvm::SmallVector<int, 16> seen;
  const auto offer = [&](int first) {
    if (llvm::is_contained(seen, first)) return false;
    seen.push_back(first);
    return consider(first);
  };
  if (list.reg >= 0 && offer(list.reg)) return;
  for (unsigned position = 0; position < list.words.size(); ++position) {
    const Word word = list.words[position];
    if (word == no_word) continue;
    unsigned tried = 0;
    bool done = false;
    const auto from = [&](Slot slot) {
      done = registers_[slot].file == file && offer(registers_.number(slot) - int(position));
      return done || ++tried == most_holders;
    };
    const bool is_to_come = lives_[word].start >= now_;
    if (const Slot planned = planned_[lives_[word].founder]; is_to_come && planned != no_slot)
      from(planned);
    else
      registers_.find_holder(word, from);
    if (const Slot home = is_to_come ? destination(word) : expected_[word]; !done && home != no_slot) from(home);
    if (done) return;
  }
}

// Costs

bool Placer::has_duplicate(Slot slot, Word word) const {
  const auto is_duplicate = [&](Slot other) {
    return other != slot && registers_[other].file == registers_[slot].file && registers_.keeps(other);
  };
  return registers_.find_holder(word, is_duplicate) != no_slot;
}

/// Of overwriting `word` in `slot` at `time`. Among evictions, that of the word needed last is the cheapest.
float Placer::displacement_cost(Slot slot, Word word, Time time) {
  if (word == no_word) return 0;
  const Life& life = lives_[word];
  if ((life.last > now_ ? life.line_last : life.last) < time) return 0;
  const Register& reg = registers_[slot];
  const bool must_return = is_in_web(word) ? home(word) == slot && life.last > lives_.exit_time(lives_.block())
                                           : reg.expected == word && now_ <= reg.expected_until;
  const float return_cost = must_return ? later_copy_cost : 0;
  if (has_duplicate(slot, word)) return duplicate_cost + return_cost;
  if (files_[reg.file].channels > 1) return regrouping_cost;
  const auto is_spill = [&](Slot other) { return registers_[other].file != reg.file; };
  const bool is_saved = life.constant || registers_.find_holder(word, is_spill) != no_slot;
  if (is_in_web(word) && home(word) == no_slot && !is_needed_soon(word, now_))
    return duplicate_cost + 2 / (lives_.distance(word, now_) + 8);
  return eviction_cost + return_cost + (is_saved ? 2 : 4) / (lives_.distance(word, now_) + 8);
}

float Placer::claim_cost(Slot slot, Word word, Time from, Time to) {
  if (word != no_word && destination(word) == slot) return 0;
  to = std::max(from, std::min(to, horizon_));
  if (registers_[slot].is_clobbered && lives_.next_call(from) <= to) return eviction_cost;
  if (promised_ != 0 && files_[registers_[slot].file].has_homes && (promised_ >> registers_.number(slot) & 1) != 0)
    return eviction_cost;
  const Claim* rival = registers_.rival_claim(slot, word == no_word ? word : lives_[word].founder, from, to, now_);
  return !rival ? 0 : from <= rival->due && rival->due <= to ? eviction_cost : rival_cost;
}

/// A word of a web that is away from home only stays until its next use.
void Placer::look_ahead(std::span<const Word> words) {
  horizon_ = never;
  promised_ = 0;
  const Word word = words.empty() ? no_word : words[0];
  if (!homes_ || word == no_word || !files_[function_.words[word].file].has_homes) return;
  if (is_in_web(word)) horizon_ = is_needed_soon(word, now_) ? lives_.next_use(word, now_)->time : now_ + 1;
  const Time end = std::min({horizon_, lives_[word].line_last, lives_.exit_time(lives_.block())});
  promised_ = homes_->taken(function_.words[word].file, {now_ + 1, end});
}

float Placer::input_cost(const MachineOperand& input, Slot slot, bool may_evict) {
  float cost = 0;
  Surcharges surcharges;
  for (const Word word : input.words) {
    const Register& reg = registers_[slot++];
    if (word == no_word) continue;
    if (reg.written_early || (reg.read != no_word && reg.read != word)) return impossible;
    if (reg.when_read() == word) continue;
    if (!reg.allocatable) return impossible;
    const float displacement = displacement_cost(slot - 1, reg.held, now_);
    if (displacement > 0 && !may_evict) return impossible;
    cost += present_copy_cost + displacement;
    if (is_in_web(word) && home(word) != slot - 1)
      cost += claim_cost(slot - 1, word, now_, never) / 2 + (home(word) == no_slot ? 0 : later_copy_cost);
    surcharges.add(registers_, slot - 1, now_);
  }
  return cost + surcharges.cost();
}

float Placer::own_cost(const Request& request, Slot start, bool preferred) {
  float cost = 0;
  Surcharges surcharges;
  for (unsigned i = 0; i < request.tied.size(); ++i) {
    const Register& reg = registers_[start + i];
    const Word word = request.tied[i];
    if (word == no_word) continue;
    if (reg.written_early || (reg.read != no_word && reg.read != word)) return impossible;
    if (reg.when_read() == word) continue;
    if (!reg.allocatable && !preferred) return impossible;
    cost += present_copy_cost + displacement_cost(start + i, reg.held, now_);
  }
  for (unsigned i = 0; i < request.words.size(); ++i) {
    const Slot slot = start + i;
    const Register& reg = registers_[slot];
    if ((!reg.allocatable && !preferred) || reg.written != no_word) return impossible;
    if (request.kind != Request::Result && reg.read != no_word) return impossible;
    const bool copied_in = i < request.tied.size() && request.tied[i] != no_word && request.tied[i] != reg.when_read();
    const Time time = now_ + (request.kind == Request::Result);
    const Word word = request.words[i], occupant = reg.when_read();
    if (!copied_in) {
      // A word that is only moved out makes room too, except for a spill: that could need a move within memory.
      const bool is_spill = request.kind == Request::Rescue && reg.file != function_.words[word].file;
      const float displacement = displacement_cost(slot, occupant, now_ + !is_spill);
      if (request.kind == Request::Rescue && displacement > 0 && !lives_[occupant].constant &&
          !has_duplicate(slot, occupant) && home(word) != slot)
        return impossible;
      cost += displacement;
    }
    cost += claim_cost(slot, word, time, word == no_word ? time : lives_[word].line_last);
    surcharges.add(registers_, slot, now_);
  }
  return cost + surcharges.cost();
}

/// A word that many lingering lists share, such as the zeros in {x, 0, y, 0}, is worth having in several windows that
/// take turns: k of them need one wait for every k lists, or none if the lingering is short.
float Placer::copy_cost(const Use& use, Word word) {
  const MachineOperand& list = *use.operand;
  const Use* next = list.lingers > 0 ? lives_.next_use(word, now_) : nullptr;
  if (!next || next->later_lists < 2) return later_copy_cost;
  float holders = 0;
  registers_.find_holder(word, [&](Slot) { return ++holders == 4 * most_holders; });
  const float places = std::ranges::count(list.words, word);
  const float windows = std::max(holders / places, 1.F), lists = float(next->later_lists) / places;
  const float waits_saved = list.lingers == until_waited ? lists / (windows * (windows + 1)) : lists;
  return later_copy_cost / std::max(waits_saved, 1.F);
}

/// Of having a later input start at register `first`.
float Placer::future_cost(const Use& use, LocationId file, int first) {
  const MachineOperand& list = *use.operand;
  if (!is_window(file, first, list.words, list.alignment)) return impossible;
  float cost = 0;
  Surcharges surcharges, paid;
  Slot slot = registers_.base(file) + first - 1;
  for (const Word word : list.words) {
    const Register& reg = registers_[++slot];
    if (word == no_word) continue;
    const Life& life = lives_[word];
    const Word occupant = reg.afterwards();
    if (occupant != no_word && lives_[occupant].founder == life.founder) {
      if (reg.written != no_word)
        for (Surcharges* sum : {&surcharges, &paid}) sum->add(registers_, slot, now_);
      continue;
    }
    if (!reg.allocatable) return impossible;
    if (is_unborn(word, slot)) {
      const Time founding = lives_[life.founder].start,
                 birth = std::max(founding >= now_ ? founding : life.start, now_ + 1);
      const float direct = displacement_cost(slot, occupant, birth) + claim_cost(slot, word, birth, life.line_last);
      if (direct < rival_cost) {
        cost += direct;
        surcharges.add(registers_, slot, birth - 1);
        continue;
      }
    }
    cost +=
        copy_cost(use, word) + displacement_cost(slot, occupant, use.time) + claim_cost(slot, word, use.time, use.time);
    surcharges.add(registers_, slot, use.time);
  }
  return cost + surcharges.cost() - paid.cost();
}

// Looking ahead

void Placer::find_goals(const Request& request) {
  goals_.clear();
  const auto add = [&](const Use* use, unsigned index) {
    const MachineOperand& list = *use->operand;
    const int offset = int(index) - use->position;
    if (file_of(list.location) != file_of(request.location)) return;
    if (offset % int(std::min<unsigned>(request.alignment, list.alignment)) != 0) return;
    for (Goal& goal : goals_)
      if (goal.use->operand == &list && goal.offset == offset) return void(++goal.words);
    if (goals_.size() < most_goals) goals_.push_back({use, offset, 1, 0});
  };
  for (unsigned i = 0; i < request.words.size(); ++i) {
    const Use* next = request.words[i] == no_word ? nullptr : lives_.next_use(request.words[i], now_);
    if (!next || !next->next_goal) continue;
    add(next->next_goal, i);
    if (next->widest_goal != next->next_goal) add(next->widest_goal, i);
  }
  for (Goal& goal : goals_) {
    unsigned copies = goal.words;
    if (const MachineOperand& list = *goal.use->operand; list.reg < 0)
      for (const Word word : list.words)
        copies += word != no_word && !is_unborn(word, no_slot) && !llvm::is_contained(request.words, word);
    goal.cost_elsewhere = later_copy_cost * float(copies);
  }
}

void Placer::find_destinations(const Request& request) {
  destinations_.clear();
  if (request.preferred != no_slot) destinations_.push_back({request.preferred, long_form_cost});
  for (const auto [i, word] : llvm::enumerate(request.words)) {
    const Slot home = word == no_word ? no_slot : destination(word);
    if (home == no_slot || registers_[home].file != file_of(request.location)) continue;
    if (this->home(word) == home) {
      destinations_.push_back({Slot(home - i), away_cost});
      continue;
    }
    // What is still there at the edge has to leave in any case.
    const Word occupant = registers_[home].when_read();
    const bool outstays = expected_[lives_[word].destination] == home && occupant != no_word && occupant != word &&
                          lives_[occupant].last > lives_[word].handover && !lives_[occupant].constant &&
                          lives_[occupant].destination == no_word;

    destinations_.push_back({Slot(home - i), later_copy_cost + (outstays ? eviction_cost : 0)});
  }
}

/// Gives up at `limit`.
float Placer::goals_cost(const Request& request, Slot start, float limit) {
  const LocationId file = registers_[start].file;
  float cost = 0;
  for (unsigned i = 0; i < request.words.size(); ++i) registers_[start + i].written = request.words[i];
  for (const Goal& goal : goals_) {
    const int first = registers_.number(start) + goal.offset, planned = goal.use->operand->reg;
    if (planned >= 0)
      cost += first == planned ? 0 : goal.cost_elsewhere;
    else
      cost += std::min(future_cost(*goal.use, file, first), goal.cost_elsewhere);
    if (cost >= limit) break;
  }
  for (unsigned i = 0; i < request.words.size(); ++i) registers_[start + i].written = no_word;
  return cost;
}

void Placer::plan_ahead(Slot start) {
  const LocationId file = registers_[start].file;
  for (const Goal& goal : goals_) {
    MachineOperand& list = *goal.use->operand;
    const int first = registers_.number(start) + goal.offset;
    if (list.reg >= 0 || future_cost(*goal.use, file, first) >= goal.cost_elsewhere + files_[file].excess_cost)
      continue;
    list.reg = first;
    Slot slot = start + goal.offset - 1;
    for (const Word word : list.words) {
      ++slot;
      if (word == no_word) continue;
      const Life& life = lives_[word];
      const Word occupant = registers_[slot].afterwards();
      const Time due = goal.use->time;
      if (occupant != no_word && lives_[occupant].founder == life.founder) {
        // A duplicate would otherwise count as nearly free.
        if (life.start < now_) registers_.claim(slot, {life.founder, now_, due, due});
      } else if (is_unborn(word, slot)) {
        planned_[life.founder] = slot;
        registers_.claim(slot, {life.founder, lives_[life.founder].start, due, life.line_last});
      } else {
        registers_.claim(slot, {life.founder, due, due, due});
      }
    }
  }
}

// Choices

Placement Placer::choose(const MachineOperand& input, Time now, bool may_evict) {
  now_ = now;
  look_ahead(input.words);
  const LocationId file = file_of(input.location);
  const Slot base = registers_.base(file);
  Placement best;
  const auto consider = [&](int first) {
    if (is_window(file, first, input.words, input.alignment))
      improve(best, base + first, input_cost(input, base + first, may_evict));
    return best.cost == 0;
  };
  if (input.words.size() == 1 && home(input.words[0]) != no_slot) consider(home(input.words[0]) - base);
  for_each_implied_start(input, consider);
  // Anywhere else, every word must be copied.
  const float all_copies = present_copy_cost * float(input.words.size() - std::ranges::count(input.words, no_word));
  if (best.cost > all_copies) scan(file, input.words.size(), all_copies, best, consider);
  return best;
}

Placement Placer::choose(const Request& request, Time now) {
  now_ = now;
  const LocationId file = file_of(request.location);
  const Slot base = registers_.base(file);
  look_ahead(request.words);
  find_goals(request);
  find_destinations(request);
  Placement best;
  const auto consider_if = [&](int first, bool preferred) {
    if (!is_window(file, first, request.words, request.alignment) ||
        (!request.tied.empty() && !is_window(file, first, request.tied, 1)))
      return false;
    float own = own_cost(request, base + first, preferred);
    for (const Destination& home : destinations_) own += home.start == base + first ? 0 : home.cost_elsewhere;
    if (own < best.cost)
      improve(best, base + first, goals_.empty() ? own : own + goals_cost(request, base + first, best.cost - own));
    return best.cost == 0;
  };
  const auto consider = [&](int first) { return consider_if(first, false); };

  for (const Destination& home : destinations_)
    if (consider_if(home.start - base, is_preferred(request.location, home.start - base))) return best;
  if (request.location != file)
    for (const std::int16_t first : files_[request.location].order)
      if (consider_if(first, true)) return best;
  for (unsigned i = 0; i < request.tied.size() && best.cost > 0; ++i)
    if (request.tied[i] != no_word)
      registers_.find_holder(request.tied[i], [&](Slot slot) { return consider(slot - base - int(i)); });
  std::size_t width = std::max(request.words.size(), request.tied.size());
  for (const Goal& goal : goals_) {
    if (best.cost == 0) return best;
    const MachineOperand& list = *goal.use->operand;
    width = std::max(width, list.words.size());
    for_each_implied_start(list, [&](int first) { return consider(first - goal.offset); });
  }
  scan(file, width, request.tied.empty() ? 0 : present_copy_cost, best, consider);
  return best;
}

} // namespace egc
