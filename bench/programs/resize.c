// Scales a picture up and down with stb_image_resize.

#include "common.h"

#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

static void run_once(void) {
  enum { Side = 160, Large = 230, Small = 70 };
  static unsigned char pixels[4 * Side * Side], large[4 * Large * Large], small[4 * Small * Small];
  paint(pixels, Side, Side);
  stbir_resize_uint8(pixels, Side, Side, 0, large, Large, Large, 0, 4);
  stbir_resize_uint8_srgb(large, Large, Large, 0, small, Small, Small, 0, 4, 3, 0);
  record_bytes(small, sizeof small);
}
