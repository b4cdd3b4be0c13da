#include "verify/run/interpreter/ir_memory.h"

#include "verify/run/kernel_arguments.h"

namespace egc::run {

namespace {

constexpr std::uint64_t stack_address = 0x50000000, max_stack_bytes = 1 << 24, slot_gap = 64;

Buffer masks_for(Buffer buffer, bool is_open) {
  buffer.bytes.assign(buffer.bytes.size(), is_open ? 0xff : 0);
  return buffer;
}

} // namespace

IrMemory::IrMemory(const Launch& launch, Memory& buffers, const InterpreterOptions& options)
    : launch_(launch), options_(options), variables_(*launch.function), buffers_(buffers),
      stacks_(volume(launch.group_size)) {
  variables_.add_global(buffers);
  for (const Buffer& buffer : buffers.buffers)
    open_.buffers.push_back(masks_for(buffer, variables_.starts_undefined(buffer)));
  if (launch.function->is_kernel) add_dispatch_buffers(launch, dispatch_.bits, 0);
  for (const Buffer& buffer : dispatch_.bits.buffers) dispatch_.open.buffers.push_back(masks_for(buffer, false));
}

void IrMemory::start_group() {
  races_.start_group();
  local_ = {};
  variables_.add_local(local_.bits);
  for (Buffer& buffer : local_.bits.buffers) {
    buffer.address += options_.displacement;
    local_.open.buffers.push_back(masks_for(buffer, true));
  }
}

std::uint64_t IrMemory::address(const ir::Symbol& symbol) const {
  return variables_.address(symbol) + (symbol.address_space == local_space ? options_.displacement : 0);
}

std::uint64_t IrMemory::push_slot(const ir::StackSlot& slot) {
  auto& [bits, open] = stacks_[item_];
  const std::uint64_t bottom = stack_address + options_.displacement,
                      top = bits.buffers.empty() ? bottom
                                                 : bits.buffers.back().address + bits.buffers.back().bytes.size();
  if (slot.bytes > max_stack_bytes || top - bottom > max_stack_bytes)
    throw Unsupported("the stack is larger than the limit of {} bytes", max_stack_bytes);
  bits.add({"a stack slot", slot.address_space, llvm::alignTo(top + slot_gap, slot.alignment),
            std::vector<std::uint8_t>(slot.bytes)});
  open.buffers.push_back(masks_for(bits.buffers.back(), true));
  return bits.buffers.back().address;
}

void IrMemory::pop_slots(std::size_t count) {
  for (Memory* memory : {&stacks_[item_].bits, &stacks_[item_].open})
    memory->buffers.resize(memory->buffers.size() - count);
}

IrMemory::Place IrMemory::reach(IrAccess access) {
  resolve_aperture(access.space, access.address);
  auto place_in = [&](Memory& bits, Memory& open) {
    Buffer& buffer =
        bits.touch({backing_space(access.space), access.address, access.bytes, access.is_store}, access.alignment);
    if (&bits != &buffers_ || !launch_.is_single() || !bits.keeps_log) bits.log.clear();
    Buffer& masks = open.buffers[&buffer - bits.buffers.data()];
    masks.extend(buffer.address, buffer.address + buffer.bytes.size());
    return Place{buffer, masks, access.address - buffer.address, &bits != &stacks_[item_].bits};
  };
  for (Storage* own : {&stacks_[item_], &local_, &dispatch_})
    if (own->bits.find(access.space, access.address)) return place_in(own->bits, own->open);
  if (options_.before_access) options_.before_access(access);
  return place_in(buffers_, open_);
}

void IrMemory::check_races(const Place& place, const IrAccess& access, Sharing sharing, const Bytes* stored) {
  if (launch_.is_single() || !place.is_shared || place.bits.read_only || !sharing.is_seen) return;
  const std::uint64_t first = place.bits.address ^ std::uint64_t(backing_space(place.bits.space)) << 60;
  const bool is_plain_store = stored && access.instruction().op.code < primitive_count;
  for (std::size_t i = 0, at = place.offset; i < access.bytes; ++i, ++at) {
    const bool repeats =
        is_plain_store && stored->bits[i] == place.bits.bytes[at] && stored->open[i] == place.open.bytes[at];
    const Races::Verdict verdict =
        races_.visit(first + at, item_,
                     {access.is_store, sharing.is_atomic, place.bits.space == local_space, repeats, sharing.commutes});
    if (verdict == Races::Race) throw Error("work-items race on byte {} of '{}'", at, place.bits.name);
    is_contended_ |= verdict == Races::Contended;
  }
}

IrMemory::Bytes IrMemory::load(const IrAccess& access, Sharing sharing) {
  const Place place = reach(access);
  check_races(place, access, sharing, nullptr);
  return {llvm::ArrayRef(place.bits.bytes).slice(place.offset, access.bytes),
          llvm::ArrayRef(place.open.bytes).slice(place.offset, access.bytes)};
}

void IrMemory::store(const IrAccess& access, Sharing sharing, Bytes value) {
  const Place place = reach(access);
  check_races(place, access, sharing, &value);
  std::ranges::copy(value.bits, &place.bits.bytes[place.offset]);
  std::ranges::copy(value.open, &place.open.bytes[place.offset]);
}

void IrMemory::finish(Interpretation& result) {
  result.open_memory = std::move(open_);
  result.depends_on_order = is_contended_;
}

} // namespace egc::run
