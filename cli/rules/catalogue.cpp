// egc rules, with list and show.

#include "isel/explain/catalogue.h"
#include "cli/commands.h"
#include "core/error.h"
#include "isel/explain/rule_text.h"
#include "rules/static_text.h"
#include "verify/prove/prover.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace egc::cli {

namespace {

/// All of them, unless a target is named or a rule file is added to the default one.
std::vector<const Library*> libraries_for(const TargetRequest& request) {
  if (named_backend(request) != nullptr || !request.rule_files.empty())
    return {&proved_library(backend_for(request), request.rule_files)};
  std::vector<const Library*> libraries;
  for (const Backend* backend : all_backends()) libraries.push_back(&backend->library());
  return libraries;
}

bool mentions(const Library& library, ExprId id, std::string_view operation) {
  const Expr& expr = library.exprs[id];
  return expr.kind == ExprKind::Apply &&
         (library[library.operations[expr.op].name] == operation ||
          std::ranges::any_of(library[expr.operands], [&](ExprId part) { return mentions(library, part, operation); }));
}

struct ListCommand {
  TargetRequest request;
  std::string text, file, kind, operation;

  bool is_wanted(const Library& library, const RuleEntry& entry) const {
    const auto variants = library[entry.variants];
    const auto matches_operation = [&](const Rule& rule) { return mentions(library, rule.pattern, operation); };
    return llvm::StringRef(entry.declared.name).contains_insensitive(text) &&
           (file.empty() || is_under(library[library.files[entry.declared.file].path], file)) &&
           (kind.empty() || name_of(variants[0].kind) == kind) &&
           (operation.empty() || std::ranges::any_of(variants, matches_operation));
  }

  void run() const {
    std::set<std::string> listed;
    for (const Library* library : libraries_for(request))
      for (const RuleEntry& entry : list_rules(*library)) {
        if (!is_wanted(*library, entry)) continue;
        const std::string line =
            fmt::format("{:40} {:9} {}\n", entry.declared.name, name_of((*library)[entry.variants][0].kind),
                        line_of(*library, entry.declared));
        if (listed.insert(line).second) fmt::print("{}", line);
      }
    if (listed.empty()) throw Error("no rule fits");
  }
};

std::string proof_status(const Library& library, const Declared& declared) {
  const std::string place = library.describe({declared.file, declared.offset});
  prove::Prover prover({.only = place});
  prover.add_library(library);
  for (const prove::Outcome& outcome : prover.run()) {
    if (outcome.name != declared.name || outcome.place != place) continue;
    if (outcome.verdict.status == prove::Status::Proved) return "proved by Z3";
    if (outcome.verdict.status == prove::Status::Exhaustive) return "proved by running every input";
    return outcome.verdict.status == prove::Status::Assumed ? "assumed: tested, not proved"
                                                            : "failed: " + outcome.verdict.reason;
  }
  return "not proved";
}

struct ShowCommand {
  TargetRequest request;
  std::string name;
  std::set<std::string> shown; // Places.

  bool show_source(const Library& library, SourcePlace place) {
    if (!shown.insert(library.describe(place)).second) return false;
    fmt::print("{}; {}\n{}", shown.size() > 1 ? "\n" : "", line_of(library, place), declaration_text(library, place));
    return true;
  }

  void show_rule(const Library& library, const RuleEntry& entry) {
    const Rule& rule = library[entry.variants][0];
    if (!show_source(library, rule.place)) return;
    for (const StaticVariable& variable : library[rule.scope.statics])
      fmt::print("; {}: {}\n", library[variable.name], set_text(library[variable.values]));
    fmt::print("; {} {}, {}\n", entry.variants.count, entry.variants.count == 1 ? "pattern" : "patterns",
               proof_status(library, entry.declared));
  }

  void run() {
    const std::vector<const Library*> libraries = libraries_for(request);
    for (const Library* library : libraries) {
      for (const RuleEntry& entry : list_rules(*library))
        if (entry.declared.name == name) show_rule(*library, entry);
      if (const auto code = library->find_operation(name); code && *code >= primitive_count)
        show_source(*library, library->operations[*code].place);
      for (const SourcePlace place : find_declarations(*library, name)) show_source(*library, place);
    }
    if (shown.empty()) throw Error("no rule file declares '{}'{}", name, suggest_rule(libraries, name));
  }
};

void add_list_command(CLI::App& rules) {
  const auto state = std::make_shared<ListCommand>();
  CLI::App& command = *rules.add_subcommand("list", "List the rules, with their kinds and places");
  command.add_option("text", state->text, "Only those with this text in their names");
  command.add_option("--file", state->file, "Only those in this file or folder, such as masks.egr");
  command.add_option("--kind", state->kind, "Only those of this kind")
      ->check(CLI::IsMember(std::vector<std::string>(std::begin(kind_names), std::end(kind_names))));
  command.add_option("--op", state->operation, "Only those with this operation in their patterns");
  add_target_options(command, state->request);
  command.callback([state] { state->run(); });
}

void add_show_command(CLI::App& rules) {
  const auto state = std::make_shared<ShowCommand>();
  CLI::App& command =
      *rules.add_subcommand("show", "Show a declaration and, of a rule, its types and its proof's status");
  command.add_option("name", state->name, "A rule, instruction, operation, def, set or template")->required();
  add_target_options(command, state->request);
  command.callback([state] { state->run(); });
}

} // namespace

void add_rules_command(CLI::App& app) {
  CLI::App& rules = *app.add_subcommand("rules", "Tools for writing rules");
  rules.require_subcommand(1);
  add_rule_file_commands(rules);
  add_list_command(rules);
  add_show_command(rules);
  add_rule_use_commands(rules);
}

} // namespace egc::cli
