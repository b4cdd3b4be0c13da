#pragma once

#include "rules/language/diagnostics.h"
#include "rules/language/terms.h"

namespace egc::language {

/// The static variables of a declaration.
struct StaticVariables {
  std::vector<std::string> names;
  std::vector<std::vector<Interval>> values;
};

/// Finds the sizes that one declaration leaves unwritten.
class Inference {
public:
  /// How closely a value's type must match the one that its user reads it as.
  enum Match : std::uint8_t {
    Exact,   // The same lanes and width.
    Similar, // The same size; and where either type is unknown, the other's lanes.
    Size,    // The same size.
  };

  Inference(Terms& terms, const StaticVariables& variables) : terms_(terms), variables_(variables) {}

  Term fresh();
  Type fresh_type();
  /// With what has been found so far in place of the holes.
  Term resolve(Term term);
  Type resolve(Type type) { return {resolve(type.lanes), resolve(type.width)}; }

  void require(Type actual, Type expected, Match match, Site site);
  /// Draws what follows from the requirements so far.
  void propagate();
  /// Also settles what nothing decides. Returns, in pairs, the sizes that may be equal but are not known to be.
  std::vector<Term> finish(Term requirement);

  std::string print(Type type);

private:
  struct Constraint {
    Type actual, expected;
    Site site;
  };
  struct Equation {
    Term left, right;
    Constraint reason;
  };
  bool is_open(Term term) const { return terms_.has(term, Terms::Holes); }
  bool match_similar(const Constraint& constraint, bool forced);
  void equate(Term left, Term right, const Constraint& reason);
  bool solve(const Equation& equation);
  bool bind(Term hole, Term value);
  bool may_hold(const Equation& equation, Term requirement);
  [[noreturn]] void mismatch(const Constraint& constraint);

  Terms& terms_;
  const StaticVariables& variables_;
  std::vector<Term> holes_, lane_counts_;
  std::size_t bound_ = 0;
  std::vector<Constraint> similar_;
  std::vector<Equation> waiting_, undecided_;
};

} // namespace egc::language
