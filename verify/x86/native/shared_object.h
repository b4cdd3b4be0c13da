#pragma once

#include <memory>
#include <string>

namespace egc::run {

struct BuildOptions {
  std::string cpu = "nehalem"; // The assembler refuses instructions beyond it.
  bool caches = true;          // Keep what llc makes, in the user's cache folder.
};

/// Code that has been built and loaded into this process, whose C and compiler libraries it may call. Each failure is
/// an Error with the tool's message.
class SharedObject {
public:
  /// Links what the GNU assembler makes of `assembly` with what llc makes of `ir`.
  SharedObject(std::string_view assembly, std::string_view ir, const BuildOptions& options = {});

  template <class T>
  T* find(const std::string& symbol) const {
    return reinterpret_cast<T*>(address(symbol));
  }

private:
  void* address(const std::string& symbol) const;
  std::shared_ptr<void> handle_;
};

} // namespace egc::run
