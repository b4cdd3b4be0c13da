typedef struct {
  int width, height;
  float centre, neighbour;
} Grid;

// One step of heat diffusion over five points. The border keeps its values.
kernel void stencil(global float* restrict next, global const float* restrict now, Grid grid) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= grid.width || y >= grid.height) return;

  const int i = y * grid.width + x;
  if (x == 0 || y == 0 || x == grid.width - 1 || y == grid.height - 1) {
    next[i] = now[i];
    return;
  }
  const float around = now[i - 1] + now[i + 1] + now[i - grid.width] + now[i + grid.width];
  next[i] = grid.centre * now[i] + grid.neighbour * around;
}
