#include "isel/prepare/memory/kinship.h"

#include "isel/prepare/uses.h"

namespace egc {

namespace {

constexpr ValueId constants = ~2U;
/// Tells a family that is named for a value from one of copies, which has their target's base and their distance.
constexpr std::int64_t by_value = INT64_MIN;
constexpr unsigned longest_chain = 16;

} // namespace

Kinship::Kinship(const Editor& editor, const Library& library, const std::vector<Run>& runs) {
  const ir::Function& function = editor.function;
  const Uses uses(function);
  const auto code_of = [&](ValueId id) {
    return function.body[id].op.code == Concat ? Concat : scalar_code(editor, library, function.body[id]);
  };
  for (const Run& run : runs) {
    llvm::DenseMap<ValueId, const PlainAccess*> stores;
    for (const PlainAccess& access : llvm::reverse(run)) {
      if (access.is_store) {
        stores[access.id] = &access;
        ValueId whole = function.body[access.id].operands[1];
        for (unsigned i = 0; i < longest_chain && (code_of(whole) == Slice || code_of(whole) == LShr); ++i)
          whole = function.body[whole].operands[0];
        families_[access.id] = {editor.constant_of(whole) != nullptr ? constants : whole, by_value};
      } else if (const PlainAccess* store =
                     uses.sole_user(access.id) != Uses::none ? stores.lookup(uses.sole_user(access.id)) : nullptr) {
        if (function.body[store->id].operands[1] == access.id)
          families_[access.id] = {store->base, store->start - access.start};
      } else {
        ValueId whole = access.id;
        for (unsigned i = 0; i < longest_chain && uses.sole_user(whole) != Uses::none; ++i) {
          const Primitive code = code_of(uses.sole_user(whole));
          if (code != ZExt && code != SExt && code != Concat && (i == 0 || (code != Or && code != Shl))) break;
          whole = uses.sole_user(whole);
        }
        families_[access.id] = {whole, by_value};
      }
    }
  }
}

bool Kinship::operator()(const PlainAccess& a, const PlainAccess& b) const {
  const auto first = families_.find(a.id), second = families_.find(b.id);
  return a.id == b.id || (first != families_.end() && second != families_.end() && first->second == second->second);
}

} // namespace egc
