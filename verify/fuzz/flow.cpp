// Statements and control flow. A jump may leave or repeat any enclosing construct, which gives every reducible shape.

#include "verify/fuzz/program.h"

#include <llvm/Support/SaveAndRestore.h>

namespace egc::fuzz {

namespace {

constexpr unsigned max_statements = 6, max_blocks = 40, max_loop_depth = 3, max_variables = 6;

} // namespace

void Generator::declare_variables() {
  choose_.part([&] {
    if (!has(Feature::Pressure)) return false;
    const Type type = choose_.pick({i32, i32.times(4), i32.integers(64), i32.times(2)});
    // Evergreen cannot spill, and a branch may need the old words beside the new.
    const unsigned words = choose_.pick({4U, 40U, 70U, 110U, 140U, is_evergreen() ? 180U : 270U});
    for (const Value& loaded : load_many(type, words * 32 / type.bits())) scope_.variables.push_back({loaded});
    ballast_ = scope_.variables.size();
    if (choose_.percent(50)) assign_all();
    return true;
  });
  auto declare = [&] {
    const Value first = operand(choose_.percent(50) ? any_type() : choose_.pick({usual_, usual_, i32, i1}), 0);
    scope_.variables.push_back({first});
  };
  if (!has(Feature::Flow)) return;
  choose_.list(max_variables, 65, declare);
  if (scope_.variables.size() == ballast_) scope_.variables.push_back({argument(i32)});
}

void Generator::assign() {
  const std::size_t index = ballast_ + choose_.below(scope_.variables.size() - ballast_);
  if (scope_.variables[index].is_fixed) return;
  const Value old = scope_.variables[index].value;
  Value next = operand(old.type, depth_);
  // Mostly the old value still counts, so that the path taken shows in the result.
  if (!old.type.is_float && choose_.percent(60)) next = binary(choose_.pick({"add", "xor", "sub"}), old, next);
  scope_.variables[index].value = next;
}

/// Each of the ballast depends on its neighbour, so none can be computed late or loaded again.
void Generator::assign_all() {
  const char* name = choose_.pick({"xor", "add"});
  for (std::size_t i = 0; i < ballast_; ++i)
    if (Variable& variable = scope_.variables[i]; !variable.is_fixed)
      variable.value = binary(name, variable.value, scope_.variables[(i + ballast_ - 1) % ballast_].value);
}

/// A condition that often goes both ways.
Value Generator::test() {
  return choose_.part([&] {
    const unsigned kind = choose_.below(4);
    if (kind == 3) return value(i1, depth_);
    if (kind == 2) return condition(i1, std::min(depth_, 1U));
    const Value bits = binary("and", value(i32, kind), splat(i32, choose_.pick({1, 2, 3, 5})));
    return compare(choose_.pick({"ne", "eq"}), bits, splat(i32, 0));
  });
}

std::string Generator::edge_to(Label& label) {
  label.edges.emplace_back(out_.block(), scope_);
  return "label %" + label.name;
}

void Generator::jump(Label& label) {
  out_.statement("br {}", edge_to(label));
}

void Generator::branch(const Value& condition, Label& taken, Label& other) {
  const std::string first = edge_to(taken);
  out_.statement("br {}, {}, {}", condition.typed(), first, edge_to(other));
}

void Generator::place(Label& label) {
  out_.start_block(label.name);
  scope_.made = label.edges[0].second.made;
  auto same_name = [](const Value& a, const Value& b) { return a.name == b.name; };
  for (const auto& [from, scope] : label.edges)
    scope_.made.erase(std::ranges::mismatch(scope_.made, scope.made, same_name).in1, scope_.made.end());
  for (std::size_t i = 0; i < scope_.variables.size(); ++i) {
    Value& merged = scope_.variables[i].value = label.edges[0].second.variables[i].value;
    if (llvm::all_of(label.edges, [&](const auto& edge) { return edge.second.variables[i].value.name == merged.name; }))
      continue;
    merged = out_.phi(merged.type);
    for (const auto& [from, scope] : label.edges) out_.add_incoming(merged, scope.variables[i].value, from);
  }
}

void Generator::conditional(unsigned depth) {
  Label then = new_label(), otherwise = new_label(), join = new_label();
  const bool has_else = choose_.percent(50);
  branch(test(), then, has_else ? otherwise : join);
  exits_.push_back(&join);
  for (Label* arm : {&then, &otherwise}) {
    if (arm->edges.empty()) continue;
    place(*arm);
    statements(depth);
    // Falling into the other arm is what `&&` and `||` do.
    if (arm == &then && has_else && choose_.percent(15))
      branch(test(), otherwise, join);
    else
      jump(join);
  }
  exits_.pop_back();
  place(join);
}

void Generator::multiway(unsigned depth) {
  const Type type = i32.integers(choose_.pick({32U, 32U, 8U, 64U, 16U}));
  const Value chosen = binary("and", value(type, 1), splat(type, 7));
  std::deque<Label> arms;
  for (unsigned count = 2 + choose_.below(4); count > 0; --count) arms.push_back(new_label());
  std::string cases = edge_to(arms.back()) + " [";
  for (unsigned number = 0; number < 8; ++number)
    if (const unsigned arm = choose_.below(2 * arms.size()); arm >= arms.size())
      cases += fmt::format(" {}, {}", splat(type, number).typed(), edge_to(arms[arm - arms.size()]));
  out_.statement("switch {}, {} ]", chosen.typed(), cases);

  Label join = new_label();
  exits_.push_back(&join);
  for (std::size_t i = 0; i < arms.size(); ++i) {
    if (arms[i].edges.empty()) continue;
    place(arms[i]);
    statements(depth / 2);
    jump(i + 1 < arms.size() && choose_.percent(25) ? arms[i + 1] : join);
  }
  exits_.pop_back();
  place(join);
}

Value Generator::turn_limit(bool is_uniform) {
  if (!choose_.percent(70)) return splat(i32, 2 + choose_.below(3));
  return binary("and",
                is_uniform                          ? argument(i32)
                : divergent_ && choose_.percent(40) ? work_item()
                                                    : value(i32, 1),
                splat(i32, 3));
}

/// Every back edge is guarded by its count of turns. One that keeps work-items together has no other exit.
void Generator::loop(unsigned depth) {
  const bool stays_converged = is_converged_ && has(Feature::Barriers) && choose_.percent(50);
  const llvm::SaveAndRestore converged(is_converged_, stays_converged);
  const Type type = choose_.percent(20) ? i32.integers(64) : i32;
  const Value limit = cast("zext", turn_limit(stays_converged), type);
  Label header = new_label(), exit = new_label();
  jump(header);
  out_.start_block(header.name);

  const Scope outside = scope_;
  const Value counter = out_.phi(type);
  const bool carries_ballast = ballast_ > 0 && choose_.percent(50);
  for (const auto [index, variable] : llvm::enumerate(scope_.variables)) {
    variable.is_fixed |= index < ballast_ ? !carries_ballast : choose_.percent(20);
    if (!variable.is_fixed) variable.value = out_.phi(variable.value.type);
  }
  const std::vector<Variable> carried = scope_.variables;
  const Value next = binary("add", counter, splat(type, 1));
  const bool tests_first = choose_.percent(30);
  header.may_repeat = compare("ult", tests_first ? counter : next, limit);
  scope_.made.push_back(counter);
  counters_.push_back(counter);
  {
    std::vector<Label*> inner = exits_;
    inner.insert(inner.end(), {&header, &exit});
    const llvm::SaveAndRestore exits(exits_, stays_converged ? std::vector<Label*>() : inner);
    if (Label body = new_label(); tests_first) {
      branch(*header.may_repeat, body, exit);
      place(body);
    }
    statements(depth);
  }
  tests_first ? jump(header) : branch(*header.may_repeat, header, exit);
  counters_.pop_back();

  for (const auto& [from, scope] : header.edges) {
    out_.add_incoming(counter, from == header.edges[0].first ? splat(type, 0) : next, from);
    for (const auto [phi, variable] : llvm::zip(carried, scope.variables))
      if (!phi.is_fixed) out_.add_incoming(phi.value, variable.value, from);
  }
  for (const auto [variable, before] : llvm::zip(scope_.variables, outside.variables))
    variable.is_fixed = before.is_fixed;
  place(exit);
}

/// A conditional `break`, `continue` or `return`, of any depth.
void Generator::leave() {
  Label &target = *exits_[exits_.size() - 1 - choose_.below(exits_.size())], rest = new_label();
  const Value wanted = test(), condition = target.may_repeat ? binary("and", wanted, *target.may_repeat) : wanted;
  if (Label way_out = new_label(); choose_.percent(40)) {
    branch(condition, way_out, rest);
    place(way_out);
    assign();
    jump(target);
  } else {
    branch(condition, target, rest);
  }
  place(rest);
}

void Generator::statement(unsigned depth) {
  const unsigned kind = choose_.below(depth == 0 || out_.block_count() > max_blocks ? 8 : 16);
  if (kind >= 12 && counters_.size() < max_loop_depth) {
    loop(depth - 1);
  } else if (kind >= 8) {
    const llvm::SaveAndRestore converged(is_converged_, false);
    kind == 11 ? multiway(depth - 1) : conditional(depth - 1);
  } else if (kind >= 6 && !exits_.empty() && !(is_converged_ && has(Feature::Barriers))) {
    leave();
  } else if (kind >= 3 && !parameters_) {
    if (!special_access()) store_output();
  } else {
    ballast_ > 0 && choose_.percent(20) ? assign_all() : assign();
  }
  // Work-items that jump past a barrier would leave the others waiting.
  if (!exits_.empty() && !exits_[0]->edges.empty()) is_converged_ = false;
}

void Generator::statements(unsigned depth) {
  choose_.list(max_statements, 45 + 8 * depth, [&] { statement(depth); });
}

} // namespace egc::fuzz
