#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// y = A x, for a sparse matrix in compressed rows. A work-item has one row.
kernel void spmv(global double* restrict y, global const double* restrict values, global const int* restrict columns,
                 global const int* restrict row_starts, global const double* restrict x, int rows) {
  const int row = get_global_id(0);
  if (row >= rows) return;

  double sum = 0;
  for (int i = row_starts[row]; i < row_starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
