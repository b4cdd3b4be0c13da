// The acceleration of each body, whose w is its mass. `tile` has a body for each work-item.
kernel void nbody(global float4* accelerations, global const float4* bodies, local float4* tile, float softening) {
  const uint id = get_local_id(0), size = get_local_size(0);
  const float3 position = bodies[get_global_id(0)].xyz;

  float3 acceleration = 0;
  for (uint group = 0; group < get_num_groups(0); ++group) {
    tile[id] = bodies[group * size + id];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint other = 0; other < size; ++other) {
      const float3 offset = tile[other].xyz - position;
      const float nearness = rsqrt(dot(offset, offset) + softening);
      acceleration += offset * (tile[other].w * nearness * nearness * nearness);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[get_global_id(0)] = (float4)(acceleration, 0);
}
