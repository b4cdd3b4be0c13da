#include "verify/evergreen/flow.h"

#include "core/error.h"

#include <llvm/ADT/STLExtras.h>

namespace egc::evergreen {

namespace {

class FlowFollower {
public:
  FlowFollower(const Kernel& kernel, bool has_push_erratum)
      : kernel_(kernel), has_erratum_(has_push_erratum), routes_(kernel.control.size()) {}

  std::vector<Route> run() && {
    for (bool ends = false; at_ < routes_.size() && !ends; ++at_) {
      const Control& control = kernel_.control[at_];
      routes_[at_].next = at_ + 1;
      follow(control);
      ends = control.ends_program || control.kind == Control::Return;
      require(!ends || frames_.empty(), "the program ends with the stack in use");
    }
    routes_.resize(at_);
    return std::move(routes_);
  }

private:
  struct Frame {
    std::optional<unsigned> loop_start;
    std::vector<unsigned*> waiting;    // The routes of lanes that go on after it, or after its ELSE.
    std::vector<unsigned*> continuing; // Those that go on at its END_LOOP.
    std::vector<unsigned> jumps;       // The instructions that skip to there.
  };

  void require(bool holds, std::string_view complaint, std::optional<unsigned> at = {}) const {
    if (!holds) throw Error("'{}': {}", kernel_.control[at.value_or(at_)].text, complaint);
  }

  void follow(const Control& control) {
    switch (control.kind) {
    case Control::Alu: return follow_clause(control);
    case Control::Push: require(control.address == at_ + 1, "it must lead to the next instruction"); return push({});
    case Control::Pop:
      require(control.address == at_ + 1 && control.pops == 1, "it must pop once and lead to the next instruction");
      return pop();
    case Control::Jump: return branch().jumps.push_back(at_);
    case Control::Else:
      release(branch(), at_, 0);
      branch() = {.waiting = {&routes_[at_].next}, .jumps = {at_}};
      return;
    case Control::LoopStart: return push({at_});
    case Control::LoopBreak:
    case Control::Continue:
      (control.kind == Control::Continue ? loop().continuing : loop().waiting).push_back(&routes_[at_].next);
      return loop().jumps.push_back(at_);
    case Control::LoopEnd: return end_loop(control);
    default: return;
    }
  }

  void follow_clause(const Control& control) {
    if (control.extra == Control::PushBefore || control.extra == Control::Break) {
      require(!has_erratum_ || quarters() <= 3, "this CPU's clauses cannot push beyond three quarters of an entry");
      push({});
    }
    if (control.clause && updates_exec_mask(kernel_.clauses[*control.clause]))
      (control.extra == Control::Break ? loop() : branch()).waiting.push_back(&routes_[at_].if_false.emplace());
    if (control.extra == Control::PopAfter || control.extra == Control::Break) pop();
  }

  Frame& branch() {
    require(!frames_.empty() && !frames_.back().loop_start, "nothing has pushed the lanes' state");
    return frames_.back();
  }

  Frame& loop() {
    const auto found =
        std::find_if(frames_.rbegin(), frames_.rend(), [](const Frame& frame) { return frame.loop_start; });
    require(found != frames_.rend(), "it is in no loop");
    return *found;
  }

  unsigned pushes() const {
    return llvm::count_if(frames_, [](const Frame& frame) { return !frame.loop_start; });
  }
  unsigned quarters() const { return pushes() == 0 ? 0 : pushes() + 1; }

  void push(Frame frame) {
    frames_.push_back(std::move(frame));
    require(frames_.size() - pushes() + (quarters() + 3) / 4 <= kernel_.declared.stack_entries,
            "it needs more stack than the config section declares");
  }

  /// The frame's lanes go on after this instruction, and its jumps must have this address and count.
  void release(const Frame& frame, unsigned address, unsigned pops) const {
    for (unsigned* route : frame.waiting) *route = at_ + 1;
    for (const unsigned jump : frame.jumps)
      require(kernel_.control[jump].address == address && kernel_.control[jump].pops == pops,
              "it does not lead to where the lanes meet, with the stack as it is there", jump);
  }

  void pop() {
    release(branch(), at_ + 1, 1);
    frames_.pop_back();
  }

  void end_loop(const Control& end) {
    const Frame& frame = loop();
    const unsigned start = frame.loop_start.value_or(0);
    require(&frame == &frames_.back(), "a push in the loop has not been popped");
    require(end.address == start + 1 && kernel_.control[start].address == at_ + 1,
            "it and its LOOP_START must each lead to just after the other");
    release(frame, at_, 0);
    for (unsigned* route : frame.continuing) *route = at_;
    routes_[at_].next = start + 1;
    frames_.pop_back();
  }

  const Kernel& kernel_;
  const bool has_erratum_;
  std::vector<Route> routes_;
  std::vector<Frame> frames_;
  unsigned at_ = 0;
};

} // namespace

std::vector<Route> follow_flow(const Kernel& kernel, bool has_push_erratum) {
  return FlowFollower(kernel, has_push_erratum).run();
}

std::vector<Step> steps_of(const Kernel& kernel) {
  const std::vector<Route> routes = follow_flow(kernel);
  std::vector<Step> steps;
  std::vector<unsigned> starts{0};
  for (const Control& control : std::span(kernel.control).first(routes.size())) {
    const auto add = [&](const AluGroup* group, const Instruction* fetch) {
      steps.push_back({control, group, fetch, {unsigned(steps.size() + 1)}});
    };
    add(nullptr, nullptr);
    if (control.clause) {
      for (const AluGroup& group : kernel.clauses[*control.clause].groups) add(&group, nullptr);
      for (const Instruction& fetch : kernel.clauses[*control.clause].fetches) add(nullptr, &fetch);
    }
    starts.push_back(steps.size());
  }
  for (const auto [index, route] : llvm::enumerate(routes)) {
    Route& last = steps[starts[index + 1] - 1].route;
    last.next = starts[route.next];
    if (route.if_false) last.if_false = starts[*route.if_false];
  }
  return steps;
}

} // namespace egc::evergreen
