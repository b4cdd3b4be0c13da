#include "verify/rule_files/witness/spelling.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Intrinsics.h>

namespace egc::witness {

namespace {

struct Entry {
  llvm::StringRef names, kinds, format; // In the format, NAME is the name and FLAGS what its endings stand for.
};

constexpr const char* binary = "NAME FLAGS {2} {3}, {5}";
constexpr const char* cast = "NAME {2} {3} to {0}";

const Entry entries[] = {
    {"add,sub,mul,udiv,sdiv,urem,srem,shl,lshr,ashr,and,or,xor", "iii", binary},
    {"icmp eq,icmp ne,icmp ult,icmp ule,icmp slt,icmp sle", "iii", binary},
    {"fadd,fmul,fdiv,frem", "fff", binary},
    {"zext,sext", "ii", cast},
    {"uitofp,sitofp", "fi", cast},
    {"fptoui,fptosi", "if", cast},
    {"fpext,fptrunc", "ff", cast},
    {"fneg", "ff", "fneg {2} {3}"},
    {"freeze", "ii", "freeze {2} {3}"},
    {"select", "iiii", "select {2} {3}, {4} {5}, {6} {7}"},
    {"select.nnan,select.nsz,select.nnan.nsz", "fiff", "select FLAGS {2} {3}, {4} {5}, {6} {7}"},
    {"ctlz,cttz,abs", "ii", "call {0} @llvm.NAME({2} {3}, i1 false)"},
    {"ctlz.any,cttz.any", "ii", "call {0} @llvm.NAME({2} {3}, i1 true)"},
    {"ftrunc", "ff", "call {0} @llvm.trunc({2} {3})"},
    {"canonicalize.any", "ff", "fdiv {2} {3}, 1.0"},
    {"rsqrt", "ff", "{1} = call afn {2} @llvm.sqrt({2} {3})\nfdiv afn {2} 1.0, {1}"},
    {"frexp.mantissa", "ff", "{1} = call {{{2}, i32}} @llvm.frexp({2} {3})\nextractvalue {{{2}, i32}} {1}, 0"},
    {"frexp.exponent", "if", "{1} = call {{{2}, i32}} @llvm.frexp({2} {3})\nextractvalue {{{2}, i32}} {1}, 1"},
    {"uadd.overflow,usub.overflow,umul.overflow,sadd.overflow,ssub.overflow,smul.overflow", "iii",
     "{1} = call {{{2}, {0}}} @llvm.NAME.with.overflow({2} {3}, {4} {5})\nextractvalue {{{2}, {0}}} {1}, 1"},
    {"extractelement", "iii", "extractelement {2} {3}, {4} {5}"},
    {"insertelement", "iiii", "insertelement {2} {3}, {4} {5}, {6} {7}"},
    {"atomic.cmpxchg", "impii",
     "{1} = cmpxchg {4} {5}, {6} {7}, {8} {9} monotonic monotonic\nextractvalue {{{0}, i1}} {1}, 0"},
};

/// What the reader appends to a name, and the flags that make it do so.
constexpr std::pair<const char*, const char*> endings[] = {{".packed", ""},      {".any", ""},      {".overflow", ""},
                                                           {".exact", " exact"}, {".afn", " afn"},  {".arcp", " arcp"},
                                                           {".nsz", " nsz"},     {".nnan", " nnan"}};

/// The signature of an intrinsic.
std::string kinds_of(llvm::Intrinsic::ID id) {
  using Descriptor = llvm::Intrinsic::IITDescriptor;
  llvm::SmallVector<Descriptor> descriptors;
  llvm::Intrinsic::getIntrinsicInfoTableEntries(id, descriptors);
  std::string kinds, overloaded;
  for (const Descriptor& part : descriptors) {
    if (part.Kind == Descriptor::Vector || part.Kind == Descriptor::SameVecWidthArgument) continue;
    if (part.Kind == Descriptor::Argument && part.getArgumentKind() != Descriptor::AK_MatchType)
      overloaded += part.getArgumentKind() == Descriptor::AK_AnyFloat ? 'f' : 'i';
    if (part.Kind == Descriptor::Argument && part.getArgumentNumber() < overloaded.size())
      kinds += overloaded[part.getArgumentNumber()];
    else
      kinds += part.Kind >= Descriptor::Half && part.Kind <= Descriptor::Double ? 'f' : 'i';
  }
  return kinds;
}

std::optional<Spelling> plain_spelling(llvm::StringRef whole_name, llvm::StringRef name) {
  for (const llvm::StringRef wanted : {whole_name, name})
    for (const Entry& entry : entries)
      if (llvm::is_contained(llvm::split(entry.names, ','), wanted))
        return Spelling{entry.format.str(), entry.kinds.str()};
  if (name.consume_front("fcmp.")) return Spelling{"fcmp FLAGS " + name.str() + " {2} {3}, {5}", "iff"};
  if (name.consume_front("atomic.") && !name.contains('.') && name != "old")
    return Spelling{"atomicrmw " + name.str() + " {4} {5}, {6} {7} monotonic", name[0] == 'f' ? "fmpf" : "impi"};

  const std::string full_name = "llvm." + name.str();
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(full_name);
  if (id == llvm::Intrinsic::not_intrinsic || llvm::Intrinsic::getBaseName(id) != full_name) return std::nullopt;
  Spelling call{"call FLAGS {0} @llvm.NAME(", kinds_of(id)};
  for (unsigned i = 1; i < call.kinds.size(); ++i)
    call.format += fmt::format("{}{{{}}} {{{}}}", i == 1 ? "" : ", ", 2 * i, 2 * i + 1);
  call.format += ')';
  return call;
}

void replace(std::string& text, std::string_view word, std::string_view by) {
  if (const std::size_t at = text.find(word); at != std::string::npos) text.replace(at, word.size(), by);
}

} // namespace

std::optional<Spelling> spelling_of(const Library& library, Opcode code) {
  if (library.operations[code].kind == Operation::Instruction) return std::nullopt;
  const llvm::StringRef whole_name =
      code < primitive_count ? describe(Primitive(code)).name : library[library.operations[code].name];
  auto [name, ulps] = whole_name.split(".ulp");
  name.consume_front("libm.");
  name.consume_front("math.");
  std::string flags;
  for (const auto& [ending, flag] : endings)
    if (name.consume_back(ending)) flags += flag;
  std::optional<Spelling> spelling = plain_spelling(whole_name, name);
  if (!spelling) return std::nullopt;
  replace(spelling->format, "NAME", name);
  replace(spelling->format, " FLAGS", flags);
  if (!ulps.empty()) spelling->format += ", !fpmath !{{float " + ulps.str() + (ulps.contains('.') ? "}}" : ".0}}");
  return spelling;
}

} // namespace egc::witness
