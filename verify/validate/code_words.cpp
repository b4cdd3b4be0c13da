#include "verify/validate/code_words.h"

#include <llvm/Support/xxhash.h>

namespace egc::validate {

namespace {

constexpr std::size_t register_bits = 32, max_alike = 3;

void add_if_few(std::vector<Word>& alike, const Word& word) {
  if (alike.size() < max_alike && !llvm::is_contained(alike, word)) alike.push_back(word);
}

} // namespace

CodeWords::CodeWords(Circuit& circuit, Decider& decider, const std::deque<Word>& words)
    : circuit_(circuit), decider_(decider), words_(words), is_used_(circuit.size()) {
  Word all;
  for (const Word& word : words) {
    llvm::append_range(all, word);
    for (std::size_t at = 0; at < word.size(); at += register_bits) {
      const Word part = llvm::ArrayRef(word).drop_front(at).take_front(register_bits);
      add_if_few(by_signature_[signature(part)], part);
    }
  }
  for (const unsigned gate : circuit.cone(all)) is_used_[gate] = true;
}

std::uint64_t CodeWords::signature(llvm::ArrayRef<Bit> bits) const {
  llvm::SmallVector<Bits128, register_bits> samples;
  for (const Bit bit : bits) samples.push_back(circuit_.samples()[bit]);
  return llvm::xxh3_64bits({reinterpret_cast<const std::uint8_t*>(samples.data()), samples.size_in_bytes()});
}

/// Negates the bits that are true on the first sample.
Word CodeWords::false_at_first(Word word) const {
  for (Bit& bit : word) bit ^= circuit_.samples()[bit] & 1;
  return word;
}

std::vector<Word> CodeWords::lanes_like(const Word& lane) {
  const unsigned width = lane.size();
  const auto [index, is_new] = lanes_.try_emplace(width);
  if (is_new)
    for (const Word& word : words_)
      for (unsigned at = 0; at + width <= word.size(); at += width) {
        const Word part = false_at_first(WordDomain::slice(word, at, width));
        add_if_few(index->second[signature(part)], part);
      }
  const Word plain = false_at_first(lane);
  std::vector<Word> alike = index->second[signature(plain)];
  for (Word& word : alike)
    for (unsigned i = 0; i < width; ++i) word[i] ^= lane[i] ^ plain[i];
  return alike;
}

/// The high limbs of a sum or product have a simple linear form only together with the low ones.
std::optional<Word> CodeWords::equal_as_limbs(const Word& value) {
  if (value.size() <= register_bits || value.size() > max_width || value.size() % register_bits != 0)
    return std::nullopt;
  Word limbs = value;
  for (std::size_t at = 0; at < value.size(); at += register_bits) {
    const std::size_t end = at + register_bits;
    const Word own = WordDomain::slice(value, at, register_bits);
    std::vector<Word> choices = by_signature_[signature(own)];
    choices.push_back(own);
    for (const Word& limb : choices) {
      llvm::copy(limb, limbs.begin() + at);
      if (LinearForm(circuit_, WordDomain::slice(limbs, 0, end), WordDomain::slice(value, 0, end)).trailing_zeros() ==
          end)
        break;
      if (limb == own) return std::nullopt;
    }
  }
  return limbs;
}

Word CodeWords::align(Word value, std::span<const Word> operands) {
  value = equal_as_limbs(value).value_or(value);
  llvm::DenseSet<unsigned> given;
  for (const Word& operand : operands)
    for (const Bit bit : operand) given.insert(gate_of(bit));
  for (std::size_t at = 0; at < value.size(); at += register_bits) {
    const Word part = WordDomain::slice(value, at, std::min(register_bits, value.size() - at));
    auto is_known = [&](Bit bit) { return bit <= always || has(gate_of(bit)) || given.contains(gate_of(bit)); };
    if (llvm::all_of(part, is_known)) continue;
    const std::vector<Word>& alike = by_signature_[signature(part)];
    const auto same = llvm::find_if(alike, [&](const Word& word) {
      return decider_.locally_equal(part, word, [&](unsigned gate) { return given.contains(gate); });
    });
    if (same != alike.end()) llvm::copy(*same, value.begin() + at);
  }
  return value;
}

} // namespace egc::validate
