// How many steps each point takes to escape, up to a limit.
kernel void mandelbrot(global ushort* steps, float2 corner, float spacing, ushort limit) {
  const uint x = get_global_id(0), y = get_global_id(1);
  const float2 c = corner + spacing * (float2)(x, y);

  float2 z = 0;
  ushort taken = 0;
  while (taken < limit && z.x * z.x + z.y * z.y <= 4) {
    z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    ++taken;
  }
  steps[y * get_global_size(0) + x] = taken;
}
