// The exclusive prefix sums of each group's block, by sweeps up and down a tree. A work-item has two elements.
kernel void scan(global uint* sums, global const uint* values, local uint* tree) {
  const uint id = get_local_id(0), size = 2 * get_local_size(0);
  const size_t pair = get_global_id(0);
  vstore2(vload2(pair, values), id, tree);

  for (uint stride = 1; stride < size; stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint right = (id + 1) * 2 * stride - 1;
    if (right < size) tree[right] += tree[right - stride];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) tree[size - 1] = 0;

  for (uint stride = size / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint right = (id + 1) * 2 * stride - 1;
    if (right < size) {
      const uint left_sum = tree[right - stride];
      tree[right - stride] = tree[right];
      tree[right] += left_sum;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore2(vload2(id, tree), pair, sums);
}
