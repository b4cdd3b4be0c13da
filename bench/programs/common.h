// What every benchmark program shares. Each repeats its work as often as its argument says, and prints a checksum.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static uint64_t random_state = 0x2545f4914f6cdd1d, checksum;

static inline uint32_t next_random(void) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return random_state >> 32;
}

static inline void record(uint64_t value) {
  checksum = (checksum << 5 | checksum >> 59) * 0x100000001b3 + value;
}

static inline void record_bytes(const void* bytes, size_t size) {
  for (size_t i = 0; i + 8 <= size; i += 8) {
    uint64_t word;
    memcpy(&word, (const char*)bytes + i, 8);
    record(word);
  }
  record(size);
}

/// RGBA with gradients, edges and a little noise, so that it compresses as a photograph does.
static inline void paint(unsigned char* pixels, int width, int height) {
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x, pixels += 4) {
      pixels[0] = x + y / 2 + next_random() % 4;
      pixels[1] = (x * x + y * y) >> 9;
      pixels[2] = (x / 24 ^ y / 16) * 37;
      pixels[3] = 255 - y / 4;
    }
}

/// Lines of words, of which a few are common and many rare.
static inline void write_prose(char* text, size_t size) {
  for (size_t at = 0; at < size;) {
    uint32_t word = (next_random() % 4096 >> next_random() % 10) * 2654435761U + 77;
    for (int length = 2 + word % 7; length > 0 && at < size; --length, word /= 13)
      text[at++] = "etaoinshrdlucmfwyp"[word % 18];
    if (at < size) text[at++] = next_random() % 11 ? ' ' : '\n';
  }
}

static void run_once(void);

int main(int count, char** arguments) {
  for (int rounds = count > 1 ? atoi(arguments[1]) : 1; rounds > 0; --rounds) run_once();
  printf("%016llx\n", (unsigned long long)checksum);
  return 0;
}
