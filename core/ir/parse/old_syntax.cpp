#include "core/ir/parse/tokens.h"
#include "core/ir/parse/upgrade.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AutoUpgrade.h>

namespace egc::ir {

namespace {

using Index = Tokens::Index;

/// Nodes become empty tuples, and what would have to name a real one goes.
void drop_debug_information(Tokens& tokens) {
  for (Index i = 0; i < tokens.size(); ++i) {
    const llvm::StringRef source = tokens.source(i);
    Index first = i, end = i;
    if (tokens[i] == token::MetadataVar && tokens[i + 1] == token::lparen) {
      tokens.replace(i, tokens.after(i + 1), "!{} ");
      i = tokens.after(i + 1) - 1;
    } else if (tokens[i] == token::MetadataVar &&
               llvm::is_contained({"!dbg", "!DIAssignID"}, source.take_until(llvm::isSpace))) {
      first = tokens[i - 1] == token::comma ? i - 1 : i;
      end = tokens.after(i + 2);
    } else if (tokens[i] == token::hash && tokens[i + 1] == token::DbgRecordType) {
      end = tokens.after(i + 2);
    } else if (source.starts_with("@llvm.dbg.") && tokens[i - 2] == token::kw_call) {
      first = tokens[i - 3] == token::kw_tail ? i - 3 : i - 2;
      end = tokens.after(i + 1);
      if (tokens[end] == token::AttrGrpID) ++end;
    }
    if (end == i || end < first) continue;
    tokens.replace(first, end, " ");
    i = std::max(i, end - 1);
  }
}

/// `byval` and its like once took their type from the pointer.
void name_pointee(Tokens& tokens, Index attribute) {
  const Index first = tokens.start_of_item(attribute), star = tokens.after_type(first) - 1;
  if (tokens[star] != token::star) return;
  const Index end = tokens.follows_address_space(star) ? tokens.start_of(star - 1) - 1 : star;
  tokens.insert(attribute + 1, fmt::format("({}) ", tokens.text(first, end)));
}

void upgrade_words(Tokens& tokens) {
  for (Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == token::Error && tokens.source(i).starts_with("s")) {
      // The lexer takes a word that it does not know a letter at a time.
      constexpr llvm::StringLiteral word = "singlethread";
      Index end = i;
      while (end < tokens.size() && end - i < word.size() && llvm::StringRef(tokens.text(i, end)).rtrim() != word)
        ++end;
      if (llvm::StringRef(tokens.text(i, end)).rtrim() == word) tokens.replace(i, end, "syncscope(\"singlethread\") ");
    }
    if (tokens[i + 1] == token::lparen) continue;
    if (llvm::is_contained({token::kw_byval, token::kw_sret, token::kw_inalloca}, tokens[i]) &&
        tokens[i - 1] != token::kw_alloca)
      name_pointee(tokens, i);
    if (tokens[i] == token::kw_inrange) tokens.replace(i, i + 1);
  }
}

bool is_binary(token::Kind kind) {
  return kind >= token::kw_add && kind <= token::kw_fcmp;
}

bool is_still_constant(token::Kind kind) {
  return llvm::is_contained({token::kw_add, token::kw_sub, token::kw_xor, token::kw_trunc, token::kw_inttoptr,
                             token::kw_ptrtoint, token::kw_bitcast, token::kw_addrspacecast, token::kw_getelementptr,
                             token::kw_extractelement, token::kw_insertelement, token::kw_shufflevector},
                            kind);
}

bool is_no_longer_constant(token::Kind kind) {
  return !is_still_constant(kind) &&
         (is_binary(kind) || (kind >= token::kw_zext && kind <= token::kw_fptosi) ||
          llvm::is_contained({token::kw_fneg, token::kw_select, token::kw_extractvalue, token::kw_insertvalue}, kind));
}

/// The opcode, if a parenthesis is that of a constant expression.
Index opcode_before(const Tokens& tokens, Index parenthesis) {
  Index i = parenthesis - 1;
  if (tokens[i - 1] == token::kw_icmp || tokens[i - 1] == token::kw_fcmp) return i - 1;
  while (llvm::is_contained({token::kw_nuw, token::kw_nsw, token::kw_exact, token::kw_inbounds}, tokens[i])) --i;
  return i;
}

/// Constant expressions that LLVM no longer has, and those that hold them, become instructions of the entry block.
void unfold_constants(Tokens& tokens, Index body) {
  std::string instructions;
  Index last_unfolded = tokens.size();
  // Going backwards meets an operand before its user.
  for (Index open = tokens.after(body) - 1; open > body; --open) {
    if (tokens[open] != token::lparen) continue;
    const Index opcode = opcode_before(tokens, open), close = tokens.after(open) - 1;
    if (!is_no_longer_constant(tokens[opcode]) && !(is_still_constant(tokens[opcode]) && last_unfolded < close))
      continue;
    if (const Index second = tokens.start_of_item(close); is_binary(tokens[opcode]))
      tokens.replace(second, tokens.after_type(second));
    const std::string name = fmt::format("%.constant.{} ", opcode);
    instructions += fmt::format("{}= {} {} ", name, tokens.text(opcode, open), tokens.text(open + 1, close));
    tokens.replace(opcode, close + 1, name);
    last_unfolded = opcode;
  }
  const bool has_label = tokens[body + 1] == token::LabelStr || tokens[body + 1] == token::LabelID;
  tokens.insert(body + 1 + has_label, instructions);
}

void unfold_constants(Tokens& tokens) {
  for (Index i = 0; i < tokens.size(); i = tokens.after(i)) {
    if (tokens[i] != token::kw_define) continue;
    while (i < tokens.size() && tokens[i] != token::GlobalVar && tokens[i] != token::GlobalID) i = tokens.after(i);
    while (i < tokens.size() && (tokens[i] != token::lbrace || tokens[i - 1] == token::exclaim)) i = tokens.after(i);
    unfold_constants(tokens, i);
  }
}

} // namespace

std::string upgrade_syntax(llvm::StringRef text, llvm::LLVMContext& context) {
  Tokens tokens(text, context);
  drop_debug_information(tokens);
  upgrade_words(tokens);
  // That leaves no constants in what was dropped.
  const std::string plain = tokens.text();
  Tokens rest(plain, context);
  unfold_constants(rest);
  return rest.text();
}

void upgrade_attributes(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.hasFnAttribute("no-frame-pointer-elim") && !function.hasFnAttribute("no-frame-pointer-elim-non-leaf"))
      continue;
    llvm::AttrBuilder attributes(module.getContext(), function.getAttributes().getFnAttrs());
    llvm::UpgradeAttributes(attributes);
    function.addFnAttrs(attributes);
  }
}

} // namespace egc::ir
