// Dense and sparse linear algebra, and a stencil.

#include "common.h"

#include <math.h>

enum { Order = 100, Rows = 2000, PerRow = 9 };

void multiply(int n, const double* a, const double* b, double* product) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      product[i * n + j] = sum;
    }
}

/// LU decomposition in place, with partial pivoting.
void decompose(int n, double a[n][n]) {
  for (int column = 0; column < n; ++column) {
    int pivot = column;
    for (int row = column + 1; row < n; ++row)
      if (fabs(a[row][column]) > fabs(a[pivot][column])) pivot = row;
    double saved[n];
    memcpy(saved, a[pivot], sizeof saved);
    memmove(a[pivot], a[column], sizeof saved);
    memcpy(a[column], saved, sizeof saved);
    for (int row = column + 1; row < n; ++row) {
      const double factor = a[row][column] /= a[column][column];
      for (int k = column + 1; k < n; ++k) a[row][k] -= factor * a[column][k];
    }
  }
}

void relax(int n, const float* from, float* to) {
  for (int y = 1; y + 1 < n; ++y)
    for (int x = 1; x + 1 < n; ++x)
      to[y * n + x] =
          0.25F * (from[y * n + x - 1] + from[y * n + x + 1] + from[(y - 1) * n + x] + from[(y + 1) * n + x]);
}

void multiply_sparse(int rows, const int* starts, const int* columns, const float* values, const float* x, float* y) {
  for (int row = 0; row < rows; ++row) {
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
    y[row] = sum;
  }
}

void shortest_paths(int n, int* lengths) {
  for (int via = 0; via < n; ++via)
    for (int from = 0; from < n; ++from)
      for (int to = 0; to < n; ++to) {
        const int length = lengths[from * n + via] + lengths[via * n + to];
        if (length < lengths[from * n + to]) lengths[from * n + to] = length;
      }
}

static void run_once(void) {
  static double a[Order * Order], b[Order * Order], product[Order][Order];
  static float grids[2][Order * Order], values[Rows * PerRow], vectors[2][Rows];
  static int lengths[Order * Order], starts[Rows + 1], columns[Rows * PerRow];
  const int n = Order - (int)(next_random() % 2);
  for (int i = 0; i < n * n; ++i) {
    a[i] = next_random() / 4e9, b[i] = next_random() / 4e9;
    grids[0][i] = (float)(lengths[i] = 1 + next_random() % 1000);
  }
  multiply(n, a, b, product[0]);
  decompose(n, (double (*)[n])product);
  for (int step = 0; step < 100; ++step) relax(n, grids[step % 2], grids[1 - step % 2]);
  shortest_paths(n, lengths);

  for (int row = 0; row < Rows; ++row) starts[row + 1] = starts[row] + 1 + next_random() % PerRow, vectors[0][row] = 1;
  for (int i = 0; i < starts[Rows]; ++i) columns[i] = next_random() % Rows, values[i] = 0.2F;
  for (int step = 0; step < 30; ++step)
    multiply_sparse(Rows, starts, columns, values, vectors[step % 2], vectors[1 - step % 2]);

  record_bytes(product, sizeof product);
  record_bytes(grids, sizeof grids);
  record_bytes(lengths, sizeof lengths);
  record_bytes(vectors, sizeof vectors);
}
