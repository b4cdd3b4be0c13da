#pragma once

// Rule files as they are written, after templates are expanded.

#include "rules/language/lexer.h"

#include <algorithm>

namespace egc::language {

struct Syntax;
using SyntaxList = std::vector<const Syntax*>;

/// An expression. Static integers, values and types share one grammar, and elaboration tells them apart.
struct Syntax {
  enum Kind : std::uint8_t {
    Number,
    Name,        // `text`, which may have a sigil
    Apply,       // `text`<`parameters`> `type` `operands` at `at` to `to` align `align` space `space`
    Operator,    // `text` on one or two operands
    Choose,      // Three operands
    Typed,       // One operand, read as `type`
    Each,        // `text` in the first operand: the second
    ResultOf,    // The result called `text` of one operand
    IntegerType, // Of one operand's width
    VectorType,  // The lane count, then the element type
    Interval,    // Two operands; only in sets
  };
  Kind kind = Number;
  Site site;
  std::string_view text;
  SyntaxList operands, parameters;
  const Syntax *type = nullptr, *to = nullptr, *at = nullptr, *align = nullptr, *space = nullptr;
};

struct Word {
  std::string_view text;
  Site site;
};

/// A variable in angle brackets. Those of a def need no set.
struct Generic {
  enum Kind : std::uint8_t { Open, Integer, Type, Operation };
  Kind kind = Open;
  Word name;
  SyntaxList values, widths; // A type's `values` are its lane counts.
  const Syntax* chosen = nullptr;
};

struct PlaceSyntax {
  Word name;
  const Syntax* fixed = nullptr;
};

/// An operand or a result.
struct Parameter {
  Word name;
  const Syntax* type = nullptr;
  std::vector<PlaceSyntax> places;
  Word tied;
  bool early = false;
};

/// `names = value`, in `where` or `sem`.
struct Assignment {
  std::vector<Word> names;
  const Syntax* value = nullptr;
};

struct CostSyntax {
  const Syntax* form = nullptr; // In a declaration of its own: the one form that it is for, from 1.
  const Syntax *latency = nullptr, *throughput = nullptr, *bytes = nullptr, *when = nullptr;
};

/// Verbatim text, or an operand or a static integer with its style.
struct PieceSyntax {
  std::string text;
  const Syntax* value = nullptr;
  unsigned optional = 0; // If set, it only marks so many pieces after it.
};

struct FormSyntax {
  Site site;
  std::vector<Parameter> operands;
  std::optional<std::vector<PieceSyntax>> text;
  std::vector<CostSyntax> costs;
  SyntaxList when, only_when;
  std::vector<std::pair<Word, Word>> shown;
  std::vector<PlaceSyntax> needs;
  const Syntax* ports = nullptr;
  std::optional<std::vector<Word>> tags;
  bool late = false, alias = false;
};

struct LocationSyntax {
  const Syntax *bits = nullptr, *upto = nullptr, *align = nullptr, *registers = nullptr;
  Word file;
  bool uniform = false, opaque = false;
};

/// Any declaration. Each kind fills the parts that it has.
struct Declaration {
  enum Kind : std::uint8_t {
    Rule,
    Op,
    Inst,
    Def,
    Setting,
    Set,
    Group,
    Location,
    Immediate,
    Modifier,
    Operands,
    Cost,
    Test
  };
  Kind kind = Rule;
  RuleKind rule_kind = RuleKind::Optional;
  Word name;
  std::span<Token> tokens; // Those after the name.
  std::uint32_t order = 0; // Among all declarations.
  bool parsed = false;

  bool is_spoilt() const { return std::ranges::count(tokens, Token::Faulty, &Token::kind) != 0; }

  std::vector<Generic> generics;
  std::vector<Parameter> parameters, results;
  const Syntax *pattern = nullptr, *body = nullptr; // A rule's body is its replacement.
  std::vector<Assignment> assignments;
  SyntaxList guards, when, preconditions;
  bool refines = false, is_assumed = false, commutative = false, uses_port = false;
  bool is_proposal = false; // An op with no body.

  std::optional<std::vector<Word>> manual; // Empty for all results.
  std::vector<FormSyntax> forms;
  SyntaxList members;              // Of a set or a group.
  std::vector<PlaceSyntax> places; // Of `operands`.
  LocationSyntax location;
  CostSyntax cost; // Also an immediate's bytes.
};

} // namespace egc::language
