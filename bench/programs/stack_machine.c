// A bytecode interpreter that dispatches by `switch`.

#include "common.h"

enum { Push, Get, Set, Add, Subtract, Multiply, Remainder, Halve, And, Less, Equal, Jump, Unless, Call, Return, Emit };

// Sums, for each n below the argument, its Collatz steps and fibonacci(n % 8).
// clang-format off
static const int program[] = {
    /*   0 */ Push, 1, Set, 1, Push, 0, Set, 2,
    /*   8 */ Get, 1, Get, 0, Less, Unless, 44,
    /*  15 */ Get, 1, Call, 47, Get, 1, Push, 8, Remainder, Call, 94, Add, Get, 2, Add, Set, 2,
    /*  32 */ Get, 1, Push, 1, Add, Set, 1, Get, 2, Emit, Jump, 8,
    /*  44 */ Get, 2, Return,
    /*  47 */ Push, 0, Set, 1,
    /*  51 */ Get, 0, Push, 1, Equal, Unless, 61, Get, 1, Return,
    /*  61 */ Get, 1, Push, 1, Add, Set, 1, Get, 0, Push, 1, And, Unless, 87,
    /*  75 */ Get, 0, Push, 3, Multiply, Push, 1, Add, Set, 0, Jump, 51,
    /*  87 */ Get, 0, Halve, Set, 0, Jump, 51,
    /*  94 */ Get, 0, Push, 2, Less, Unless, 104, Get, 0, Return,
    /* 104 */ Get, 0, Push, 1, Subtract, Call, 94, Get, 0, Push, 2, Subtract, Call, 94, Add, Return};
// clang-format on

struct Frame {
  const int* resume;
  int64_t locals[3];
};

int64_t interpret(const int* code, int64_t argument) {
  int64_t stack[64], *top = stack;
  struct Frame frames[32], *frame = frames;
  frame->locals[0] = argument;
  for (const int* next = code;;) {
    switch (*next++) {
    case Push: *++top = *next++; break;
    case Get: *++top = frame->locals[*next++]; break;
    case Set: frame->locals[*next++] = *top--; break;
    case Add: --top, *top += top[1]; break;
    case Subtract: --top, *top -= top[1]; break;
    case Multiply: --top, *top *= top[1]; break;
    case Remainder: --top, *top %= top[1]; break;
    case Halve: *top /= 2; break;
    case And: --top, *top &= top[1]; break;
    case Less: --top, *top = *top < top[1]; break;
    case Equal: --top, *top = *top == top[1]; break;
    case Jump: next = code + *next; break;
    case Unless: next = *top-- ? next + 1 : code + *next; break;
    case Call:
      (++frame)->resume = next + 1;
      frame->locals[0] = *top--;
      next = code + *next;
      break;
    case Return:
      if (frame == frames) return *top;
      next = frame--->resume;
      break;
    case Emit: record(*top--); break;
    default: abort();
    }
  }
}

static void run_once(void) {
  record(interpret(program, 1000 + next_random() % 16));
}
