// Where a sparse matrix's elements are. Each index is checked as it is read, so none leads outside an
// operand.
#pragma once

#include <utility>
#include <vector>

#include "cpu_libraries/sparse/descriptors.hpp"

namespace opencudart::libraries::sparse {

// An array of indices that has been located. It is read and written from 0, whatever its base is.
class Indices {
 public:
  Indices(const Device& device, const char* name, Use use, const IndexArray& array, int64_t count,
          cusparseIndexBase_t base);

  // Faults unless the index is at least `least` and below `limit`.
  [[nodiscard]] int64_t get(int64_t position, int64_t limit, int64_t least = 0) const {
    const int64_t stored = is_wide_ ? static_cast<const int64_t*>(data_)[position]
                                    : static_cast<const int32_t*>(data_)[position];
    if (stored < least + base_ || stored - base_ >= limit) fail(position, stored, least, limit);
    return stored - base_;
  }

  void set(int64_t position, int64_t index) const;
  void assign(std::span<const int64_t> indices) const;

 private:
  [[noreturn]] void fail(int64_t position, int64_t stored, int64_t least, int64_t limit) const;

  const Device& device_;
  const char* name_;
  void* data_;
  bool is_wide_;
  int64_t base_;
};

// Calls `visit(line, begin, end)` for each row of a CSR matrix or column of a CSC one. The offsets of a
// matrix without elements are not read, since it may have none.
template <typename Visit>
void for_each_line(const Device& device, const SparseMatrix& a, const Visit& visit) {
  if (a.nnz == 0) return;
  const int64_t lines = a.format == CUSPARSE_FORMAT_CSR ? a.rows : a.columns;
  const Indices offsets{device, "the offsets", Use::read, a.outer, lines + 1, a.base};
  int64_t end = offsets.get(0, a.nnz + 1);
  for (int64_t line = 0; line < lines; ++line) {
    const int64_t begin = end;
    end = offsets.get(line + 1, a.nnz + 1, begin);
    visit(line, begin, end);
  }
}

// Calls `visit(row, column, position)` for each element, in the order of storage.
template <typename Visit>
void for_each_element(const Device& device, const SparseMatrix& a, const Visit& visit) {
  const Indices inner{device, "the indices", Use::read, a.inner, a.nnz, a.base};
  if (a.format == CUSPARSE_FORMAT_COO) {
    const Indices outer{device, "the indices", Use::read, a.outer, a.nnz, a.base};
    for (int64_t at = 0; at < a.nnz; ++at) visit(outer.get(at, a.rows), inner.get(at, a.columns), at);
    return;
  }
  const bool is_csr = a.format == CUSPARSE_FORMAT_CSR;
  const int64_t limit = is_csr ? a.columns : a.rows;
  for_each_line(device, a, [&](int64_t line, int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; ++at) {
      const int64_t index = inner.get(at, limit);
      visit(is_csr ? line : index, is_csr ? index : line, at);
    }
  });
}

// A CSR structure in the work's own memory.
struct Pattern {
  std::vector<int64_t> offsets{0};
  std::vector<int64_t> columns;

  [[nodiscard]] std::span<const int64_t> row(int64_t index) const {
    return {columns.data() + offsets[index], columns.data() + offsets[index + 1]};
  }

  // Ends a row whose columns have been appended in any order, and some of them more than once.
  void end_row();
  // The position of an element in rows that were made so, or -1.
  [[nodiscard]] int64_t find(int64_t index, int64_t column) const;

  void store_offsets(const Device& device, const SparseMatrix& to) const;
  // Writes all of a matrix's indices, and faults unless it has room. For CSC, the rows here are its columns.
  void store(const Device& device, const SparseMatrix& to) const;
};

// A matrix of any format by rows. Within a row the order of storage is kept.
struct Rows : Pattern {
  std::vector<int64_t> positions;  // Of the values.

  Rows(const Device& device, const SparseMatrix& a);
};

// Runs `count(device)` in the stream. Its result goes to the device or, after a wait, to the host.
template <typename Total, typename Count>
void launch_count(CUstream stream, Total* total, bool is_on_device, const Count& count) {
  required(total);
  launch(stream, [=](const Device& device) {
    const int64_t found = count(device);
    if (!std::in_range<Total>(found))
      device.fail(fmt::format("a count of {} does not fit in 32 bits", found));
    *(is_on_device ? device.array("the count", Use::write, total, 1).data() : total) =
        static_cast<Total>(found);
  });
  if (!is_on_device) wait_for(stream);
}

}  // namespace opencudart::libraries::sparse
