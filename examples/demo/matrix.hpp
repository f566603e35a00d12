// A small matrix library with three planted bugs, each marked in matrix.cpp.
#pragma once

#include <cstddef>
#include <vector>

struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<float> values;  // row by row

  float at(std::size_t row, std::size_t column) const { return values[row * columns + column]; }
};

Matrix identity(std::size_t size);
Matrix transpose(const Matrix& matrix);

// Sums the inner dimension in `splits` parts, as a split-K kernel does.
Matrix multiply(const Matrix& left, const Matrix& right, std::size_t splits = 1);

void repeat_last_row(Matrix& matrix);

// The sum of the diagonal.
float trace(const Matrix& matrix);

// The largest absolute value.
float max_norm(const Matrix& matrix);
