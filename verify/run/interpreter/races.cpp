#include "verify/run/interpreter/races.h"

namespace egc::run {

Races::Visitors& Races::visitors_of(std::uint64_t byte) {
  if (!last_page_ || last_page_->first != byte / page_bytes) last_page_ = &*pages_.try_emplace(byte / page_bytes).first;
  return last_page_->second[byte % page_bytes];
}

Races::Verdict Races::visit(std::uint64_t byte, unsigned item, const Visit& visit) {
  auto meets = [&](const Visitor& other) {
    return other.phase < group_start_ ? other.phase != 0 && !visit.is_local
                                      : other.phase == phase_ && other.item != item;
  };
  Visitors& past = visitors_of(byte);
  const bool meets_plain =
      (meets(past.writer) && !(visit.repeats && !visit.is_atomic)) || (visit.is_write && meets(past.reader));
  const bool meets_atomic = meets(past.atomic_writer) || (visit.is_write && meets(past.atomic_reader));
  if (meets_plain || (meets_atomic && !visit.is_atomic)) return Race;

  const bool is_update = visit.is_atomic && visit.is_write;
  if (is_update) past.commutes = past.atomic_writer.phase == 0 || past.commutes == visit.commutes ? visit.commutes : 0;
  const bool commutes = is_update && (past.commutes != 0 || visit.repeats) && !meets(past.atomic_reader);

  Visitor& own = visit.is_atomic ? (visit.is_write ? past.atomic_writer : past.atomic_reader)
                                 : (visit.is_write ? past.writer : past.reader);
  if (!meets(own))
    own = {phase_, item};
  else if (own.phase == phase_)
    own.item = Visitor::several;
  return meets_atomic && !commutes ? Contended : Ordered;
}

} // namespace egc::run
