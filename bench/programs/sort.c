// Quicksort, merge sort, heapsort and radix sort.

#include "common.h"

enum { Size = 12000 };

static void swap(uint32_t* a, uint32_t* b) {
  const uint32_t first = *a;
  *a = *b;
  *b = first;
}

void quicksort(uint32_t* keys, int count) {
  while (count > 12) {
    const uint32_t pivot = keys[count / 2];
    int low = 0, high = count - 1;
    while (low <= high) {
      while (keys[low] < pivot) ++low;
      while (keys[high] > pivot) --high;
      if (low <= high) swap(&keys[low++], &keys[high--]);
    }
    quicksort(keys, high + 1);
    keys += low;
    count -= low;
  }
  for (int i = 1; i < count; ++i)
    for (int j = i; j > 0 && keys[j] < keys[j - 1]; --j) swap(&keys[j], &keys[j - 1]);
}

void merge_sort(uint32_t* keys, int count) {
  static uint32_t merged[Size];
  if (count < 2) return;
  const int half = count / 2;
  merge_sort(keys, half);
  merge_sort(keys + half, count - half);
  int left = 0, right = half, out = 0;
  while (left < half && right < count) merged[out++] = keys[right] < keys[left] ? keys[right++] : keys[left++];
  while (left < half) merged[out++] = keys[left++];
  memcpy(keys, merged, out * sizeof *keys);
}

static void sift_down(uint32_t* keys, int parent, int count) {
  for (int child; (child = 2 * parent + 1) < count; parent = child) {
    child += child + 1 < count && keys[child] < keys[child + 1];
    if (keys[parent] >= keys[child]) return;
    swap(&keys[parent], &keys[child]);
  }
}

void heap_sort(uint32_t* keys, int count) {
  for (int parent = count / 2; parent-- > 0;) sift_down(keys, parent, count);
  while (--count > 0) {
    swap(&keys[0], &keys[count]);
    sift_down(keys, 0, count);
  }
}

void radix_sort(uint32_t* keys, int count) {
  static uint32_t moved[Size];
  for (int shift = 0; shift < 32; shift += 8) {
    int starts[257] = {0};
    for (int i = 0; i < count; ++i) ++starts[(keys[i] >> shift & 255) + 1];
    for (int digit = 0; digit < 256; ++digit) starts[digit + 1] += starts[digit];
    for (int i = 0; i < count; ++i) moved[starts[keys[i] >> shift & 255]++] = keys[i];
    memcpy(keys, moved, count * sizeof *keys);
  }
}

static void run_once(void) {
  static void (*const sorts[])(uint32_t*, int) = {quicksort, merge_sort, heap_sort, radix_sort};
  static uint32_t keys[Size];
  for (unsigned sort = 0; sort < COUNT(sorts); ++sort) {
    for (int i = 0; i < Size; ++i) keys[i] = next_random();
    sorts[sort](keys, Size);
    record_bytes(keys, sizeof keys);
  }
}
