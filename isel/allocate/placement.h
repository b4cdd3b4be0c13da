#pragma once

#include "isel/allocate/registers.h"

#include <limits>

namespace egc {

/// Costs count the instructions that a choice is expected to add.
constexpr float impossible = std::numeric_limits<float>::infinity();

struct Placement {
  Slot start = no_slot;
  float cost = impossible;
};

/// Words that need consecutive registers of their own: a result, or a word that must leave its register.
struct Request {
  enum Kind : std::uint8_t { Result, EarlyResult, Rescue };
  Kind kind = Result;
  LocationId location = 0;
  unsigned alignment = 1;
  std::span<const Word> words;
  std::span<const Word> tied = {}; // What must be read from the same registers.
  Slot preferred = no_slot;        // Slightly better than other starts.
};

/// Chooses registers for the present group by what each choice will cost, now and at the words' later uses.
/// An input that is still to come has its planned register in `reg`.
class Placer {
public:
  Placer(const MachineFunction& function, const Library& library, const RegisterFiles& files, Lifetimes& lives,
         Registers& registers);

  /// Keeps other words out of the way of an operand with a fixed register.
  void announce_fixed(MachineOperand& operand, bool is_input, Time time);

  Placement choose(const MachineOperand& input, Time now, bool may_evict = true);
  Placement choose(const Request& request, Time now);
  /// After the last request's words have been put at `start`, reserves room for the lists that they will be part of.
  void plan_ahead(Slot start);

  /// Where the last join to be settled expects a word, if anywhere.
  Slot home(Word word) const { return homes_[word]; }
  void set_home(Word word, Slot slot) { homes_[word] = slot; }
  /// The home of the parameter that a word will become, if that is settled.
  Slot destination(Word word) const;

private:
  /// A later input that has `words` of a request in the right places if it starts `offset` registers after it.
  struct Goal {
    const Use* use;
    int offset;
    unsigned words;
    float cost_elsewhere;
  };

  /// Where the words of a request must start for one of them to be at its destination.
  struct Destination {
    Slot start;
    float cost_elsewhere;
  };

  LocationId file_of(LocationId location) const { return library_.locations[location].file; }
  bool is_window(LocationId file, int first, std::span<const Word> words, unsigned alignment) const;
  bool is_preferred(LocationId location, int first) const;
  bool is_idle(Slot slot);
  bool is_unborn(Word word, Slot slot) const;
  void scan(LocationId file, unsigned width, float good_enough, const Placement& best, auto consider);
  void for_each_implied_start(const MachineOperand& list, auto consider);

  bool has_duplicate(Slot slot, Word word) const;
  float displacement_cost(Slot slot, Word word, Time time);
  float claim_cost(Slot slot, Word word, Time from, Time to);
  float input_cost(const MachineOperand& input, Slot start, bool may_evict);
  float own_cost(const Request& request, Slot start, bool preferred);
  void find_goals(const Request& request);
  void find_destinations(const Request& request);
  float goals_cost(const Request& request, Slot start, float limit);
  float future_cost(const Use& use, LocationId file, int first);
  float copy_cost(const Use& use, Word word);

  const MachineFunction& function_;
  const Library& library_;
  const RegisterFiles& files_;
  Lifetimes& lives_;
  Registers& registers_;
  Time now_ = 0;
  std::vector<Slot> planned_; // By founder: where a word that is not yet defined is to start.
  std::vector<Slot> homes_;
  llvm::SmallVector<Goal, 8> goals_;
  llvm::SmallVector<Destination> destinations_;
};

} // namespace egc
