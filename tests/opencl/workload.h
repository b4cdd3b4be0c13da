#pragma once

#include "tests/support/compile.h"

#include <cstring>

namespace egc::test {

/// One dispatch of a kernel: its grid, its arguments in order, and what the host computes for them.
class Workload {
public:
  Workload(run::Extent groups, run::Extent group_size) : groups(groups), group_size(group_size) {}

  template <class T>
  Workload& value(const T& contents) {
    arguments_.push_back({bytes_of(std::vector{contents})});
    return *this;
  }
  /// Also for a struct, which is passed by reference.
  template <class T>
  Workload& input(const std::vector<T>& contents) {
    return output(contents, contents);
  }
  /// Floats may be off by `tolerance`, as a share of the largest that is expected.
  template <class T>
  Workload& output(const std::vector<T>& before, const std::vector<T>& after, double tolerance = 0) {
    arguments_.push_back({bytes_of(before), [=](const Bytes& bytes) {
                            std::vector<T> found(after.size());
                            std::memcpy(found.data(), bytes.data(), bytes.size());
                            return difference({found.begin(), found.end()}, {after.begin(), after.end()}, tolerance);
                          }});
    return *this;
  }
  template <class T>
  Workload& output(const std::vector<T>& after, double tolerance = 0) {
    return output(std::vector<T>(after.size(), 77), after, tolerance);
  }
  Workload& local(unsigned bytes);

  /// Runs the code of the one kernel in `ir` on the simulator, and throws unless it leaves what is expected.
  run::Outcome check(std::string_view ir, const TargetRequest& request, std::string assembly) const;

  run::Extent groups, group_size, global_offset{};

private:
  using Bytes = std::vector<std::uint8_t>;
  struct Argument {
    Bytes bytes;
    std::function<std::string(const Bytes&)> fault_in;
  };

  template <class T>
  static Bytes bytes_of(const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
    return {first, first + values.size() * sizeof(T)};
  }
  static std::string difference(const std::vector<double>& found, const std::vector<double>& expected,
                                double tolerance);

  std::vector<Argument> arguments_;
};

struct Example {
  std::string_view name;
  Workload (*workload)();
};
/// One for each kernel in examples/opencl/.
std::span<const Example> examples();

} // namespace egc::test
