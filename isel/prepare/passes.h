#pragma once

// The passes of `prepare`, in the order in which they run. Each takes and leaves a tidy function.

#include "isel/prepare/editor.h"
#include "isel/target.h"

namespace egc {

/// Replaces every call by its callee's body. Recursion is an error.
void inline_calls(Editor& editor);
/// Computes what depends only on constants, and drops the edges that are then never taken.
void fold_constants(Editor& editor);
/// Whether no run with defined behaviour enters a block.
bool is_dead_end(Editor& editor, BlockId id);
/// Turns switches into a search among tables and tests where there is one thread, and else into a test for each target.
void lower_switches(Editor& editor, const Target& target);
/// Simplifies the users of shifts and divisions by what holds wherever those are defined.
void use_poison(Editor& editor, const Target& target);
/// Gives a shift or funnel shift of lanes by a splat the scalar as its amount, in the operations `NAME.all`.
void shift_by_splats(Editor& editor, const Target& target);
/// Turns each float remainder into a loop over the operation `frem.step`.
void expand_remainders(Editor& editor, const Target& target);
/// An unused pointer would count as an escape, and an unused value as a user.
void remove_dead_code(ir::Function& function);
/// Leaves only the effects that the target has instructions for, and keeps what stack slots it can in values.
void lower_memory(Editor& editor, const Target& target);
/// Runs short arms whatever the condition, and selects their results.
void flatten_branches(Editor& editor, const Target& target);
/// Forwards, merges and reorders the loads and stores of each block.
void improve_accesses(Editor& editor, const Target& target);
/// Takes a word that is put together from neighbouring bytes of another as a slice of it, or of its `bswap`.
void gather_bytes(Editor& editor, const Target& target);
/// Gives each reduction of integer lanes one form: a tree that halves the vector, or a test of a mask.
void gather_reductions(Editor& editor, const Target& target);
/// Turns a shuffle of i1 lanes into shifts of an integer, or into a shuffle of wider lanes.
void shuffle_masks(Editor& editor, const Target& target);
/// Where divisions trap, turns those by a variable into scalar operations that read the memory state, and so stay put.
void guard_divisions(Editor& editor, const Target& target);
/// Turns a select into a branch where a predicted one would be faster.
void expand_selects(Editor& editor, const Target& target);
/// Turns a branch on `and` or `or` into two.
void split_conjunctions(Editor& editor);
/// Gives each loop one edge into it, from a block that ends in a jump.
void add_preheaders(Editor& editor);
/// Replaces addresses that a loop computes from its counters by counters of their own.
void reduce_strength(Editor& editor, const Target& target);
/// Computes the addresses, tests and other affine values of each innermost loop from the cheapest set of counters.
void choose_counters(Editor& editor, const Target& target);
/// Has a counter that serves only to end its loop run to zero, which the flags of its step then show.
void count_down(Editor& editor);
/// Keeps shared loads from being folded, and addresses that are held in a register from being computed again.
void seal_values(Editor& editor);
/// Gives a block of its own to each edge that had better compute its phis' operands only when it is taken.
void split_edges(Editor& editor);
/// Leaves lanes to part only as BlockExit describes.
Flow structure(Editor& editor, const Target& target);

} // namespace egc
