#define STBI_ONLY_JPEG
#include "codec.h"

static void encode(const unsigned char* pixels, struct File* file) {
  stbi_write_jpg_to_func(append, file, Side, Side, 4, pixels, 92);
}
