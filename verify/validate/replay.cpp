#include "verify/validate/replay.h"

#include "verify/run/trials/input_roles.h"
#include "verify/run/trials/trial.h"
#include "verify/run/values.h"
#include "verify/run/variables.h"

namespace egc::validate {

namespace {

constexpr unsigned junk_seeds = 8, max_items = 256, max_pages = 128;
constexpr std::uint64_t page_bytes = 256;

/// Makes a trial from a launch and some bytes of memory. Its buffers are the pages that the IR comes near.
class TrialBuilder {
public:
  using Location = std::pair<unsigned, std::uint64_t>; // A backing space and an address.

  TrialBuilder(const Library& library, run::Launch launch) : library_(library), launch_(std::move(launch)) {}

  run::Trial build() {
    while (true) {
      run::Trial trial{launch_, memory()};
      trial.after = trial.readable = trial.before;
      try {
        trial.expected = run::interpret(library_, launch_, trial.after,
                                        {[&](const run::IrAccess& access) { note_access(trial, access); }});
        return trial;
      } catch (const NewPage&) {
        continue;
      }
    }
  }

  std::map<Location, std::uint8_t> bytes;

private:
  struct NewPage {};

  void note_access(run::Trial& trial, const run::IrAccess& access) {
    const std::uint64_t reach = llvm::alignTo(access.bytes, access.alignment);
    const std::size_t known = pages_.size();
    const run::Buffer* own = trial.after.find(access.space, access.address);
    for (std::uint64_t i = 0; i < reach && !(own && (own->is_variable || own->is_system)); ++i)
      pages_.emplace(run::backing_space(access.space), llvm::alignDown(access.address + i, page_bytes));
    if (pages_.size() > max_pages) throw run::UndefinedBehaviour("it walks through too much memory to replay", 0);
    if (pages_.size() != known) throw NewPage();
    trial.note(access);
  }

  std::string name_of(const run::Buffer& buffer) const {
    for (unsigned i = 0; i < launch_.arguments.size(); ++i)
      if (const ir::Type& type = launch_.function->arguments[i].type;
          run::is_pointer(type) && buffer.holds(type.address_space, launch_.arguments[i].getZExtValue()))
        return run::argument_name(*launch_.function, i);
    return "memory";
  }

  run::Memory memory() const {
    run::Memory memory;
    run::Variables(*launch_.function).add_global(memory);
    for (auto page = pages_.begin(); page != pages_.end();) {
      run::Buffer buffer{"", page->first, page->second};
      for (; page != pages_.end() && *page == Location(buffer.space, buffer.address + buffer.bytes.size()); ++page)
        buffer.bytes.resize(buffer.bytes.size() + page_bytes);
      for (const auto& [location, byte] : bytes)
        if (buffer.holds(location.first, location.second)) buffer.bytes[location.second - buffer.address] = byte;
      buffer.name = name_of(buffer);
      memory.add(std::move(buffer));
    }
    return memory;
  }

  const Library& library_;
  run::Launch launch_;
  std::set<Location> pages_;
};

/// A simulator's own memory is at addresses that no real input would share with it.
bool meets_system_memory(const run::Memory& memory) {
  return llvm::any_of(memory.buffers, [](const run::Buffer& buffer) {
    return buffer.space == run::global_space && buffer.address < run::system_address + run::system_bytes &&
           buffer.address + buffer.bytes.size() > run::system_address;
  });
}

} // namespace

std::vector<Word> replay_preferences(const ir::Function& function, const Inputs& inputs, WordDomain& words) {
  Word one_item, few_items, usual_pointers;
  for (unsigned axis = 0; axis < 3; ++axis) {
    one_item.push_back(words.test(Eq, inputs.groups[axis], 1));
    one_item.push_back(words.test(Eq, inputs.group_size[axis], 1));
    few_items.push_back(words.test(Ule, inputs.groups[axis], axis == 0 ? 2 : 1));
    few_items.push_back(words.test(Ule, inputs.group_size[axis], axis == 0 ? max_items / 2 : 1));
  }
  for (const auto& [argument, value] : llvm::zip(function.arguments, inputs.arguments)) {
    constexpr unsigned free_bits = 24, usual_high_bits = 0x10;
    if (run::is_pointer(argument.type) && run::backing_space(argument.type.address_space) == run::global_space)
      usual_pointers.push_back(
          words.test(Eq, WordDomain::slice(value, free_bits, value.size() - free_bits), usual_high_bits));
  }
  return {WordDomain::concat(one_item, usual_pointers), one_item, WordDomain::concat(few_items, usual_pointers),
          few_items};
}

std::optional<std::string> replay(const Translation& translation, const Inputs& inputs, Addresses& addresses,
                                  const Samples& example) {
  run::Launch launch{&translation.function};
  for (const Word& argument : inputs.arguments) launch.arguments.push_back(example.value(argument));
  std::uint64_t items = 1;
  for (unsigned axis = 0; translation.function.is_kernel && axis < 3; ++axis) {
    launch.groups[axis] = example.value(inputs.groups[axis]).getZExtValue();
    launch.group_size[axis] = example.value(inputs.group_size[axis]).getZExtValue();
    if ((items *= std::uint64_t(launch.groups[axis]) * launch.group_size[axis]) > max_items) return std::nullopt;
  }
  const Library& library = translation.target.library;
  TrialBuilder builder(library, std::move(launch));
  for (const auto& [place, byte] : addresses.initial_bytes())
    builder.bytes.try_emplace({addresses.space(place), addresses.value(place, example)},
                              example.value(byte).getZExtValue());
  try {
    run::Trial trial = builder.build();
    if (meets_system_memory(trial.before)) return std::nullopt;
    // The proof takes the IR's layout, which the code need not have.
    if (run::InputRoles(library, translation.function).shows_layout)
      trial.open_layout(library, run::InterpreterOptions().max_steps);
    // The example may need junk of some kind, which a simulator draws from its seed.
    run::CheckOptions options = translation.options;
    for (unsigned i = 0; i < junk_seeds; ++i, ++options.run.seed)
      if (std::string failure = run::check_trial(trial, translation.simulator, options); !failure.empty())
        return failure;
    return "";
  } catch (const run::UndefinedBehaviour&) {
    return std::nullopt;
  }
}

} // namespace egc::validate
