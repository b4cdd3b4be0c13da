// Packs rectangles with stb_rect_pack, and finds what is left connected with stb_connected_components.

#include "common.h"

#define STB_RECT_PACK_IMPLEMENTATION
#define STB_CONNECTED_COMPONENTS_IMPLEMENTATION
#define STBCC_GRID_COUNT_X_LOG2 8
#define STBCC_GRID_COUNT_Y_LOG2 8
#include <stb/stb_connected_components.h>
#include <stb/stb_rect_pack.h>

static void run_once(void) {
  enum { Side = 256 };
  static stbrp_rect boxes[1200];
  static stbrp_node nodes[Side];
  for (unsigned i = 0; i < COUNT(boxes); ++i)
    boxes[i] = (stbrp_rect){.w = 2 + next_random() % 10, .h = 2 + next_random() % 10};
  stbrp_context context;
  stbrp_init_target(&context, Side, Side, nodes, Side);
  stbrp_setup_heuristic(&context, STBRP_HEURISTIC_Skyline_BF_sortHeight);
  stbrp_pack_rects(&context, boxes, COUNT(boxes));

  static unsigned char solid[Side][Side];
  memset(solid, 0, sizeof solid);
  for (const stbrp_rect* box = boxes; box < boxes + COUNT(boxes); ++box)
    for (int y = 1; box->was_packed && y < box->h; ++y) memset(&solid[box->y + y][box->x], 1, box->w);
  static stbcc_grid grid;
  stbcc_init_grid(&grid, solid[0], Side, Side);
  for (int i = 0; i < 60; ++i) {
    const uint32_t n = next_random();
    stbcc_update_grid(&grid, n & 255, n >> 8 & 255, i % 2);
    record(stbcc_query_grid_node_connection(&grid, n & 255, n >> 8 & 255, n >> 16 & 255, n >> 24));
  }
}
