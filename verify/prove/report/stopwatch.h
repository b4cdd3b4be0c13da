#pragma once

#include <ctime>

namespace egc::prove {

/// Processor time that this thread has taken. It limits the search for a good report, and never a proof.
class Stopwatch {
public:
  double seconds() const { return now() - start_; }

private:
  static double now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return double(time.tv_sec) + double(time.tv_nsec) / 1e9;
  }

  double start_ = now();
};

} // namespace egc::prove
