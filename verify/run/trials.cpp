#include "verify/run/trials.h"

#include "core/concrete.h"
#include "verify/run/values.h"

namespace egc::run {

using llvm::APInt;

namespace {

constexpr unsigned max_failures = 8;
/// Around the bytes that the IR touches, so that a stray access is reported by its offset.
constexpr std::int64_t buffer_margin = 128;

bool is_access(const ir::Instruction& instruction) {
  return instruction.op.code == Load || instruction.op.code == Store;
}

} // namespace

void Trial::note(const ir::Instruction& instruction, std::uint64_t address) {
  const Access access(instruction.op);
  const bool is_store = instruction.op.code == Store;
  if (instruction.is_volatile && !is_constant_space(access.space))
    volatile_accesses.push_back({{backing_space(access.space), address, access.bits / 8, is_store}, access.alignment});
  for (std::uint64_t i = 0; !is_store && i < llvm::alignTo(access.bits / 8, instruction.alignment); ++i)
    if (Buffer* buffer = readable.find(access.space, address + i))
      buffer->uses[address + i - buffer->address] = Buffer::Read;
}

TrialMaker::TrialMaker(const ir::Function& function, const Library& library, std::uint64_t seed)
    : function_(function), library_(library), random_(seed), regions_(place_arguments(function)),
      feeds_address_(function.body.size()), lane_widths_(function.body.size()) {
  for (const ir::Parameter& argument : function.arguments) needs_.push_back({.alignment = argument.pointee_alignment});
  for (std::size_t id = function.body.size(); id-- > 0;) {
    const ir::Instruction& instruction = function.body[id];
    if (is_access(instruction)) {
      feeds_address_[instruction.operands[0]] = true;
      continue;
    }
    const Opcode code = instruction.op.code;
    for (const ir::ValueId operand : instruction.operands) {
      if (feeds_address_[id]) feeds_address_[operand] = true;
      if (code != Slice && code != Concat && instruction.op[0] * instruction.op[1] == function.body[operand].bits)
        lane_widths_[operand] = instruction.op[1];
    }
  }
  for (unsigned i = 0; i < function.arguments.size(); ++i) lane_widths_[i] = function.arguments[i].type.width;
}

std::optional<Trial> TrialMaker::next() {
  const std::vector<Needs> known = needs_;
  for (failures_ = 0; failures_ < max_failures;) {
    const Random start = random_;
    try {
      return attempt();
    } catch (const NeedsGrew&) {
      random_ = start;
    } catch (const UndefinedBehaviour&) {
      needs_ = known;
      ++failures_;
    }
  }
  return std::nullopt;
}

Trial TrialMaker::attempt() {
  Trial trial;
  trial.launch.function = &function_;
  if (function_.is_kernel) choose_grid(trial.launch);
  for (unsigned i = 0; i < function_.arguments.size(); ++i)
    trial.launch.arguments.push_back(regions_[i].size > 0 ? add_buffer(i, trial.before)
                                                          : input(i, function_.body[i].bits));
  trial.after = trial.readable = trial.before;

  auto before_access = [&](ir::ValueId id, std::uint64_t address) {
    const ir::Instruction& instruction = function_.body[id];
    Access access(instruction.op);
    access.alignment = instruction.alignment;
    learn(trial, access, address);
    if (instruction.op.code == Load) prepare_load(trial, id, address);
    trial.note(instruction, address);
  };
  trial.expected = interpret(library_, trial.launch, trial.after, {before_access});
  return trial;
}

/// Mostly small, since a simulator's time goes with the number of work-items. One work-item cannot race.
void TrialMaker::choose_grid(Launch& launch) {
  if (failures_ >= 2 || random_.percent(function_.environment.empty() ? 80 : 10)) return;
  if (function_.environment.empty()) {
    launch.group_size[0] = 3;
    return;
  }
  const Extent sizes[] = {{2, 1, 1}, {3, 1, 1}, {5, 1, 1}, {7, 1, 1}, {3, 2, 1}, {2, 2, 3}};
  launch.group_size = random_.percent(10) && failures_ == 0 ? Extent{67, 1, 1} : random_.pick(sizes);
  if (failures_ == 0 && random_.percent(30)) launch.groups[random_.below(3)] = 2;
}

/// Gives the pointer, which is an odd multiple of its alignment away from what the accesses need.
APInt TrialMaker::add_buffer(unsigned argument, Memory& memory) {
  const ir::Parameter& parameter = function_.arguments[argument];
  const Needs& needs = needs_[argument];
  const Region& region = regions_[argument];
  const std::uint64_t step = 2 * needs.alignment,
                      near = region.anchor + random_.pick({0U, 192U, 240U, 248U, random_.below(256)});
  const std::uint64_t pointer = llvm::alignDown(near, step) + needs.alignment + needs.residue;
  const std::int64_t low = std::max<std::int64_t>(needs.low - buffer_margin, region.start - pointer),
                     high = std::min<std::int64_t>(needs.high + buffer_margin, region.start + region.size - pointer);

  Buffer buffer{argument_name(function_, argument), parameter.type.address_space, pointer + low};
  buffer.read_only = is_constant_space(buffer.space);
  Random filler(random_.next());
  buffer.bytes.resize(std::max<std::int64_t>(high - low, 0));
  for (std::uint8_t& byte : buffer.bytes) byte = filler.next();
  memory.add(std::move(buffer));
  return {parameter.type.width, pointer};
}

/// Throws NeedsGrew unless the buffers were laid out for this access, or cannot be.
void TrialMaker::learn(const Trial& trial, const Access& access, std::uint64_t address) {
  for (unsigned i = 0; i < regions_.size(); ++i) {
    if (backing_space(function_.arguments[i].type.address_space) != backing_space(access.space) ||
        address - regions_[i].start >= regions_[i].size)
      continue;
    Needs& needs = needs_[i];
    const std::int64_t offset = address - trial.launch.arguments[i].getZExtValue(), end = offset + access.bits / 8;
    if (access.alignment <= needs.alignment && offset >= needs.low && end <= needs.high) return;
    if (access.alignment > needs.alignment) {
      needs.alignment = access.alignment;
      needs.residue = -offset & (access.alignment - 1);
    }
    if (offset < needs.low) needs.low = 2 * offset;
    if (end > needs.high) needs.high = 2 * end;
    throw NeedsGrew();
  }
}

/// Gives the bytes that nothing has touched yet a value that suits the load.
void TrialMaker::prepare_load(Trial& trial, ir::ValueId id, std::uint64_t address) {
  const ir::Instruction& load = function_.body[id];
  const Access access(load.op);
  Buffer* buffer = trial.after.find(access.space, address);
  if (!buffer) return;
  const std::size_t index = buffer - trial.after.buffers.data(), offset = address - buffer->address;
  const APInt value = input(id, access.bits - load.padding).zext(access.bits);
  for (std::size_t i = 0; i < access.bits / 8 && offset + i < buffer->bytes.size(); ++i)
    if (buffer->uses[offset + i] == 0)
      trial.before.buffers[index].bytes[offset + i] = buffer->bytes[offset + i] =
          value.extractBitsAsZExtValue(8, 8 * i);
}

APInt TrialMaker::input(ir::ValueId id, unsigned bits) {
  unsigned width = lane_widths_[id] > 1 ? lane_widths_[id] : random_.pick({8U, 16U, 32U, 64U});
  if (bits % width != 0 || lane_widths_[id] == 1) width = bits;
  // An index must be small to stay in bounds, and so must other inputs once they have proved hard to choose.
  const bool is_small =
      feeds_address_[id] ? failures_ > 0 || random_.percent(50) : random_.below(max_failures) + 2 < failures_;
  const bool is_float =
      id < function_.arguments.size() ? function_.arguments[id].type.kind == ir::Type::Float : random_.percent(15);
  APInt value = APInt::getZero(bits);
  for (unsigned at = 0; at < bits; at += width)
    value.insertBits(is_small ? APInt(64, random_.below(8)).zextOrTrunc(width) : lane(width, is_float), at);
  return value;
}

APInt TrialMaker::lane(unsigned width, bool is_float) {
  if (last_lane_.getBitWidth() == width && random_.percent(10)) return last_lane_;
  if (is_float && (width == 16 || width == 32 || width == 64) && random_.percent(70)) {
    // Next to a whole number, where conversions turn.
    last_lane_ = ConcreteDomain::convert(SIToFP, random_.edge(random_.pick({8U, 17U, 33U, 65U})), width);
    last_lane_ += random_.below(3);
    return --last_lane_;
  }
  return last_lane_ = random_.percent(60) ? random_.edge(width) : random_.bits(width);
}

} // namespace egc::run
