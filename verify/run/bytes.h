#pragma once

// Values as little-endian bytes.

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

namespace egc::run {

/// A view of a value of whole bytes.
inline llvm::ArrayRef<std::uint8_t> bytes_of(const llvm::APInt& value) {
  return {reinterpret_cast<const std::uint8_t*>(value.getRawData()), value.getBitWidth() / 8};
}

inline llvm::APInt value_of(llvm::ArrayRef<std::uint8_t> bytes) {
  llvm::APInt value(8 * bytes.size(), 0);
  llvm::LoadIntFromMemory(value, bytes.data(), bytes.size());
  return value;
}

/// Adds to a number of up to 8 bytes, as a relocation does.
inline void add_to_bytes(llvm::MutableArrayRef<std::uint8_t> bytes, std::uint64_t addend) {
  llvm::StoreIntToMemory(value_of(bytes) + addend, bytes.data(), bytes.size());
}

} // namespace egc::run
