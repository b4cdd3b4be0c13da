// Sorts each group's block of keys, whose size is a power of two. `block` has a key for each work-item.
kernel void bitonic(global int* keys, local int* block) {
  const uint id = get_local_id(0), size = get_local_size(0);
  block[id] = keys[get_global_id(0)];

  for (uint run = 2; run <= size; run *= 2) {
    for (uint distance = run / 2; distance > 0; distance /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint partner = id ^ distance;
      if (partner < id) continue;
      const int mine = block[id], theirs = block[partner];
      const bool ascends = (id & run) == 0;
      if ((mine > theirs) == ascends) {
        block[id] = theirs;
        block[partner] = mine;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  keys[get_global_id(0)] = block[id];
}
