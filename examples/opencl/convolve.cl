// Filters an RGBA image with a square of weights. Pixels beyond the edge repeat it.
kernel void convolve(global uchar4* restrict out, global const uchar4* restrict in, constant float* weights,
                     int radius) {
  const int2 size = (int2)(get_global_size(0), get_global_size(1));
  const int2 centre = (int2)(get_global_id(0), get_global_id(1));

  float4 sum = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const int2 at = clamp(centre + (int2)(dx, dy), (int2)0, size - 1);
      sum += *weights++ * convert_float4(in[mad24(at.y, size.x, at.x)]);
    }
  }
  out[mad24(centre.y, size.x, centre.x)] = convert_uchar4_sat_rte(sum);
}
