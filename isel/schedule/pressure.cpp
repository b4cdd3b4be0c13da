#include "isel/schedule/pressure.h"

#include "isel/schedule/goals.h"

#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

/// The last list of goals is for orders that exceed a file by this share, beyond what no order can help.
constexpr float grave_excess = 0.5F;
/// In words. Where the registers past the comfortable ones are cheap, so few more are not worth another order.
constexpr unsigned slight_excess = 2;

Pressure peak_of(std::span<const Pressure> profile) {
  Pressure peak{};
  for (const Pressure& live : profile) raise_peak(peak, live);
  return peak;
}

/// No order changes what is live after the Entry.
bool may_improve(std::span<const Pressure> profile, const RegisterFiles& files) {
  return llvm::any_of(llvm::zip(files, peak_of(profile), profile[0]), [](const auto& entry) {
    const auto& [file, peak, at_entry] = entry;
    const bool is_cheap = file.excess_cost < 1 && file.comfortable < file.order.size();
    return file.comfortable > 1 && peak > std::max(file.comfortable, at_entry) + (is_cheap ? slight_excess : 0);
  });
}

/// By what share the most crowded file exceeds its comfortable size.
float excess(std::span<const Pressure> profile, const RegisterFiles& files) {
  const Pressure peak = peak_of(profile);
  float share = 0;
  for (LocationId file = 0; file < max_locations; ++file)
    if (files[file].comfortable > 1) share = std::max(share, float(peak[file]) / float(files[file].comfortable) - 1);
  return share;
}

/// Whether each instruction between Entry and Exit needs the one before it.
bool is_only_order(std::span<const InstructionId> order, const Dependences& dependences) {
  for (std::size_t i = 2; i + 1 < order.size(); ++i)
    if (!llvm::is_contained(dependences.predecessors(order[i]), order[i - 1])) return false;
  return true;
}

} // namespace

Profile measure_pressure(const Sketch& code, const Pressure& passing, std::span<const InstructionId> order) {
  Profile profile;
  profile.resize_for_overwrite(order.size());
  Pressure live = passing;
  llvm::SmallVector<bool, 128> is_live(code.word_count());
  const auto revive = [&](Word word) { live[code.file(word)] += !std::exchange(is_live[word], true); };
  for (std::size_t position = order.size(); position-- > 0;) {
    const auto results = code.results(order[position]);
    llvm::for_each(results, revive);
    profile[position] = live;
    for (const Word word : results) --live[code.file(word)];
    llvm::for_each(code.inputs(order[position]), revive);
  }
  return profile;
}

Profile lower_pressure(LoneBlock& block, const Dependences& dependences, const RegisterFiles& files) {
  Profile profile = measure_pressure(dependences.code, block.passing, block.order);
  if (!may_improve(profile, files) || is_only_order(block.order, dependences)) return profile;
  const float unavoidable = excess(std::span(profile).first(1), files);
  float least = excess(profile, files);
  for (const auto find_goals : {effects_after_consumers, shared_values_by_height, relief_first, stragglers_first}) {
    if (least <= unavoidable + (find_goals == stragglers_first ? grave_excess : 0)) break;
    auto order = low_pressure_order(dependences, files, find_goals(dependences, block.order));
    if (order == block.order) continue;
    Profile other = measure_pressure(dependences.code, block.passing, order);
    if (excess(other, files) >= least) continue;
    least = excess(other, files);
    block.order = std::move(order);
    profile = std::move(other);
  }
  return profile;
}

} // namespace egc
