#include "matrix.hpp"

#include <algorithm>

Matrix identity(std::size_t size) {
  Matrix result{size, size, std::vector<float>(size * size)};
  for (std::size_t index = 0; index < size; ++index) result.values[index * size + index] = 1;
  return result;
}

Matrix transpose(const Matrix& matrix) {
  Matrix result{matrix.columns, matrix.rows, {}};
  for (std::size_t column = 0; column < matrix.columns; ++column) {
    for (std::size_t row = 0; row < matrix.rows; ++row) result.values.push_back(matrix.at(row, column));
  }
  return result;
}

float* make_workspace(std::size_t count) { return new float[count](); }

Matrix multiply(const Matrix& left, const Matrix& right, std::size_t splits) {
  const std::size_t cells = left.rows * right.columns;
  Matrix result{left.rows, right.columns, std::vector<float>(cells)};
  float* partial_sums = make_workspace(cells * splits);
  if (splits > left.columns) return multiply(left, right, left.columns);  // Planted: leaks the workspace.

  for (std::size_t cell = 0; cell < cells; ++cell) {
    for (std::size_t inner = 0; inner < left.columns; ++inner) {
      partial_sums[cell * splits + inner % splits] +=
          left.at(cell / right.columns, inner) * right.at(inner, cell % right.columns);
    }
  }
  for (std::size_t sum = 0; sum < cells * splits; ++sum) result.values[sum / splits] += partial_sums[sum];
  delete[] partial_sums;
  return result;
}

void repeat_last_row(Matrix& matrix) {
  const float* last_row = &matrix.values[(matrix.rows - 1) * matrix.columns];
  matrix.values.resize(matrix.values.size() + matrix.columns);  // Planted: frees what last_row points to.
  for (std::size_t column = 0; column < matrix.columns; ++column) {
    matrix.values[matrix.rows * matrix.columns + column] = last_row[column];
  }
  ++matrix.rows;
}

float trace(const Matrix& matrix) {
  float sum = 0;
  for (std::size_t index = 0; index < matrix.rows; ++index) sum += matrix.at(index, index);
  return sum;
}

float max_norm(const Matrix& matrix) {
  float largest = 0;
  for (const float value : matrix.values) largest = std::max(largest, value);  // Planted: no std::abs.
  return largest;
}
