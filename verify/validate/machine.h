#pragma once

#include "verify/run/memory.h"
#include "verify/run/symbolic.h"
#include "verify/validate/source.h"

namespace egc::validate {

/// Something that a proof must rule out.
struct Goal {
  Bit fails;
  std::string fault;
};

/// Runs a target's code in the circuit that holds the IR's meaning, and gathers what must be shown of it on the way.
class Machine final : public run::SymbolicMachine {
public:
  using Term = run::Term;

  Machine(WordDomain& words, Source& source);

  run::SymbolicLaunch launch(const ir::Function& function, const Inputs& inputs);
  const Word& word(const Term& term) const { return *terms_[term.id]; }

  Term constant(const llvm::APInt& value) override { return term(WordDomain::constant(value)); }
  Term junk(unsigned bits) override { return term(words_.junk(bits)); }
  Term binary(Primitive code, const Term& a, const Term& b) override;
  Term select(const Term& condition, const Term& a, const Term& b) override;
  Term slice(const Term& value, unsigned offset, unsigned bits) override;
  Term concat(const Term& low, const Term& high) override { return term(WordDomain::concat(word(low), word(high))); }
  Term convert(Primitive code, const Term& value, unsigned bits) override;
  Term floating(Primitive code, std::span<const Term> operands) override;
  std::optional<llvm::APInt> as_constant(const Term& value) const override { return words_.as_constant(word(value)); }

  Term load(Access access, const Term& state, const Term& address) override;
  Term store(Access access, const Term& state, const Term& address, const Term& value, const Term& mask) override;
  std::span<const run::SymbolicAccess> log() const override { return log_; }
  Term overlap(const run::SymbolicAccess& a, const run::SymbolicAccess& b) override;
  void add_buffer(std::string name, unsigned space, const Term& address, unsigned size, std::span<const Term> bytes,
                  bool read_only) override;
  void require(const Term& condition, std::string_view fault) override;
  void at(std::string_view instruction) override { instruction_ = instruction; }

  Term ballot(const Term& bit) override;
  Term lane_bit(const Term& mask) override;
  Term in_first_lane(const Term& value) override;

  Stores stores;
  std::vector<Goal> obligations;
  /// The accesses outside system buffers, with a base for a space and an offset for an address.
  std::vector<run::AccessRecord> trace;

private:
  struct Buffer {
    std::string name;
    unsigned space;
    Word address;
    unsigned size;
    bool read_only;
    std::map<unsigned, Word> bytes; // Those not here are junk.
  };
  /// Where in a buffer an access may start, and for each offset, when it does.
  struct Reach {
    Buffer* buffer;
    std::vector<std::pair<unsigned, Bit>> offsets;
  };

  Term term(Word word);
  void forbid(Bit fails, std::string_view fault);
  void begin_access(Access access, const Term& address, bool is_write);
  std::optional<Reach> reach(unsigned space, const Word& address, unsigned bytes);
  Word& byte_of(Buffer& buffer, unsigned offset);
  Bit is_readable(Place start, unsigned bytes);
  std::optional<Bit> known_lane_bit(const Term& mask) const;

  WordDomain& words_;
  Circuit& circuit_;
  Source& source_;
  std::map<Word, std::uint32_t> term_ids_;
  std::vector<const Word*> terms_;
  std::vector<Buffer> buffers_;
  std::vector<run::SymbolicAccess> log_;
  std::string instruction_;

  Word lane_, active_lanes_;
  std::map<std::uint32_t, Bit> lane_bits_;  // By term.
  std::set<std::uint32_t> uniform_ballots_; // Terms that have their lane bit in all active lanes, and 0 in the others.
  std::map<unsigned, Bit> in_first_lane_;   // By gate.
};

} // namespace egc::validate
