#include "targets/x86/registers.h"

#include "isel/description.h"

namespace egc::x86 {

Locations::Locations(const Library& library)
    : gpr(library.location("gpr")), xmm(library.location("xmm")), eflags(library.location("eflags")),
      stack(library.location("stack")), spill(library.location("spill")), implied(library.location("implied")),
      address(library.location("address")), lane(library.location("lane")) {}

namespace {

RegisterFile in_order(RegisterFile::Kind kind, unsigned count) {
  return {.kind = kind, .order = first_registers(count), .count = count, .comfortable = count};
}

} // namespace

RegisterFiles register_files(const Locations& locations) {
  constexpr unsigned caller_saved_count = 9;
  RegisterFiles files;
  files[locations.gpr] = {.kind = RegisterFile::Ordinary,
                          .order = {Rax, Rcx, Rdx, Rsi, Rdi, R8, R9, R10, R11, Rbx, Rbp, R14, R15, R12, R13},
                          .count = register_count,
                          .comfortable = caller_saved_count,
                          .spill_file = locations.spill};
  files[locations.xmm] = in_order(RegisterFile::Ordinary, register_count);
  files[locations.xmm].spill_file = locations.stack;
  files[locations.gpr].has_homes = files[locations.xmm].has_homes = true;
  files[locations.xmm].clobbered = 0xffff;
  files[locations.gpr].clobbered = 0xffff & ~(1U << Rsp);
  for (const Gpr reg : callee_saved) files[locations.gpr].clobbered &= ~(1U << reg);
  files[locations.eflags] = in_order(RegisterFile::Flags, 1);
  files[locations.eflags].spill_file = locations.spill;
  files[locations.stack].kind = files[locations.spill].kind = RegisterFile::Ordinary;
  return files;
}

std::string_view gpr_name(unsigned reg, unsigned bits) {
  static constexpr std::string_view names[register_count][4] = {
      {"%al", "%ax", "%eax", "%rax"},      {"%cl", "%cx", "%ecx", "%rcx"},      {"%dl", "%dx", "%edx", "%rdx"},
      {"%bl", "%bx", "%ebx", "%rbx"},      {"%spl", "%sp", "%esp", "%rsp"},     {"%bpl", "%bp", "%ebp", "%rbp"},
      {"%sil", "%si", "%esi", "%rsi"},     {"%dil", "%di", "%edi", "%rdi"},     {"%r8b", "%r8w", "%r8d", "%r8"},
      {"%r9b", "%r9w", "%r9d", "%r9"},     {"%r10b", "%r10w", "%r10d", "%r10"}, {"%r11b", "%r11w", "%r11d", "%r11"},
      {"%r12b", "%r12w", "%r12d", "%r12"}, {"%r13b", "%r13w", "%r13d", "%r13"}, {"%r14b", "%r14w", "%r14d", "%r14"},
      {"%r15b", "%r15w", "%r15d", "%r15"}};
  return names[reg][(bits > 8) + (bits > 16) + (bits > 32)];
}

std::string_view xmm_name(unsigned reg) {
  static constexpr std::string_view names[register_count] = {"%xmm0",  "%xmm1",  "%xmm2",  "%xmm3", "%xmm4",  "%xmm5",
                                                             "%xmm6",  "%xmm7",  "%xmm8",  "%xmm9", "%xmm10", "%xmm11",
                                                             "%xmm12", "%xmm13", "%xmm14", "%xmm15"};
  return names[reg];
}

} // namespace egc::x86
