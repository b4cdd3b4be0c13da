#pragma once

#include "tests/gcn/kernels.h"

namespace egc::test {

/// Kernels for which llc uses the integer instructions that stand for several operations.
inline void add_integer_idioms(Kernels& kernels) {
  auto add = [&](const std::string& t, const std::string& body) {
    kernels.add("idiom", {t, t, t}, t, fmt::format(fmt::runtime(body), t));
  };
  for (const std::string t : {"i16", "i32", "<2 x i16>"}) {
    for (const char* sign : {"s", "u"})
      add(t, fmt::format("%x = call {0} @llvm.{1}min({0} %a, {0} %b)\n%y = call {0} @llvm.{1}max({0} %a, {0} %b)\n"
                         "%z = call {0} @llvm.{1}min({0} %y, {0} %c)\n%r = call {0} @llvm.{1}max({0} %x, {0} %z)",
                         t, sign));
    for (const std::string name : {"uadd", "usub", "sadd", "ssub"})
      add(t, "%r = call {0} @llvm." + name + ".sat({0} %a, {0} %b)");
    add(t, "%x = mul {0} %a, %b\n%r = add {0} %x, %c");
  }
  for (const std::string t : {"i32", "i64"}) {
    for (const std::string name : {"bitreverse", "bswap"}) add(t, "%r = call {0} @llvm." + name + "({0} %a)");
    for (const std::string amount : {"1", "2", "3", "4"})
      add(t, "%x = shl {0} %a, " + amount + "\n%r = add {0} %x, %b");
    for (const std::string shift : {"lshr {0} %X, 9", "ashr {0} %X, 9", "lshr {0} %X, 41", "ashr {0} %X, 41"}) {
      if (t == "i32" && shift.ends_with("41")) continue;
      auto of = [&](const char* value) { return std::string(shift).replace(shift.find('X'), 1, value); };
      const std::string factors = "%x = " + of("a") + "\n%y = " + of("b") + "\n";
      add(t, factors + "%r = mul {0} %x, %y");
      if (t == "i32") add(t, factors + "%p = mul {0} %x, %y\n%r = add {0} %p, %c");
    }
  }
  for (const std::string order : {"eq", "ne", "ult", "ugt", "slt", "sgt"})
    for (const std::string limit : {"1000", "40000", "-1000"})
      add("i32", "%x = icmp " + order + " i32 %a, " + limit + "\n%r = select i1 %x, i32 %b, i32 %c");
  for (const std::string operation : {"add i32 %a, 1000", "mul i32 %a, 1000", "or i32 %a, 4096", "and i32 %a, -4097"})
    add("i32", "%r = " + operation);
  add("i32", "%x = and i32 %a, 4096\n%y = icmp eq i32 %x, 0\n%r = select i1 %y, i32 %b, i32 %c");
  add("i32", "%x = icmp ult i32 %a, %b\n%y = sext i1 %x to i32\n%r = add i32 %c, %y");
  add("i32", "%x = call i32 @llvm.umax(i32 %a, i32 %b)\n%y = call i32 @llvm.umin(i32 %a, i32 %b)\n"
             "%z = sub i32 %x, %y\n%r = add i32 %z, %c");
  add("i64", "%x = ashr i64 %a, 32\n%y = ashr i64 %b, 32\n%p = mul i64 %x, %y\n%r = add i64 %p, %c");
  add("i32", "%x = or i32 %b, 1\n%r = udiv i32 %a, %x");
  kernels.add("sign bits", {"i64"}, "float", "%r = sitofp i64 %a to float");

  const std::string lanes = "<16 x i32>", index = "%i = and i32 %b, 15\n";
  kernels.add("read", {lanes, "i32"}, "i32",
              index + "%x = xor " + lanes + " %a, splat (i32 5)\n%r = extractelement " + lanes + " %x, i32 %i");
  kernels.add("write", {lanes, "i32"}, lanes, index + "%r = insertelement " + lanes + " %a, i32 5, i32 %i");
}

} // namespace egc::test
