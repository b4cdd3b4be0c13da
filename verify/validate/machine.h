#pragma once

#include "verify/run/symbolic.h"
#include "verify/validate/buffers.h"
#include "verify/validate/inputs.h"
#include "verify/validate/lanes.h"
#include "verify/validate/stores.h"

#include <deque>

namespace egc::validate {

/// Something that a proof must rule out.
struct Goal {
  Bit fails;
  std::string fault;
  Bit simpler = always; // `fails` implies it.
};

/// Runs a target's code in the circuit that holds the IR's meaning, and gathers what must be shown of it on the way.
class Machine final : public run::SymbolicMachine {
public:
  using Term = run::Term;
  struct Access : Touch {
    std::string instruction;
  };

  /// `constant_bytes` are those that the IR loads as constant.
  Machine(WordDomain& words, Addresses& addresses, std::set<Place> constant_bytes);

  run::SymbolicLaunch launch(const ir::Function& function, const Inputs& inputs);
  const Word& word(const Term& term) const { return terms_[term.id]; }
  const std::deque<Word>& words() const { return terms_; }

  Term constant(const llvm::APInt& value) override { return term(WordDomain::constant(value)); }
  Term junk(unsigned bits) override { return term(words_.junk(bits)); }
  Term binary(Primitive code, const Term& a, const Term& b) override;
  Term select(const Term& condition, const Term& a, const Term& b) override;
  Term slice(const Term& value, unsigned offset, unsigned bits) override;
  Term concat(const Term& low, const Term& high) override { return term(WordDomain::concat(word(low), word(high))); }
  Term convert(Primitive code, const Term& value, unsigned bits) override;
  Term floating(Primitive code, std::span<const Term> operands) override;
  std::optional<llvm::APInt> as_constant(const Term& value) const override { return words_.as_constant(word(value)); }

  run::Guards& guards() override { return words_.conditions; }
  Guard guard(const Term& bit) override { return words_.conditions.guard(word(bit)[0]); }
  Term bit(Guard guard) override { return term({words_.conditions.bit(guard)}); }
  void enter(Guard runs, Guard matters) override { runs_ = runs, matters_ = matters; }

  Term load(egc::Access access, const Term& state, const Term& address) override;
  Term store(egc::Access access, const Term& state, const Term& address, const Term& value, const Term& mask) override;
  std::vector<run::FlatCase<Term>> flat_cases(const Term& address) override;
  void begin_atomic() override { atomic_ = Begun; }
  void barrier() override { stores.barrier(matters_); }
  std::span<const run::SymbolicAccess> log() const override { return log_; }
  Term overlap(const run::SymbolicAccess& a, const run::SymbolicAccess& b) override;
  void add_buffer(std::string name, unsigned space, const Term& address, unsigned size, std::span<const Term> bytes,
                  bool read_only) override;
  void require(const Term& condition, std::string_view fault) override;
  void at(std::string_view instruction) override { instruction_ = instruction, atomic_ = None; }

  Term ballot(const Term& bit) override { return term(lanes_.ballot(word(bit)[0])); }
  Term lane_bit(const Term& mask) override { return term({lanes_.own_bit(word(mask))}); }
  Term in_first_lane(const Term& value, Guard active) override {
    return term(lanes_.in_first_lane(word(value), active));
  }

  Stores stores;
  std::vector<Goal> obligations;
  Word store_masks;
  std::vector<Access> accesses; // Those outside its own buffers.

private:
  Term term(Word word);
  void forbid(Bit fails, std::string_view fault);
  std::optional<Buffers::Reach> begin_access(egc::Access access, const Term& address, bool is_write);

  WordDomain& words_;
  Circuit& circuit_;
  Addresses& addresses_;
  const std::set<Place> constant_bytes_;
  Buffers buffers_;
  Lanes lanes_;
  std::deque<Word> terms_;
  llvm::DenseMap<llvm::ArrayRef<Bit>, std::uint32_t> term_ids_;
  std::vector<run::SymbolicAccess> log_;

  std::string instruction_;
  Guard runs_ = everywhere, matters_ = everywhere;
  enum : std::uint8_t { None, Begun, Loaded } atomic_ = None;
};

} // namespace egc::validate
