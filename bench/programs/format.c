// Formats numbers and strings with stb_sprintf.

#include "common.h"

#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

static void run_once(void) {
  static const char* const names[] = {"one", "a longer name", "", "something in between"};
  for (int i = 0; i < 8000; ++i) {
    char line[256];
    const uint32_t n = next_random();
    record_bytes(line, stbsp_snprintf(line, sizeof line, "%5d %-16s|%08x %'llu %.3f %g %12.5e %c", i, names[n % 4], n,
                                      n * 99991ULL, n / 1e4, 1.0 / (n | 1), n * 1e20, 'a' + n % 26));
  }
}
