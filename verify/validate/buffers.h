#pragma once

#include "verify/validate/words.h"

namespace egc::validate {

/// The memory that code has to itself, such as kernel arguments or a stack.
class Buffers {
public:
  struct Buffer {
    std::string name;
    unsigned space;
    Word address;
    unsigned size;
    bool read_only;
    std::map<unsigned, Word> initial; // Bytes that are not here are junk.
    std::map<unsigned, run::Guarded<Word>> written;
  };
  /// Where in a buffer an access may start, and for each offset, when it does.
  struct Reach {
    Buffer* buffer;
    std::vector<std::pair<unsigned, Bit>> offsets;
    Bit leaves = never; // When it is at none of them.
  };

  explicit Buffers(WordDomain& words) : words_(words) {}

  void add(Buffer buffer) { buffers_.push_back(std::move(buffer)); }
  /// An access belongs to a buffer if it is a small distance from it, and must then be shown to stay inside.
  std::optional<Reach> reach(unsigned space, const Word& address, unsigned bytes);
  Word read(const Reach& reach, unsigned bytes, Guard guard);
  void write(const Reach& reach, const Word& value, const Word& mask, Guard guard);

private:
  std::optional<Reach> reach(Buffer& buffer, const Word& address, unsigned bytes);
  Word byte_of(Buffer& buffer, unsigned offset, Guard guard);

  WordDomain& words_;
  std::vector<Buffer> buffers_;
};

} // namespace egc::validate
