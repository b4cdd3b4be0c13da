// Splits C into tokens with stb_c_lexer, and counts its names with stb_ds.

#include "common.h"

#define STB_C_LEXER_IMPLEMENTATION
#define STB_DS_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
#include <stb/stb_ds.h>

static void run_once(void) {
  static const char* const signs[] = {" += ", "->", " (", ");\n  ", " << 12 | ", " /* so */ ", ", \"a\\tb\", ", " != "};
  static char prose[100000];
  write_prose(prose, sizeof prose);
  char* source = NULL;
  for (unsigned i = 0; i < sizeof prose; ++i) {
    if (prose[i] > ' ')
      arrput(source, prose[i]);
    else
      for (const char* sign = signs[next_random() % COUNT(signs)]; *sign; ++sign) arrput(source, *sign);
  }
  arrput(source, 0);

  struct {
    char* key;
    int value;
  }* counts = NULL;
  sh_new_arena(counts);
  char storage[256];
  stb_lexer lexer;
  stb_c_lexer_init(&lexer, source, source + arrlen(source) - 1, storage, sizeof storage);
  while (stb_c_lexer_get_token(&lexer)) {
    record(lexer.token);
    if (lexer.token != CLEX_id) continue;
    const int count = shget(counts, lexer.string);
    shput(counts, lexer.string, count + 1);
  }
  for (int i = 0; i < shlen(counts); ++i) record(counts[i].value);
  shfree(counts);
  arrfree(source);
}
