#define KEPT 8

// The distance from each query to its `rank`-th nearest point, counted from 0. A private array keeps the nearest.
kernel void nearest(global float* distances, global const float2* queries, global const float2* points, int count,
                    int rank) {
  const float2 query = queries[get_global_id(0)];
  float best[KEPT];
  for (int i = 0; i < KEPT; ++i) best[i] = INFINITY;

  for (int point = 0; point < count; ++point) {
    const float2 offset = points[point] - query;
    const float squared = dot(offset, offset);
    if (squared >= best[rank]) continue;
    int place = rank;
    for (; place > 0 && best[place - 1] > squared; --place) best[place] = best[place - 1];
    best[place] = squared;
  }
  distances[get_global_id(0)] = sqrt(best[rank]);
}
