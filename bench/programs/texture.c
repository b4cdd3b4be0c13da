// Makes a texture with stb_perlin, and compresses it with stb_dxt.

#include "common.h"

#define STB_DXT_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_dxt.h>
#include <stb/stb_perlin.h>

static void run_once(void) {
  for (int i = 0; i < 2000; ++i) {
    unsigned char block[4 * 16], compressed[16];
    for (int pixel = 0; pixel < 16; ++pixel) {
      const float noise = stb_perlin_fbm_noise3((float)(i + pixel % 4) / 9, (float)(pixel >> 2) / 7, 0.3F, 2, 0.5F, 2);
      for (int channel = 0; channel < 4; ++channel)
        block[4 * pixel + channel] = (int)(120 + noise * (float)(30 + 20 * channel)) + next_random() % 8;
    }
    stb_compress_dxt_block(compressed, block, 1, STB_DXT_HIGHQUAL);
    record_bytes(compressed, sizeof compressed);
  }
}
