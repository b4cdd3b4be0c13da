// Searching, matching, comparing and recoding text.

#include "common.h"

/// Horspool's search.
int count_occurrences(const unsigned char* text, int size, const unsigned char* word, int length) {
  int skips[256], found = 0;
  for (int letter = 0; letter < 256; ++letter) skips[letter] = length;
  for (int i = 0; i + 1 < length; ++i) skips[word[i]] = length - 1 - i;
  for (int at = 0; at + length <= size; at += skips[text[at + length - 1]]) {
    int i = length;
    while (i > 0 && text[at + i - 1] == word[i - 1]) --i;
    found += i == 0;
  }
  return found;
}

/// Whether a line starts with a match of a pattern with `?` and `*`.
int matches(const char* pattern, const char* line) {
  for (;; ++pattern, ++line) {
    if (*pattern == 0) return 1;
    if (*pattern == '*') return matches(pattern + 1, line) || (*line != '\n' && matches(pattern, line + 1));
    if (*line == '\n' || (*pattern != '?' && *pattern != *line)) return 0;
  }
}

int edit_distance(const char* a, const char* b, int length) {
  int row[length + 1];
  for (int j = 0; j <= length; ++j) row[j] = j;
  for (int i = 1; i <= length; ++i) {
    int diagonal = row[0]++;
    for (int j = 1; j <= length; ++j) {
      int best = diagonal + (a[i - 1] != b[j - 1]);
      diagonal = row[j];
      if (row[j] + 1 < best) best = row[j] + 1;
      if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
      row[j] = best;
    }
  }
  return row[length];
}

size_t to_base64(const unsigned char* bytes, size_t size, char* out) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t written = 0;
  for (size_t i = 0; i + 3 <= size; i += 3) {
    const uint32_t group = bytes[i] << 16 | bytes[i + 1] << 8 | bytes[i + 2];
    for (int shift = 18; shift >= 0; shift -= 6) out[written++] = digits[group >> shift & 63];
  }
  return written;
}

/// Escapes blanks, and gives vowels their accents in UTF-8.
size_t escape(const char* text, size_t size, char* out) {
  const char* start = out;
  for (size_t i = 0; i < size; ++i) {
    switch (text[i]) {
    case '\n': *out++ = '\\', *out++ = 'n'; break;
    case ' ': *out++ = '+'; break;
    case 'a':
    case 'e':
    case 'i':
    case 'o': *out++ = (char)0xc3, *out++ = (char)(text[i] + 0x40); break;
    default: *out++ = text[i];
    }
  }
  return out - start;
}

uint32_t crc32(const unsigned char* bytes, size_t size) {
  uint32_t table[256], crc = ~0U;
  for (uint32_t i = 0; i < 256; ++i) {
    table[i] = i;
    for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
  }
  while (size-- > 0) crc = table[(crc ^ *bytes++) & 255] ^ crc >> 8;
  return ~crc;
}

static void run_once(void) {
  enum { Size = 100000 };
  static char text[Size + 1], out[2 * Size];
  const unsigned char* bytes = (const unsigned char*)text;
  write_prose(text, Size);
  text[Size] = '\n';
  for (int i = 0; i < 8; ++i) record(count_occurrences(bytes, Size, bytes + 997 * i, 4 + i));
  for (const char* line = text; line < text + Size; line = strchr(line, '\n') + 1) record(matches("*t?e*a*yy", line));
  record(edit_distance(text, text + 5000, 600));
  record_bytes(out, to_base64(bytes, Size, out));
  record(crc32((const unsigned char*)out, escape(text, Size, out)));
}
