#pragma once

#include "targets/x86/convention.h"
#include "targets/x86/frame.h"
#include "verify/x86/native/caller.h"
#include "verify/x86/processor.h"

namespace egc::x86::simulator {

/// The caller's side of one call. It leaves junk wherever the convention allows, and checks what the callee owes.
template <Domain D>
class Call {
public:
  using Value = typename D::Value;

  Call(const Library& library, const Listing& listing, const Symbols& symbols, D& domain, const ir::Function& function,
       std::span<const Value> arguments)
      : function_(function), argument_parts_(place_arguments(function).parts), result_parts_(place_results(function)),
        domain_(domain), words_{domain},
        stack_(words_, stack_argument_bytes(), function.attribute("noredzone") ? 0 : red_zone_bytes),
        processor_(library, listing, symbols, words_, stack_) {
    if (!function.calls.empty()) throw run::Unsupported("the simulator does not follow calls");
    run::refuse_objects(function);
    if (!result_parts_) processor_.gprs[Rdi] = allocate_results();
    for (unsigned i = 0; i < arguments.size(); ++i)
      for (const Part& part : argument_parts_[i]) pass(function.arguments[i], arguments[i], part);
    entry_gprs_ = processor_.gprs;
  }

  Processor<D>& processor() { return processor_; }

  /// The results, as the function returns.
  std::vector<Value> finish() {
    require_kept(Rsp);
    for (const Gpr reg : callee_saved) require_kept(reg);
    std::vector<Value> results;
    for (unsigned i = 0; i < function_.results.size(); ++i)
      results.push_back(result_parts_ ? take(function_.results[i], (*result_parts_)[i]) : take_from_memory(i));
    if (!result_parts_)
      domain_.require(domain_.binary(Eq, processor_.gprs[Rax], entry_gprs_[Rdi]), "%rax is not the results' address");
    if (processor_.x87.size() != x87_results_) throw Error("the x87 stack holds more than the results");
    return results;
  }

private:
  static unsigned container_bits(const Part& part) {
    return part.home == Part::InXmm || part.kind == Part::Vector || part.bits > 64 ? 128 : 64;
  }
  static bool is_extended(const ir::Parameter& parameter) { return parameter.zero_extend || parameter.sign_extend; }

  unsigned stack_argument_bytes() const {
    unsigned bytes = 0;
    for (const Parts& parts : argument_parts_)
      for (const Part& part : parts)
        if (part.home == Part::OnStack) bytes = std::max(bytes, part.position + container_bits(part) / 8);
    return bytes;
  }

  Value allocate_results() {
    field_offsets_ = result_offsets(function_);
    unsigned alignment = 1;
    for (const ir::Parameter& field : function_.results) alignment = std::max(alignment, field.alignment);
    return words_.allocate("the results", llvm::alignTo(field_offsets_.back(), alignment), alignment);
  }

  Value extend(const ir::Parameter& parameter, const Value& value, unsigned from, unsigned to) {
    return from == to ? value : domain_.convert(parameter.zero_extend ? ZExt : SExt, value, to);
  }

  void pass(const ir::Parameter& argument, const Value& whole, const Part& part) {
    const ir::Type& type = argument.type;
    const unsigned size = container_bits(part);
    const Value value = domain_.slice(whole, part.offset, part.bits);
    Value container = domain_.junk(size);
    if (part.spread_width) {
      for (unsigned lane = 0; lane < type.lanes; ++lane)
        container = words_.insert(container, size, domain_.slice(value, lane * type.width, type.width),
                                  lane * part.spread_width, type.width);
    } else {
      const unsigned bits = !is_extended(argument) || type.is_vector ? part.bits : type.width <= 32 ? 32 : 64;
      container = words_.insert(container, size, extend(argument, value, part.bits, bits), 0, bits);
    }
    if (part.home == Part::OnStack)
      words_.store(stack_.argument(part.position), container, size);
    else
      (part.home == Part::InGpr ? processor_.gprs : processor_.xmms)[part.position] = container;
  }

  void require_kept(Gpr reg) {
    domain_.require(domain_.binary(Eq, processor_.gprs[reg], entry_gprs_[reg]),
                    fmt::format("{} is not restored", gpr_name(reg, 64)));
  }

  Value container_of(const Part& part) {
    if (part.home != Part::InX87) return (part.home == Part::InGpr ? processor_.gprs : processor_.xmms)[part.position];
    ++x87_results_;
    if (part.position >= processor_.x87.size()) throw Error("a result is missing from the x87 stack");
    const auto& [value, bits] = processor_.x87[part.position];
    if (bits != part.bits) throw run::Unsupported("a result is converted on the x87 stack");
    return value;
  }

  Value take(const ir::Parameter& result, const Parts& parts) {
    const ir::Type& type = result.type;
    llvm::SmallVector<Value, 4> pieces;
    for (const Part& part : parts) {
      const Value container = container_of(part);
      if (part.spread_width) {
        for (unsigned lane = 0; lane < type.lanes; ++lane)
          pieces.push_back(domain_.slice(container, lane * part.spread_width, type.width));
        continue;
      }
      pieces.push_back(domain_.slice(container, 0, part.bits));
      if (!is_extended(result) || type.is_vector || type.width == 8 || type.width == 16) continue;
      const unsigned bits = type.width == 1 ? 8 : type.width <= 32 ? 32 : 64;
      domain_.require(
          domain_.binary(Eq, domain_.slice(container, 0, bits), extend(result, pieces.back(), part.bits, bits)),
          "the result is not extended as its attribute promises");
    }
    return join_lanes<D>(domain_, pieces);
  }

  Value take_from_memory(unsigned field) {
    const unsigned bits = function_.results[field].type.bits();
    const Value stored = words_.load(words_.plus(entry_gprs_[Rdi], field_offsets_[field]), llvm::alignTo(bits, 8));
    return domain_.slice(stored, 0, bits);
  }

  const ir::Function& function_;
  std::vector<Parts> argument_parts_;
  std::optional<std::vector<Parts>> result_parts_;
  D& domain_;
  Words<D> words_;
  Stack<D> stack_;
  Processor<D> processor_;
  std::array<Value, register_count> entry_gprs_;
  std::vector<unsigned> field_offsets_;
  unsigned x87_results_ = 0;
};

} // namespace egc::x86::simulator
