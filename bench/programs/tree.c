// A balanced search tree, walked through callbacks: recursion, pointers and calls.

#include "common.h"

struct Node {
  struct Node* children[2];
  int key, height;
};

static int height(const struct Node* node) {
  return node ? node->height : 0;
}

static struct Node* measured(struct Node* node) {
  const int left = height(node->children[0]), right = height(node->children[1]);
  node->height = 1 + (left > right ? left : right);
  return node;
}

static struct Node* raise_child(struct Node* node, int side) {
  struct Node* child = node->children[side];
  node->children[side] = child->children[!side];
  child->children[!side] = measured(node);
  return measured(child);
}

struct Node* insert(struct Node* node, struct Node* leaf) {
  if (!node) return leaf;
  if (leaf->key == node->key) return node;
  const int side = leaf->key > node->key;
  struct Node* child = node->children[side] = insert(node->children[side], leaf);
  if (height(child) < height(node->children[!side]) + 2) return measured(node);
  if (height(child->children[!side]) > height(child->children[side])) node->children[side] = raise_child(child, !side);
  return raise_child(node, side);
}

struct Summary {
  int64_t count, sum, deepest;
};

struct Summary fold(const struct Node* node, int depth, struct Summary so_far,
                    struct Summary (*visit)(struct Summary, int key, int depth)) {
  if (!node) return so_far;
  so_far = visit(fold(node->children[0], depth + 1, so_far, visit), node->key, depth);
  return fold(node->children[1], depth + 1, so_far, visit);
}

static struct Summary summarise(struct Summary so_far, int key, int depth) {
  return (struct Summary){so_far.count + 1, so_far.sum + key, depth > so_far.deepest ? depth : so_far.deepest};
}

static void run_once(void) {
  static struct Node nodes[16000];
  struct Node* root = NULL;
  for (unsigned i = 0; i < COUNT(nodes); ++i) {
    nodes[i] = (struct Node){.key = (int)(next_random() % 50000), .height = 1};
    root = insert(root, &nodes[i]);
    if (i % 1000 != 0) continue;
    const struct Summary summary = fold(root, 0, (struct Summary){0}, summarise);
    record_bytes(&summary, sizeof summary);
  }
}
