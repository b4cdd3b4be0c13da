// Each group adds up its share of the values. `partial` has a float for each work-item.
kernel void reduce(global float* sums, global const float* values, local float* partial, uint n) {
  const uint id = get_local_id(0);
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += values[i];
  partial[id] = sum;

  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) partial[id] += partial[id + step];
  }
  if (id == 0) sums[get_group_id(0)] = partial[0];
}
