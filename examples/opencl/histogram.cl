#define BINS 256

// Adds the number of times that each byte occurs to `totals`. Groups count in local memory first.
kernel void histogram(global uint* totals, global const uchar* bytes, uint n) {
  local uint counts[BINS];
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    if (counts[bin] != 0) atomic_add(&totals[bin], counts[bin]);
}
