#pragma once

// The words that the parser knows. The formatter and the editors' syntax files follow these lists.

#include <string_view>

namespace egc::language {

constexpr std::string_view declaration_words[] = {
    "simplify", "rule", "lower", "fallback", "assumed",   "op",       "proposal", "inst", "def",      "const",
    "setting",  "set",  "group", "location", "immediate", "modifier", "operands", "cost", "template", "test"};

/// Those that start a part of a declaration.
constexpr std::string_view clause_words[] = {"where",  "if",      "when",  "sem",   "requires", "match",
                                             "manual", "asm",     "cost",  "ports", "tags",     "late",
                                             "alias",  "form",    "needs", "shows", "only",     "encodes",
                                             "on",     "selects", "emits", "omits", "then",     "commutative"};

constexpr std::string_view inner_words[] = {"to",   "at",    "align",    "space",   "x",          "each",  "in",
                                            "tied", "early", "optional", "latency", "throughput", "bytes", "bits",
                                            "upto", "port",  "uniform",  "opaque",  "registers",  "icmp"};

constexpr std::string_view type_words[] = {"half", "float", "double", "mem"};

} // namespace egc::language
