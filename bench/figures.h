#pragma once

#include <cstdint>
#include <string_view>

namespace egc::bench {

/// What is measured of a function. docs/comparing.md gives each one's method.
enum class Figure : std::uint8_t {
  Instructions,
  Executed,
  IssueCycles,
  Cycles,
  RunTime,
  Bytes,
  CodeBytes,
  VectorRegisters,
  ScalarRegisters,
  Occupancy,
  SlotUse,
  Spills,
  Calls,
  CompileTime,
};

struct FigureKind {
  enum Nature : std::uint8_t {
    Static, // Counts each instruction once, however often it runs.
    Exact,
    Timed, // Differs from run to run.
  };
  Figure figure;
  std::string_view key; // Stored reports use it, so it never changes.
  std::string_view title;
  Nature nature = Exact;
  bool is_headline = false;
  bool higher_is_better = false;
};

inline constexpr FigureKind figure_kinds[] = {
    {Figure::Instructions, "instructions", "Instructions", FigureKind::Static, true},
    {Figure::Executed, "executed", "Executed", FigureKind::Exact, true},
    {Figure::IssueCycles, "issue_cycles", "Issue cycles", FigureKind::Static, true},
    {Figure::Cycles, "cycles", "Simulated cycles", FigureKind::Exact, true},
    {Figure::RunTime, "run_ns", "Run time (ns)", FigureKind::Timed, true},
    {Figure::Bytes, "bytes", "Bytes", FigureKind::Static, true},
    {Figure::CodeBytes, "code_bytes", "Code bytes", FigureKind::Static},
    {Figure::VectorRegisters, "vector_registers", "Vector registers"},
    {Figure::ScalarRegisters, "scalar_registers", "Scalar registers"},
    {Figure::Occupancy, "occupancy", "Occupancy", FigureKind::Exact, false, true},
    {Figure::SlotUse, "slot_use", "Slot use", FigureKind::Exact, false, true},
    {Figure::Spills, "spills", "Spills"},
    {Figure::Calls, "calls", "Calls"},
    {Figure::CompileTime, "compile_ms", "Compile time (ms)", FigureKind::Timed},
};

constexpr const FigureKind& kind_of(Figure figure) {
  return figure_kinds[unsigned(figure)];
}

/// Null if no figure has that key.
constexpr const FigureKind* find_figure(std::string_view key) {
  for (const FigureKind& kind : figure_kinds)
    if (kind.key == key) return &kind;
  return nullptr;
}

} // namespace egc::bench
