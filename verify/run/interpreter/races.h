#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace egc::run {

/// Finds the accesses of different work-items that no barrier orders. Groups run one after another, in *phases* that
/// their barriers end.
class Races {
public:
  enum Verdict : std::uint8_t {
    Ordered,
    Contended, // Atomic accesses meet, and the order that they take can show.
    Race,
  };

  struct Visit {
    bool is_write = false, is_atomic = false;
    bool is_local = false; // Groups do not share it.
    bool repeats = false;  // It is a store of what is there already.
    unsigned commutes = 0; // Atomic writes with the same number, other than 0, give one result in any order.
  };

  void start_group() { group_start_ = ++phase_; }
  void pass_barrier() { ++phase_; }
  /// `byte` is any number that tells bytes apart.
  Verdict visit(std::uint64_t byte, unsigned item, const Visit& visit);

private:
  /// The last of some kind of visit, or one that is not ordered before the present.
  struct Visitor {
    static constexpr unsigned several = ~0U;
    unsigned phase = 0, item = 0;
  };
  struct Visitors {
    Visitor reader, writer, atomic_reader, atomic_writer;
    unsigned commutes = 0;
  };

  static constexpr unsigned page_bytes = 32;
  using Page = std::array<Visitors, page_bytes>;

  Visitors& visitors_of(std::uint64_t byte);

  std::unordered_map<std::uint64_t, Page> pages_;
  std::pair<const std::uint64_t, Page>* last_page_ = nullptr;
  unsigned phase_ = 0, group_start_ = 0;
};

} // namespace egc::run
