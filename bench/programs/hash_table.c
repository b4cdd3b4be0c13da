// A growing Robin Hood table of integers, and a chained table of strings.

#include "common.h"

struct Entry {
  uint64_t key;
  uint32_t value, probes; // An empty entry has no probes.
};

struct Table {
  struct Entry* entries;
  size_t mask, size;
};

static size_t first_slot(const struct Table* table, uint64_t key) {
  return (key * 0x9e3779b97f4a7c15 >> 32) & table->mask;
}

struct Entry* find(const struct Table* table, uint64_t key) {
  for (size_t slot = first_slot(table, key), probes = 1;; slot = (slot + 1) & table->mask, ++probes) {
    if (table->entries[slot].probes < probes) return NULL;
    if (table->entries[slot].key == key) return &table->entries[slot];
  }
}

void insert(struct Table* table, uint64_t key, uint32_t value) {
  if (table->size * 4 >= table->mask * 3) {
    const struct Table old = *table;
    *table = (struct Table){calloc(2 * old.mask + 2, sizeof(struct Entry)), 2 * old.mask + 1, 0};
    for (size_t slot = 0; slot <= old.mask; ++slot)
      if (old.entries[slot].probes) insert(table, old.entries[slot].key, old.entries[slot].value);
    free(old.entries);
  }
  ++table->size;
  struct Entry carried = {key, value, 1};
  for (size_t slot = first_slot(table, key); carried.probes; slot = (slot + 1) & table->mask) {
    const struct Entry there = table->entries[slot];
    if (there.probes < carried.probes) table->entries[slot] = carried, carried = there;
    carried.probes += carried.probes != 0;
  }
}

void erase(struct Table* table, const struct Entry* entry) {
  size_t hole = entry - table->entries;
  for (size_t next; table->entries[next = (hole + 1) & table->mask].probes > 1; hole = next) {
    table->entries[hole] = table->entries[next];
    --table->entries[hole].probes;
  }
  table->entries[hole].probes = 0;
  --table->size;
}

struct Word {
  struct Word* next;
  const char* text;
  int length, count;
};

int count_words(const char* text, const char* end, struct Word* words, struct Word** buckets, unsigned bucket_count) {
  int distinct = 0;
  for (; text < end; ++text) {
    const char* start = text;
    uint32_t hash = 2166136261U;
    for (; text < end && *text > ' '; ++text) hash = (hash ^ *text) * 16777619;
    const int length = (int)(text - start);
    struct Word** link = &buckets[hash % bucket_count];
    while (*link && ((*link)->length != length || memcmp((*link)->text, start, length) != 0)) link = &(*link)->next;
    if (!*link) *(*link = &words[distinct++]) = (struct Word){NULL, start, length, 0};
    ++(*link)->count;
  }
  return distinct;
}

static void run_once(void) {
  struct Table table = {calloc(8, sizeof(struct Entry)), 7, 0};
  for (uint32_t i = 0; i < 100000; ++i) {
    const uint64_t key = next_random() % 5000 * 1000003ULL;
    struct Entry* entry = find(&table, key);
    if (!entry)
      insert(&table, key, i);
    else if (++entry->value % 4 == 0)
      erase(&table, entry);
  }
  record(table.size);
  free(table.entries);

  static char text[150000];
  static struct Word words[5000];
  struct Word* buckets[1021] = {0};
  write_prose(text, sizeof text);
  for (int i = count_words(text, text + sizeof text, words, buckets, COUNT(buckets)); i-- > 0;) record(words[i].count);
}
