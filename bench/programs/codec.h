// Encodes a picture with stb_image_write, and decodes it with stb_image.

#include "common.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { Side = 160 };

struct File {
  unsigned char bytes[8 * Side * Side];
  int size;
};

static void append(void* context, void* bytes, int size) {
  struct File* file = context;
  memcpy(file->bytes + file->size, bytes, size);
  file->size += size;
}

static void encode(const unsigned char* pixels, struct File* file);

static void run_once(void) {
  static unsigned char pixels[4 * Side * Side];
  static struct File file;
  paint(pixels, Side, Side);
  file.size = 0;
  encode(pixels, &file);
  record_bytes(file.bytes, file.size);
  for (int channels = 1; channels <= 4; ++channels) {
    int width, height, stored;
    unsigned char* decoded = stbi_load_from_memory(file.bytes, file.size, &width, &height, &stored, channels);
    record_bytes(decoded, (size_t)width * height * channels);
    stbi_image_free(decoded);
  }
}
