#include "verify/run/trials/trial_maker.h"

#include "core/concrete.h"
#include "core/ir/kernel.h"
#include "verify/run/values.h"
#include "verify/run/variables.h"

namespace egc::run {

using llvm::APInt;

namespace {

constexpr unsigned max_failures = 10;
/// Around the bytes that the IR touches, so that a stray access is reported by its offset.
constexpr std::int64_t buffer_margin = 128;
/// Pointers into a pool are this far apart, and come round again after so many.
constexpr unsigned pool_stride = 256, pool_places = 24;
/// A run that takes more steps than this allows is drawn again.
constexpr std::uint64_t spare_steps = 30'000, steps_per_instruction = 16;

bool is_float_width(unsigned width) {
  return width == 16 || width == 32 || width == 64;
}

} // namespace

TrialMaker::TrialMaker(const ir::Function& function, const Library& library, std::uint64_t seed)
    : function_(function), library_(library), random_(seed), roles_(library, function),
      parameters_(function.arguments) {
  for (unsigned i = 0; i < parameters_.size(); ++i) parameters_[i].name = argument_name(function, i);
  for (const ir::Type& type : roles_.made_pointers)
    parameters_.push_back({.name = "pool", .type = type, .pointee_alignment = pool_stride});
  regions_ = place_arguments(parameters_);
  pointers_.resize(parameters_.size());
  buffer_indices_.resize(parameters_.size());
  for (const ir::Parameter& parameter : parameters_) needs_.push_back({.alignment = parameter.pointee_alignment});
}

std::optional<Trial> TrialMaker::next() {
  const std::vector<Needs> known = needs_;
  for (failures_ = 0; failures_ < max_failures;) {
    const Random start = random_;
    try {
      if (Trial trial = attempt(); !trial.expected.depends_on_order) return trial;
    } catch (const Misaligned&) {
      random_ = start;
      continue;
    } catch (const UndefinedBehaviour&) {
      needs_ = known;
    }
    ++failures_;
  }
  return std::nullopt;
}

Trial TrialMaker::attempt() {
  Trial trial;
  trial.launch.function = &function_;
  if (function_.is_kernel) choose_grid(trial.launch);
  if (const ir::Kernel* kernel = function_.kernel.get()) {
    Extent& size = trial.launch.group_size;
    if (volume(size) > kernel->max_group_size) size = {kernel->max_group_size, 1, 1};
    if (kernel->has_required_size()) size = kernel->required_group_size;
  }
  has_whole_floats_ = random_.percent(failures_ > 0 ? 80 : 40);
  pool_pointers_ = 0;
  last_lane_ = APInt();
  for (unsigned i = 0; i < parameters_.size(); ++i)
    if (regions_[i].size > 0) add_buffer(i, trial.before);
  for (unsigned i = 0; i < function_.arguments.size(); ++i) {
    const unsigned bits = function_.body[i].bits;
    trial.launch.arguments.push_back(regions_[i].size > 0 ? APInt(bits, pointers_[i])
                                                          : input(roles_(function_, i), bits));
  }
  Variables(function_).add_global(trial.before);
  trial.after = trial.readable = trial.before;

  const std::uint64_t items = volume(trial.launch.groups) * volume(trial.launch.group_size);
  InterpreterOptions options{.max_steps = spare_steps + steps_per_instruction * items * function_.body.size()};
  options.before_access = [&](const IrAccess& access) {
    learn(trial, access);
    if (access.instruction().op.code == Load) prepare_load(trial, access);
    trial.note(access);
  };
  trial.expected = interpret(library_, trial.launch, trial.after, options);
  if (roles_.shows_layout) trial.open_layout(library_, options.max_steps);
  return trial;
}

/// Mostly small, since a run's time goes with the number of work-items. One work-item cannot race.
void TrialMaker::choose_grid(Launch& launch) {
  const bool sees_grid = roles_.sees_grid;
  if (failures_ >= (sees_grid ? 4 : 1) || random_.percent(sees_grid ? 10 : 80)) return;
  if (!sees_grid) {
    launch.group_size[0] = 3;
    return;
  }
  const Extent sizes[] = {{2, 1, 1}, {3, 1, 1}, {4, 1, 1}, {5, 1, 1}, {8, 1, 1}, {3, 2, 1}, {2, 2, 3}};
  launch.group_size = random_.percent(10) && failures_ == 0 ? Extent{67, 1, 1} : random_.pick(sizes);
  if (!roles_.sees_rows) launch.group_size = {volume(launch.group_size), 1, 1};
  if (roles_.sees_groups && failures_ == 0 && random_.percent(40))
    launch.groups[roles_.sees_rows ? random_.below(3) : 0] = 2;
}

/// The addresses that a buffer has: those needed, with a margin, as far as its region has room.
std::pair<std::uint64_t, std::uint64_t> TrialMaker::extent_of(unsigned index) const {
  const Region& region = regions_[index];
  const std::uint64_t pointer = pointers_[index];
  const std::int64_t low = std::max<std::int64_t>(needs_[index].low - buffer_margin, region.start - pointer),
                     high = std::min<std::int64_t>(needs_[index].high + buffer_margin,
                                                   region.start + region.size - pointer);
  return {pointer + low, pointer + std::max(low, high)};
}

/// Once its accesses are known, its pointer is an odd multiple of its alignment away from what they need.
void TrialMaker::add_buffer(unsigned index, Memory& memory) {
  const ir::Parameter& parameter = parameters_[index];
  const Needs& needs = needs_[index];
  const std::uint64_t near = regions_[index].anchor + random_.pick({0U, 192U, 240U, 248U, random_.below(256)});
  pointers_[index] = needs.is_used ? llvm::alignDown(near, 2 * needs.alignment) + needs.alignment + needs.residue
                                   : llvm::alignTo(regions_[index].anchor, needs.alignment);
  const auto [start, end] = extent_of(index);
  Buffer buffer{parameter.name, parameter.type.address_space, start, std::vector<std::uint8_t>(end - start)};
  buffer.read_only = is_constant_space(buffer.space);
  Random(random_.next()).fill(buffer.bytes);
  buffer_indices_[index] = memory.buffers.size();
  memory.add(std::move(buffer));
}

/// Makes room for an access in its buffer. Throws Misaligned if the pointer must move for it.
void TrialMaker::learn(Trial& trial, const IrAccess& access) {
  for (unsigned i = 0; i < regions_.size(); ++i) {
    if (access.address - regions_[i].start >= regions_[i].size ||
        backing_space(parameters_[i].type.address_space) != backing_space(access.space))
      continue;
    Needs& needs = needs_[i];
    const std::int64_t offset = access.address - pointers_[i],
                       end = offset + llvm::alignTo(access.bytes, access.alignment);
    needs.is_used = true;
    if (access.alignment > needs.alignment) {
      needs.alignment = access.alignment;
      needs.residue = -offset & (access.alignment - 1);
      if (access.address % access.alignment != 0) throw Misaligned();
    }
    if (offset >= needs.low && end <= needs.high) return;
    if (offset < needs.low) needs.low = offset + offset / 4;
    if (end > needs.high) needs.high = end + end / 4;
    const auto [first, last] = extent_of(i);
    for (Memory* memory : {&trial.before, &trial.after, &trial.readable})
      memory->buffers[buffer_indices_[i]].extend(first, last);
    return;
  }
}

/// Gives the bytes that nothing has touched yet a value that suits the load.
void TrialMaker::prepare_load(Trial& trial, const IrAccess& load) {
  Buffer* buffer = trial.after.find(load.space, load.address);
  if (!buffer || buffer->is_initialised) return;
  const std::size_t index = buffer - trial.after.buffers.data(), offset = load.address - buffer->address;
  const APInt value =
      input(roles_(load.function, load.id), 8 * load.bytes - load.instruction().padding).zext(8 * load.bytes);
  for (std::size_t i = 0; i < load.bytes && offset + i < buffer->bytes.size(); ++i)
    if (buffer->uses[offset + i] == 0)
      trial.before.buffers[index].bytes[offset + i] = buffer->bytes[offset + i] =
          value.extractBitsAsZExtValue(8, 8 * i);
}

APInt TrialMaker::input(const Role& role, unsigned bits) {
  unsigned width = role.pointer          ? role.pointer->width
                   : role.lane_width > 1 ? role.lane_width
                                         : random_.pick({8U, 16U, 32U, 64U});
  if (bits % width != 0 || (role.lane_width == 1 && !role.pointer)) width = bits;
  // An index must be small to stay in bounds, and a count to let its loop end. So must other inputs once they have
  // proved hard to choose.
  const bool is_small = role.feeds_address  ? failures_ > 0 || random_.percent(50)
                        : role.feeds_branch ? random_.percent(40 + 15 * failures_)
                                            : random_.below(max_failures) + 2 < failures_;
  const bool is_float = is_float_width(width) && (role.is_float || (!is_small && random_.percent(10)));
  APInt value = APInt::getZero(bits);
  for (unsigned at = 0; at < bits; at += width) {
    if (role.pointer)
      last_lane_ = pool_pointer(role).zextOrTrunc(width);
    else if (last_lane_.getBitWidth() != width || is_small || (is_float && has_whole_floats_) || !random_.percent(10))
      last_lane_ = is_float ? real(width) : integer(role, width, is_small);
    value.insertBits(last_lane_, at);
  }
  return value;
}

/// One that is tested may be null, so that a list can end.
APInt TrialMaker::pool_pointer(const Role& role) {
  if (role.feeds_branch && random_.percent(25)) return {64, 0};
  unsigned pool = function_.arguments.size();
  while (parameters_[pool].type.address_space != role.pointer->address_space) ++pool;
  return {64, pointers_[pool] + pool_pointers_++ % pool_places * pool_stride};
}

APInt TrialMaker::integer(const Role& role, unsigned width, bool is_small) {
  // A count may have to start near its limit, on either side.
  if (role.feeds_branch && failures_ >= max_failures / 2 && !function_.constants.empty() && random_.percent(70))
    return random_.pick(function_.constants).sextOrTrunc(width) + random_.below(7) - 3;
  if (is_small) return APInt(64, random_.below(8)).zextOrTrunc(width);
  if (role.feeds_branch && !function_.constants.empty() && random_.percent(50))
    return random_.pick(function_.constants).sextOrTrunc(width) + random_.pick({0, 0, 1});
  return random_.percent(60) ? random_.edge(width) : random_.bits(width);
}

APInt TrialMaker::real(unsigned width) {
  if (has_whole_floats_) return ConcreteDomain::convert(SIToFP, APInt(8, random_.below(13)) - 4, width);
  if (random_.percent(70)) return random_.edge_float(width);
  // Next to a whole number, where conversions turn.
  return ConcreteDomain::convert(SIToFP, random_.edge(random_.pick({4U, 8U, 17U, 33U, 65U})), width) +
         random_.below(3) - 1;
}

} // namespace egc::run
