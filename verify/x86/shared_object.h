#pragma once

#include <memory>
#include <string>

namespace egc::run {

/// Code that LLVM's tools have built, loaded into this process. Each failure is an Error with the tool's message.
class SharedObject {
public:
  /// Links what llvm-mc makes of `assembly` with what llc makes of `ir`.
  SharedObject(std::string_view assembly, std::string_view ir);

  template <class T>
  T* find(const std::string& symbol) const {
    return reinterpret_cast<T*>(address(symbol));
  }

private:
  void* address(const std::string& symbol) const;
  std::shared_ptr<void> handle_;
};

} // namespace egc::run
