// Shares no code with the scheduler and the allocator, so that it does not share their faults.

#include "core/error.h"
#include "isel/allocate.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace egc {
namespace {

class Checker {
public:
  Checker(const MachineFunction& function, const Library& library, const RegisterFiles& files)
      : function_(function), library_(library), files_(files), definitions_(function.words.size()) {}

  void run() {
    const std::span code(function_.instructions);
    for (std::size_t first = 0, end = 1; first < code.size(); first = end++) {
      while (end < code.size() && code[end].joins_previous) ++end;
      read_.clear();
      written_.clear();
      for (index_ = first; index_ < end; ++index_) {
        require((code[index_].role == MachineInstruction::Entry) == (index_ == 0), "Entry must be first");
        require((code[index_].role == MachineInstruction::Exit) == (index_ + 1 == code.size()), "Exit must be last");
        require(code[index_].role != MachineInstruction::Move || end == first + 1, "a move is in a group");
        check_memory_order(code[index_]);
        for (const MachineOperand& input : code[index_].inputs) check_input(input);
      }
      for (index_ = first; index_ < end; ++index_) {
        if (code[index_].role == MachineInstruction::Move) check_move(code[index_]);
        for (const MachineOperand& result : code[index_].results) check_result(code[index_], result);
      }
    }
  }

private:
  bool spills_to(LocationId from, LocationId to) const {
    const auto next = files_[from].spill_file;
    return next && (*next == to || spills_to(*next, to));
  }

  using Place = std::uint32_t;

  void require(bool condition, std::string_view fault) const {
    if (!condition) throw Error("internal error: machine instruction {} fails its check: {}", index_, fault);
  }
  LocationId file_of(const MachineOperand& operand) const { return library_.locations[operand.location].file; }
  Place place(const MachineOperand& operand, unsigned i) const { return file_of(operand) << 16 | (operand.reg + i); }

  void check_memory_order(const MachineInstruction& instruction) {
    require(instruction.reads_state == no_state || instruction.reads_state == state_, "memory is in another state");
    if (instruction.writes_state != no_state) state_ = instruction.writes_state;
  }

  /// Returns whether the operand is in allocated registers.
  bool check_constraints(const MachineOperand& operand) const {
    const RegisterFile& file = files_[file_of(operand)];
    if (operand.kind != MachineOperand::Registers || file.kind == RegisterFile::Unallocated) return false;
    require(operand.reg >= 0 && operand.reg + operand.words.size() <= std::max(file.count, 1U), "no such register");
    require(operand.fixed >= 0 ? operand.reg == operand.fixed : operand.reg % operand.alignment == 0,
            "an operand is misaligned or not in its fixed register");
    for (const auto [i, word] : llvm::enumerate(operand.words)) {
      const int channel = word == no_word ? -1 : function_.words[word].channel;
      require(channel < 0 || file.channels == 1 || int((operand.reg + i) % file.channels) == channel,
              "a word is in the wrong channel");
    }
    return true;
  }

  void check_input(const MachineOperand& input) {
    const bool allocated = check_constraints(input);
    for (const auto [i, word] : llvm::enumerate(input.words)) {
      if (word == no_word) continue;
      require(definitions_[word], "a word is used before its definition");
      if (!allocated) continue;
      require(contents_.lookup_or(place(input, i), no_word) == word, "a register does not hold its word");
      read_.emplace_back(place(input, i), &input);
    }
  }

  void check_move(const MachineInstruction& move) const {
    require(move.inputs.size() == 1 && move.results.size() == 1 && move.inputs[0].words == move.results[0].words,
            "a move changes its words");
    const LocationId from = file_of(move.inputs[0]), to = file_of(move.results[0]);
    require(from == to ? files_[to].kind == RegisterFile::Ordinary : spills_to(from, to) || spills_to(to, from),
            "there is no such move");
  }

  static bool same_constant(const MachineInstruction& a, const MachineInstruction& b) {
    return is_constant(a) && is_constant(b) && a.form == b.form && a.parameters == b.parameters &&
           std::ranges::equal(a.inputs, b.inputs, llvm::APInt::isSameValue, &MachineOperand::value,
                              &MachineOperand::value);
  }

  void check_result(const MachineInstruction& instruction, const MachineOperand& result) {
    const bool is_move = instruction.role == MachineInstruction::Move;
    for (const Word word : result.words) {
      if (word == no_word || is_move) continue;
      require(!definitions_[word] || same_constant(*definitions_[word], instruction), "a word has two definitions");
      definitions_[word] = &instruction;
    }
    if (!check_constraints(result)) return;
    const MachineOperand* tied = result.tied >= 0 ? &instruction.inputs[result.tied] : nullptr;
    require(!tied || place(*tied, 0) == place(result, 0), "a result is not in the registers of its tied input");
    // Moves and constants may be filling a fixed register for a later instruction.
    const RegisterFile& file = files_[file_of(result)];
    const bool may_be_anywhere =
        result.fixed >= 0 || is_move || is_constant(instruction) || file.kind == RegisterFile::Flags ||
        (result.location != file_of(result) && llvm::is_contained(files_[result.location].order, result.reg));
    for (const auto [i, word] : llvm::enumerate(result.words)) {
      const Place at = place(result, i);
      require(may_be_anywhere || llvm::is_contained(file.order, int(result.reg + i)), "a reserved register is written");
      require(!llvm::is_contained(written_, at), "two results share a register");
      if (result.early || is_move)
        for (const auto& [read, input] : read_) require(read != at || input == tied, "an input is overwritten early");
      written_.push_back(at);
      contents_[at] = word;
    }
  }

  const MachineFunction& function_;
  const Library& library_;
  const RegisterFiles& files_;
  std::size_t index_ = 0;
  StateId state_ = 0;
  std::vector<const MachineInstruction*> definitions_;
  llvm::DenseMap<Place, Word> contents_;
  std::vector<std::pair<Place, const MachineOperand*>> read_; // By the present group.
  std::vector<Place> written_;
};

} // namespace

void check_allocation(const MachineFunction& function, const Library& library, const RegisterFiles& files) {
  Checker(function, library, files).run();
}

} // namespace egc
