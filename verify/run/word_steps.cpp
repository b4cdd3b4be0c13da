// Running a WordProgram.

#include "verify/run/word_program.h"

#include <llvm/Support/MathExtras.h>

namespace egc::run {

using llvm::APInt;
using Word = std::uint64_t;

APInt WordProgram::get(std::span<const Row> rows, const Value& value, unsigned lane) {
  if (value.known) return *value.known;
  if (value.words.size() == 1) return {value.bits, rows[value.words[0]][lane]};
  llvm::SmallVector<Word, 8> words;
  for (const Slot slot : value.words) words.push_back(rows[slot][lane]);
  return words.empty() ? APInt::getZeroWidth() : APInt(value.bits, words);
}

void WordProgram::set(std::span<Row> rows, const Value& value, unsigned lane, const APInt& bits) {
  for (unsigned i = 0; i < value.words.size(); ++i) rows[value.words[i]][lane] = bits.getRawData()[i];
}

void WordProgram::run_binary(const Step& step, std::span<Row> rows, unsigned first, unsigned end) {
  const unsigned bits = step.bits;
  const Word mask = llvm::maskTrailingOnes<Word>(bits);
  auto each = [&, &a = rows[step.a], &b = rows[step.b], &result = rows[step.result]](auto compute) {
    for (unsigned lane = first; lane < end; ++lane) result[lane] = compute(a[lane], b[lane]) & mask;
  };
  auto with_sign = [bits](Word word) { return llvm::SignExtend64(word, bits); };
  switch (step.code) {
  case Add: return each(std::plus());
  case Sub: return each(std::minus());
  case Mul: return each(std::multiplies());
  case And: return each(std::bit_and());
  case Or: return each(std::bit_or());
  case Xor: return each(std::bit_xor());
  case Eq: return each(std::equal_to());
  case Ne: return each(std::not_equal_to());
  case Ult: return each(std::less());
  case Ule: return each(std::less_equal());
  case Slt: return each([&](Word a, Word b) { return with_sign(a) < with_sign(b); });
  case Sle: return each([&](Word a, Word b) { return with_sign(a) <= with_sign(b); });
  case Shl: return each([&](Word a, Word b) { return b < bits ? a << b : 0; });
  case LShr: return each([&](Word a, Word b) { return b < bits ? a >> b : 0; });
  case AShr: return each([&](Word a, Word b) { return with_sign(a) >> std::min<Word>(b, bits - 1); });
  default: each([&](Word a, Word b) { return ConcreteDomain::binary(step.code, {bits, a}, {bits, b}).getZExtValue(); });
  }
}

void WordProgram::run_step(const Step& step, std::span<Row> rows, unsigned first, unsigned end, Host& host) const {
  const Row &a = rows[step.a], &b = rows[step.b], &c = rows[step.c];
  const Word number = step.number, mask = llvm::maskTrailingOnes<Word>(step.bits);
  auto each = [&, &result = rows[step.result]](auto compute) {
    for (unsigned lane = first; lane < end; ++lane) result[lane] = compute(lane) & mask;
  };
  switch (step.kind) {
  case Step::Number: return each([&](unsigned) { return number; });
  case Step::Junk: return each([&](unsigned) { return host.junk_word(); });
  case Step::Binary: return run_binary(step, rows, first, end);
  case Step::Choose: return each([&](unsigned lane) { return c[lane] != 0 ? a[lane] : b[lane]; });
  case Step::Funnel: return each([&](unsigned lane) { return a[lane] >> number | b[lane] << 1 << (63 - number); });
  case Step::Join: return each([&](unsigned lane) { return a[lane] | b[lane] << number; });
  case Step::Widen: return each([&](unsigned lane) { return llvm::SignExtend64(a[lane], number); });
  case Step::Require:
    if (std::find(a.begin() + first, a.begin() + end, 0) != a.begin() + end) throw Error("{}", faults_[number]);
    return;
  case Step::Other: break;
  }
  const General& general = generals_[number];
  llvm::SmallVector<APInt, 3> operands(general.operands.size());
  for (unsigned lane = first; lane < end; ++lane) {
    for (unsigned i = 0; i < operands.size(); ++i) operands[i] = get(rows, general.operands[i], lane);
    set(rows, general.result, lane, general.work(host, operands, lane));
  }
}

void WordProgram::run(std::span<Row> rows, unsigned lanes, Host& host) const {
  const unsigned batch = loads_ && stores_ ? 1 : lanes;
  for (unsigned first = 0; first < lanes; first += batch)
    for (const Step& step : steps_) run_step(step, rows, first, first + batch, host);
}

} // namespace egc::run
