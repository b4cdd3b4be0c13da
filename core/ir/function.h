#pragma once

#include "core/operator.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/SmallVector.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace egc::ir {

/// A type as the source wrote it. Only calling conventions and users see more of a value than its size.
struct Type {
  enum Kind : std::uint8_t { Void, Integer, Float, Pointer };
  Kind kind = Void;
  bool is_vector = false;
  std::uint16_t lanes = 1, width = 0, address_space = 0;

  unsigned bits() const { return lanes * width; }
};

/// An argument or a result.
struct Parameter {
  std::string name;
  Type type;
  bool zero_extend = false, sign_extend = false;
  unsigned alignment = 1, allocated_bytes = 0; // Of the type, by the data layout.
  unsigned pointee_alignment = 1;              // What a pointer's `align` attribute promises.
  bool no_alias = false, read_only = false;
  unsigned offset = 0; // In a kernel's arguments, from the first. Each field of a struct or array is an argument.
  std::optional<unsigned>
      by_reference_bytes; // For a kernel's `byref` pointer: the size of what is passed in its place.
  /// For a `byval` pointer: the size of what is passed in its place. A caller's is a fresh stack slot with a copy.
  std::optional<unsigned> by_value_bytes;
  bool is_result_address = false; // `sret`
};

/// An instruction's index in its function.
using ValueId = std::uint32_t;
using BlockId = std::uint32_t;

/// The promises of an instruction, which give poison when broken.
enum Promise : std::uint16_t {
  NoSignedWrap = 1,
  NoUnsignedWrap = 2,
  Exact = 4,
  Disjoint = 8,
  NonNegative = 16,
  SameSign = 32,
  NoNaNs = 128,
  NoInfinities = 256,
  // The other fast-math flags give no poison, but allow other results.
  NoSignedZeros = 512,
  AllowReciprocal = 1024,
  AllowContraction = 2048,
  AllowApproximation = 4096,
  AllowReassociation = 8192,
  KeepsObject = 16384, // Of an Add: it points into the same object as its first operand. It gives no poison.
};

/// What an instruction does with the memory state. One that writes has no value.
enum class Effect : std::uint8_t { None, Reads, Writes };

/// One operator. Those with an effect run in order, and omit their state operand.
struct Instruction {
  Operator op;
  llvm::SmallVector<ValueId, 3> operands;
  std::uint16_t bits = 0;
  std::uint16_t padding = 0;   // The high bits of a load or store that are no part of its type, and so are zero.
  std::uint16_t alignment = 1; // Of a load or store, as stated. That of its operator is at most 64.
  std::uint16_t promises = 0;
  Effect effect = Effect::None;
  Type type;                     // Of a Phi.
  float max_ulps = 0;            // The error that `!fpmath`, `afn` or a library function allows.
  bool is_volatile = false;      // Also of an atomic load or store.
  bool is_streaming = false;     // `!nontemporal`
  bool is_invariant = false;     // `!invariant.load`
  bool is_poison = false;        // For Undef.
  bool is_unpredictable = false; // Of a Select.
  std::int8_t bias = 0;          // Of a Select: 1 or -1 if its weights say that the condition is nearly always 1 or 0.
  std::uint32_t index = 0;  // Into the function's constants, arguments, environment, symbols, calls or stack slots.
  std::uint32_t origin = 0; // The position of the LLVM instruction that this is part of.
};

/// Where an Indirect exit may lead.
struct Destinations {
  static constexpr std::uint32_t nowhere = ~0U;
  std::optional<std::uint32_t> table; // The symbol of its jump table. With none, the entries are the function's labels.
  std::vector<std::uint32_t> entries; // For each, the position of a successor, or `nowhere`.
};

struct Block {
  enum Exit : std::uint8_t {
    Return, // At most one block of a function returns.
    Unreachable,
    Jump,
    Branch,   // To the first successor if `condition` is 1, else to the second.
    Switch,   // To successor i + 1 if `condition` equals the constant `cases[i]`, else to the first.
    Indirect, // To the one of `destinations` whose address is `condition`.
  };
  Exit exit = Return;
  ValueId condition = 0;
  std::uint32_t origin = 0;          // Of the exit.
  std::vector<ValueId> instructions; // Phis first.
  /// A block is in another's predecessors once, however many edges join them. Only a Switch repeats a successor.
  llvm::SmallVector<BlockId, 2> successors, predecessors;
  std::vector<std::uint32_t> cases; // Into the function's constants.
  bool is_tail_call = false; // Its exit is Unreachable only because its last call returns to the function's caller.
  Destinations destinations;

  llvm::SmallVector<float, 2> weights; // How often each successor follows, in proportion. Empty if nothing says.
  bool are_weights_stated = false;     // By the source, rather than guessed from the condition.
  bool is_unpredictable = false;
  bool is_cold = false; // It calls a function that is marked so.

  bool has_condition() const { return exit == Branch || exit == Switch || exit == Indirect; }
};

enum class Linkage : std::uint8_t { External, Internal, Weak };
enum class Visibility : std::uint8_t { Default, Hidden, Protected };

/// How code finds a thread's copy of a variable, from the most general way to the cheapest.
enum class ThreadModel : std::uint8_t { None, GeneralDynamic, LocalDynamic, InitialExec, LocalExec };

/// Where a definition goes in the object.
struct Placement {
  std::string section; // Empty for the usual one.
  std::string group;   // The linker keeps one of the groups with this name.
  std::uint64_t alignment = 1;
  bool is_retained = false; // The linker must keep it, even if nothing names it.
};

/// A function or global variable of the module.
struct Symbol {
  std::string name;
  std::uint32_t id = 0; // Its position among the module's global values.
  bool is_function = false, is_defined = false, is_constant = false;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  std::uint16_t address_space = 0;
  std::uint64_t bytes = 0, alignment = 1; // Of a variable.
  bool is_preemptible = false; // Its address is known only to the loader, and may be in another shared object.
  bool is_alias = false;       // It may share its bytes with any other symbol.
  bool has_label = false;      // The module refers to it by a name that only the assembler sees.
  bool is_bound_early = false; // Calls go through the global offset table, rather than a stub.
  ThreadModel thread_model = ThreadModel::None;
};

/// What a variable holds at first.
struct Data {
  /// A pointer to a symbol, to which the bytes in its place are added.
  struct Relocation {
    std::uint64_t offset;
    unsigned bytes;
    Symbol symbol;
    std::optional<Symbol> subtracted;
  };
  bool is_undefined = false;
  std::vector<std::uint8_t> bytes; // The rest of the variable is zero.
  std::vector<Relocation> relocations;
  Placement placement;
  bool is_common = false;     // The linker makes one variable of all with its name.
  bool is_mergeable = false;  // It may share its address with an equal constant.
  unsigned element_bytes = 0; // If it is an array of integers.
};

/// An `alloca` of fixed size.
struct StackSlot {
  std::uint64_t bytes, alignment;
  std::uint16_t address_space;
  bool has_array = false, has_buffer = false; // For stack protectors. A buffer is a long array of characters.
  std::optional<std::uint32_t> shares_with{}; // An earlier slot. Of all that name it, and itself, one lives at a time.
};

/// What a Call calls, and how.
struct CallSite {
  enum Kind : std::uint8_t {
    Direct,   // The symbol `symbol`.
    Indirect, // Its last operand.
    Library,  // The function `name` of the C library or of the compiler's support library.
    Assembly, // The text `name`.
    Builtin,  // The intrinsic or instruction `name`, which only a target can give a meaning.
  };
  Kind kind = Direct;
  std::uint32_t symbol = 0;
  std::string name{};
  std::vector<Parameter> arguments{}, results{};
  bool is_variadic = false, returns_twice = false;
  bool has_other_type = false; // Than its callee's.
  bool may_be_tail = false, must_be_tail = false;
  bool is_tail = false; // Preparation has made it a jump.
};

struct Function;
struct Kernel;

/// Reads the definitions of symbols when they are first wanted. Any thread may call it, while the library that names
/// the operations exists. It throws an Error for what egc cannot read.
class Definitions {
public:
  virtual ~Definitions() = default;
  virtual const Function& function(const Symbol& symbol) const = 0;
  virtual const Data& data(const Symbol& symbol) const = 0;
};

struct Function {
  std::string name;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  Placement placement;
  bool has_label = false;              // As of its Symbol.
  bool is_position_independent = true; // Otherwise symbols that are not preemptible lie in the lowest 2 GiB.
  bool binds_libraries_early = false;  // Symbol::is_bound_early, for the calls that the compiler adds.
  bool is_kernel = false;
  std::shared_ptr<const Kernel> kernel; // If it is one.
  FloatMode float_mode;
  std::vector<std::pair<std::string, std::string>> attributes; // Such as "target-cpu"; a flag's value is empty.
  std::vector<Parameter> arguments;
  std::vector<Parameter> results; // None for void, one for each field of a struct.
  bool is_variadic = false;

  /// The first thing, such as "!range", that narrows the defined inputs and that the body does not express.
  std::string_view unread_promise;

  std::vector<Instruction> body; // The arguments come first. Only those that a block lists are run.
  std::vector<Block> blocks;     // All are reachable from the first, and come after their dominators.
  std::vector<ValueId> returned; // One for each result, at the block that returns.
  std::vector<Symbol> symbols;
  std::vector<StackSlot> stack_slots;
  std::vector<CallSite> calls;
  std::vector<std::string> labels; // The names of the symbols for the blocks whose addresses are taken.
  unsigned number = 0;             // Among the module's definitions. It makes local labels distinct.
  std::shared_ptr<const Definitions> definitions;
  std::vector<llvm::APInt> constants;
  std::vector<std::string> environment; // Intrinsic names, such as "llvm.amdgcn.workitem.id.x".

  /// Null where the function lacks it.
  const std::string* attribute(std::string_view key) const {
    for (const auto& [name, value] : attributes)
      if (name == key) return &value;
    return nullptr;
  }
  /// Whether small code is wanted more than fast code.
  bool is_for_size() const { return attribute("optsize") != nullptr || attribute("minsize") != nullptr; }
};

} // namespace egc::ir
