// Checks the costs against llvm-mca. The skipped case writes the tunings' files from it.

#include "rules/statics.h"
#include "tests/support/process.h"
#include "tests/x86/instances.h"
#include "tests/x86/support.h"

#include <doctest/doctest.h>
#include <llvm/Support/JSON.h>

#include <cmath>
#include <fstream>
#include <map>

namespace egc::test::x86 {

namespace {

using egc::x86::library;

struct Tuning {
  std::string name, model;
};
const Tuning tunings[] = {{"skylake", "skylake"}, {"znver", "znver3"}};

struct Timing {
  double latency, throughput;

  bool is_near(const Timing& other) const {
    return latency == other.latency && std::abs(throughput - other.throughput) < 0.02;
  }
};

struct Instance {
  FormId form;
  Operator op;
  std::string text;
};

Timing declared(const Target& target, const Instance& instance) {
  const Cost& cost = target.cost(library().forms[instance.form], instance.op.parameters);
  return {cost.latency, cost.throughput};
}

std::unique_ptr<Target> tuned_for(const std::string& name) {
  return egc::x86::backend().make_target(library(), {.triple = "x86_64-linux", .cpu = "x86-64-v2", .tune = name});
}

/// Each form that is always issued as one instruction, at all its parameters.
std::vector<Instance> timed_instances() {
  egc::x86::InstanceMaker maker;
  const auto generic = tuned_for("generic");
  std::vector<Instance> all;
  for (FormId form = 0; form < library().forms.size(); ++form) {
    if (!maker.runs_alone(library().forms[form])) continue;
    for (const Operator& op : instances_of(library(), library().forms[form].instruction)) {
      if (!generic->has(library().forms[form], op.parameters)) continue;
      Instance instance{form, op, maker.print(maker.random_instance(form, op.parameters, true), all.size())};
      if (mnemonics(instance.text).size() == 2 && declared(*generic, instance).throughput >= 0.25)
        all.push_back(std::move(instance));
    }
  }
  return all;
}

std::vector<Timing> measure(const std::vector<Instance>& instances, const std::string& model) {
  std::string assembly;
  for (const Instance& instance : instances) assembly += instance.text;
  const ProcessResult mca = run_process({llvm_tool("llvm-mca"), "-mtriple=x86_64-linux", "-mcpu=" + model,
                                         "-iterations=1", "-all-views=0", "-instruction-info", "-json"},
                                        assembly);
  REQUIRE_MESSAGE(mca.status == 0, mca.errors);
  const llvm::json::Value report = llvm::cantFail(llvm::json::parse(mca.output));
  const llvm::json::Object& region = *report.getAsObject()->getArray("CodeRegions")->front().getAsObject();
  const llvm::json::Array& rows = *region.getObject("InstructionInfoView")->getArray("InstructionList");
  REQUIRE(rows.size() == 2 * instances.size()); // Each is followed by a return.
  std::vector<Timing> timings;
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    const llvm::json::Object& row = *rows[i].getAsObject();
    // Below a quarter of a cycle, a throughput would say that the instruction is not always issued.
    timings.push_back({row.getNumber("Latency").value_or(0), std::max(row.getNumber("RThroughput").value_or(0), 0.25)});
  }
  return timings;
}

/// The declarations for one form, by the first parameter that decides its timing, if it needs one.
std::string declarations(std::span<const Instance> instances, std::span<const Timing> timings, const Tuning& tuning) {
  const auto generic = tuned_for("generic");
  const Operation& operation = library().operations[instances[0].op.code];
  std::string head = fmt::format("cost {}", library()[operation.name]);
  if (operation.forms.count > 1) head += fmt::format(" form {}", instances[0].form - operation.forms.first + 1);
  const unsigned variables = operation.scope.statics.count;
  for (unsigned tried = 0; tried < 1U << variables; ++tried) {
    std::map<std::string, std::pair<Timing, bool>> by_condition;
    bool decides = true;
    for (const auto [instance, timing] : llvm::zip(instances, timings)) {
      std::string condition = "tuning == " + tuning.name;
      for (unsigned i = 0; i < variables; ++i)
        if ((tried >> i & 1) != 0)
          condition +=
              fmt::format(" && {} == {}", library()[library()[operation.scope.statics][i].name], instance.op[i]);
      auto& [first, differs] = by_condition.try_emplace(condition, timing, false).first->second;
      decides &= first.is_near(timing);
      differs |= !declared(*generic, instance).is_near(timing);
    }
    if (!decides) continue;
    std::string text;
    for (const auto& [condition, found] : by_condition)
      if (found.second)
        text += fmt::format("{} latency {}, throughput {:.3g} when {}\n", head, found.first.latency,
                            found.first.throughput, condition);
    return text;
  }
  return "";
}

} // namespace

TEST_CASE("each tuning has llvm-mca's costs, and the generic throughputs are near theirs") {
  const std::vector<Instance> instances = timed_instances();
  REQUIRE(instances.size() > 500);
  std::vector<std::vector<Timing>> measured;
  for (const Tuning& tuning : tunings) {
    const auto target = tuned_for(tuning.model);
    for (const auto [instance, timing] : llvm::zip(instances, measured.emplace_back(measure(instances, tuning.model))))
      CHECK_MESSAGE(declared(*target, instance).is_near(timing), "run ./dev costs: ", tuning.name, " differs on ",
                    mnemonics(instance.text)[0]);
  }
  const auto generic = tuned_for("generic");
  for (const auto [instance, intel, amd] : llvm::zip(instances, measured[0], measured[1])) {
    const double throughput = declared(*generic, instance).throughput;
    const auto [least, most] = std::minmax(intel.throughput, amd.throughput);
    CHECK_MESSAGE((least <= 2 * throughput && throughput <= 2 * most), mnemonics(instance.text)[0], ": ", throughput,
                  " beside ", least, " and ", most);
  }
}

TEST_CASE("write the tunings" * doctest::skip()) {
  const std::vector<Instance> instances = timed_instances();
  for (const Tuning& tuning : tunings) {
    const std::vector<Timing> timings = measure(instances, tuning.model);
    std::ofstream file(fmt::format("{}/targets/x86/costs_{}.egr", EGC_SOURCE_DIR, tuning.name));
    file << fmt::format("; Where llvm-mca's model of {} differs from the generic costs. Written by `./dev costs`.\n\n",
                        tuning.model);
    for (std::size_t first = 0, end = 0; first < instances.size(); first = end) {
      while (end < instances.size() && instances[end].form == instances[first].form) ++end;
      file << declarations(std::span(instances).subspan(first, end - first),
                           std::span(timings).subspan(first, end - first), tuning);
    }
    REQUIRE(file.good());
  }
}

} // namespace egc::test::x86
