#include "verify/run/user_inputs.h"

#include "core/error.h"
#include "core/ir/kernel.h"
#include "verify/run/bytes.h"
#include "verify/run/kernel_arguments.h"
#include "verify/run/placement.h"
#include "verify/run/values.h"

#include <llvm/ADT/StringExtras.h>

namespace egc::run {

using llvm::APInt;
using llvm::StringRef;

namespace {

constexpr unsigned max_group_size = 1024, max_groups = 65536, max_alignment = 64;

Extent extent_of(std::span<const unsigned> sizes, unsigned limit, std::string_view things) {
  Extent extent{1, 1, 1};
  if (sizes.size() > extent.size()) throw Error("a grid has at most three dimensions");
  std::uint64_t total = 1;
  for (unsigned axis = 0; axis < sizes.size(); ++axis) {
    total *= extent[axis] = sizes[axis];
    if (total == 0 || total > limit) throw Error("there must be from 1 to {} {}", limit, things);
  }
  return extent;
}

unsigned stride_of(const ir::Type& type) {
  return llvm::bit_ceil(llvm::divideCeil(unsigned(type.width), 8U));
}

std::vector<APInt> parse_lanes(const ir::Type& type, StringRef text) {
  std::vector<APInt> lanes;
  for (const StringRef lane : llvm::split(text, ',')) lanes.push_back(parse_lane(type, lane));
  return lanes;
}

APInt parse_value(const ir::Type& type, StringRef text) {
  const std::vector<APInt> lanes = parse_lanes(type, text);
  if (lanes.size() != 1 && lanes.size() != type.lanes)
    throw Error("{} values are given for {} lane{}", lanes.size(), type.lanes, type.lanes == 1 ? "" : "s");
  APInt value = APInt::getZero(type.bits());
  for (unsigned i = 0; i < type.lanes; ++i) value.insertBits(lanes[i % lanes.size()], i * type.width);
  return value;
}

APInt element(const Buffer& buffer, const ir::Type& type, unsigned index) {
  const unsigned stride = stride_of(type);
  return value_of({&buffer.bytes[index * stride], stride}).trunc(type.width);
}

} // namespace

UserInputs::UserInputs(const ir::Function& function, std::span<const std::string> arguments,
                       std::span<const unsigned> groups, std::span<const unsigned> group_size)
    : launch{&function,
             {},
             extent_of(groups, max_groups, "work-groups"),
             extent_of(group_size, max_group_size, "work-items in a group")} {
  memory.keeps_log = false;
  if (function.kernel && function.kernel->has_required_size() && group_size.empty())
    launch.group_size = function.kernel->required_group_size;
  if (!function.is_kernel && !(groups.empty() && group_size.empty()))
    throw Error("'{}' is not a kernel, so it has no grid", function.name);
  check_launch(launch);
  if (arguments.size() != function.arguments.size())
    throw Error("'{}' takes {} arguments, not {}", function.name, function.arguments.size(), arguments.size());
  const std::vector<Region> regions = place_arguments(function.arguments);
  for (unsigned i = 0; i < arguments.size(); ++i) {
    const ir::Type& type = function.arguments[i].type;
    const std::string name = argument_name(function, i);
    const Region& region = regions[i];
    StringRef text = arguments[i];
    text.consume_front(name + "=");
    try {
      if (region.size == 0 || text.starts_with("0x") || text == "0") {
        launch.arguments.push_back(parse_value(type, text));
        continue;
      }
      launch.arguments.emplace_back(type.width, region.anchor);
      add_buffer({name, type.address_space, region.anchor}, region.start + region.size - region.anchor, text);
    } catch (const Error& error) {
      throw Error("argument %{}: {}", name, error.what());
    }
  }
}

void UserInputs::add_buffer(Buffer buffer, std::uint64_t room, StringRef text) {
  auto [shape, contents] = text.split(':');
  unsigned count = 0;
  const bool is_sized = !shape.consumeInteger(10, count);
  const std::optional<ir::Type> type = is_sized && !shape.consume_front("x") ? std::nullopt : parse_lane_type(shape);
  if (!type || (!is_sized && contents.empty()))
    throw Error("'{}' is not a buffer, such as 8xi32, i8:1,2,3 or 8xfloat:0.5", text.str());
  const std::vector<APInt> values = parse_lanes(*type, contents.empty() ? "0" : contents);
  if (!is_sized) count = values.size();
  if (count < values.size()) throw Error("a buffer of {} elements cannot hold {}", count, values.size());
  const unsigned stride = stride_of(*type);
  if (std::uint64_t(count) * stride > room) throw Error("the buffer is larger than the limit of {} bytes", room);

  buffer.bytes.resize(count * stride);
  for (unsigned i = 0; i < count; ++i)
    llvm::StoreIntToMemory(values[i % values.size()].zext(8 * stride), &buffer.bytes[i * stride], stride);
  buffer.read_only = is_constant_space(buffer.space);
  memory.add(std::move(buffer));
  elements_.push_back({*type, count});
}

void UserInputs::pad_buffers() {
  for (Buffer& buffer : memory.buffers)
    buffer.extend(buffer.address, buffer.address + llvm::alignTo(buffer.bytes.size(), max_alignment));
}

std::string UserInputs::describe_buffers(const Memory* open) const {
  std::string text;
  for (unsigned i = 0; i < elements_.size(); ++i) {
    const auto& [type, count] = elements_[i];
    const Buffer& buffer = memory.buffers[i];
    if (buffer.read_only) continue;
    text += fmt::format("%{} = ", buffer.name);
    for (unsigned index = 0; index < count; ++index) {
      const APInt mask = open ? element(open->buffers[i], type, index) : APInt::getZero(type.width);
      text += format_value(type, element(buffer, type, index), mask) + (index + 1 < count ? ',' : '\n');
    }
  }
  return text;
}

} // namespace egc::run
