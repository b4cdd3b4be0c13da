#pragma once

#include "core/concrete.h"

#include <llvm/ADT/ArrayRef.h>

#include <functional>
#include <optional>
#include <vector>

namespace egc::run {

/// A meaning as straight-line steps on machine words, so that it runs quickly and on many lanes at once. It is built as
/// a Domain, by evaluating the meaning once on unknown inputs.
class WordProgram {
public:
  static constexpr unsigned max_lanes = 64;
  using Slot = std::uint32_t;
  using Row = std::array<std::uint64_t, max_lanes>; // A slot's word in each lane.

  /// A constant, or else words of 64 bits, lowest first, with zeros above `bits`.
  struct Value {
    unsigned bits = 0;
    llvm::SmallVector<Slot, 2> words;
    std::optional<llvm::APInt> known;
  };

  /// What a run needs from outside.
  struct Host : ConcreteDomain {
    virtual std::uint64_t junk_word() = 0;
    virtual llvm::APInt read(const Access& access, std::uint64_t address, unsigned lane) = 0;
    virtual void write(const Access& access, std::uint64_t address, const llvm::APInt& value, const llvm::APInt& mask,
                       unsigned lane) = 0;

  protected:
    ~Host() = default;
  };

  struct Accessed {
    Value address;
    unsigned bytes;
  };

  Value input(unsigned bits);
  static Value state() { return constant(llvm::APInt::getZeroWidth()); }
  static Value constant(const llvm::APInt& value) { return {value.getBitWidth(), {}, value}; }
  static std::optional<llvm::APInt> as_constant(const Value& value) { return value.known; }
  Value junk(unsigned bits);
  Value binary(Primitive code, const Value& a, const Value& b);
  Value select(const Value& condition, const Value& a, const Value& b);
  Value slice(const Value& value, unsigned offset, unsigned bits);
  Value concat(const Value& low, const Value& high);
  Value convert(Primitive code, const Value& value, unsigned bits);
  Value floating(Primitive code, std::span<const Value> operands);
  Value load(Access access, const Value& state, const Value& address);
  Value store(Access access, const Value& state, const Value& address, const Value& value, const Value& mask);
  std::span<const Accessed> log() const { return log_; }
  /// A run throws `fault` unless all bits of the condition are 1.
  void require(const Value& condition, std::string_view fault = "the instruction's 'requires' clause does not hold");

  /// Ends the program, dropping the steps that its outputs and effects do not need. Gives each output words.
  void finish(std::span<Value> outputs);

  std::size_t slot_count() const { return slot_count_; }
  /// Runs the first `lanes` lanes of rows whose inputs are filled in. Each lane's accesses are atomic.
  void run(std::span<Row> rows, unsigned lanes, Host& host) const;

  static llvm::APInt get(std::span<const Row> rows, const Value& value, unsigned lane);
  static void set(std::span<Row> rows, const Value& value, unsigned lane, const llvm::APInt& bits);

  FloatMode float_mode;

private:
  /// What has no step of its own is done lane by lane, on APInts.
  struct General {
    using Work = std::function<llvm::APInt(Host&, std::span<const llvm::APInt>, unsigned lane)>;
    Work work;
    llvm::SmallVector<Value, 3> operands;
    Value result;
    bool has_effect;
  };

  struct Step {
    enum Kind : std::uint8_t {
      Number,  // `number`
      Junk,    //
      Binary,  // `code` on `a` and `b`, of `bits` each
      Choose,  // c ? a : b
      Funnel,  // The bits of the pair b:a from bit `number`
      Join,    // a | b << number
      Widen,   // `a`, of `number` bits, with copies of its sign
      Require, // That `a` is all ones; else the fault `number`
      Other,   // The General `number`
    };
    Kind kind;
    Primitive code = Constant;
    std::uint8_t bits = 64;
    Slot a = 0, b = 0, c = 0, result = 0;
    std::uint64_t number = 0;
  };

  Slot add(Step step);
  Slot word(const Value& value, unsigned index);
  template <class Make>
  Value from_words(unsigned bits, const Make& make);
  Value general(unsigned bits, llvm::ArrayRef<Value> operands, bool has_effect, General::Work work);
  void run_step(const Step& step, std::span<Row> rows, unsigned first, unsigned end, Host& host) const;
  static void run_binary(const Step& step, std::span<Row> rows, unsigned first, unsigned end);

  std::vector<Step> steps_;
  std::vector<General> generals_;
  std::vector<std::string> faults_;
  std::vector<Accessed> log_;
  Slot slot_count_ = 1; // Slot 0 stands for an operand that a step lacks.
  bool loads_ = false, stores_ = false;
};

} // namespace egc::run
