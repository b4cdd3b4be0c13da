// y = a x + y, with a grid of any size.
kernel void saxpy(global float* restrict y, global const float* restrict x, float a, uint n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = a * x[i] + y[i];
}
