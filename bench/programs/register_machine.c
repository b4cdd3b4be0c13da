// An interpreter of tagged values that dispatches by computed `goto`, with its slow paths out of line.

#include "common.h"

enum { Constant, Move, Add, Multiply, Below, Load, Store, Skip, Loop, Stop };

struct Value {
  union {
    int64_t whole;
    double real;
  };
  int is_real;
};

#define OP(code, a, b, c) ((code) | (a) << 8 | (b) << 16 | (uint32_t)(c) << 24)

// Turns a table by a recurrence, counting the entries that fall.
static const uint32_t program[] = {
    OP(Constant, 0, 0, 0), OP(Constant, 1, 1, 0), OP(Constant, 2, 109, 0), OP(Constant, 6, 0, 0), OP(Load, 3, 0, 0),
    OP(Add, 4, 0, 1),      OP(Load, 5, 4, 0),     OP(Below, 7, 5, 3),      OP(Skip, 7, 1, 0),     OP(Add, 6, 6, 1),
    OP(Multiply, 3, 3, 2), OP(Add, 3, 3, 4),      OP(Store, 3, 0, 0),      OP(Add, 8, 8, 1),      OP(Move, 0, 4, 0),
    OP(Loop, 0, 9, 12),    OP(Stop, 6, 0, 0)};

static double real_of(const struct Value* value) {
  return value->is_real ? value->real : (double)value->whole;
}

__attribute__((noinline)) static void mixed(int code, struct Value* to, const struct Value* a, const struct Value* b) {
  *to = (struct Value){.real = code == Add ? real_of(a) + real_of(b) : real_of(a) * real_of(b), .is_real = 1};
}

int64_t execute(const uint32_t* next, struct Value* values, int64_t* table, unsigned mask) {
  static const void* const handlers[] = {&&constant, &&move,  &&add,  &&multiply, &&below,
                                         &&load,     &&store, &&skip, &&loop,     &&stop};
  uint32_t word;
  struct Value *a, *b, *c;
#define DISPATCH()                                                                                                     \
  word = *next++, a = values + (word >> 8 & 255), b = values + (word >> 16 & 255), c = values + (word >> 24);          \
  goto* handlers[word & 255]
  DISPATCH();
constant:
  *a = (struct Value){.whole = word >> 16};
  DISPATCH();
move:
  *a = *b;
  DISPATCH();
add:
  if (b->is_real | c->is_real)
    mixed(Add, a, b, c);
  else
    a->whole = b->whole + c->whole, a->is_real = 0;
  DISPATCH();
multiply:
  if (b->is_real | c->is_real)
    mixed(Multiply, a, b, c);
  else
    a->whole = b->whole * c->whole, a->is_real = 0;
  DISPATCH();
below:
  a->whole = b->is_real | c->is_real ? real_of(b) < real_of(c) : b->whole < c->whole, a->is_real = 0;
  DISPATCH();
load:
  a->whole = table[b->whole & mask], a->is_real = 0;
  DISPATCH();
store:
  table[b->whole & mask] = a->whole & 0xffffff;
  DISPATCH();
skip:
  if (!a->whole) next += word >> 16;
  DISPATCH();
loop:
  if (a->whole < b->whole) next -= word >> 24;
  DISPATCH();
stop:
  return a->whole;
}

static void run_once(void) {
  static int64_t table[1024];
  static struct Value values[256];
  values[8] = (struct Value){.real = 0.5, .is_real = 1};
  values[9] = (struct Value){.whole = 150000};
  record(execute(program, values, table, COUNT(table) - 1));
  record((uint64_t)values[8].real);
}
