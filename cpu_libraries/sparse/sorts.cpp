// The sorts of a sparse matrix's indices. They are stable, and move a permutation along with the indices.
#include <algorithm>
#include <numeric>

#include "cpu_libraries/sparse/pattern.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

namespace {

// Sorts by the first array and then by the second, if there is one. The third is only moved.
void sort_together(std::span<int> major, std::span<int> minor, std::span<int> carried) {
  std::vector<std::array<int, 4>> entries(major.size());
  for (size_t at = 0; at < entries.size(); ++at)
    entries[at] = {major[at], minor.empty() ? 0 : minor[at], static_cast<int>(at),
                   carried.empty() ? 0 : carried[at]};
  std::ranges::sort(entries);
  for (size_t at = 0; at < entries.size(); ++at) {
    major[at] = entries[at][0];
    if (!minor.empty()) minor[at] = entries[at][1];
    if (!carried.empty()) carried[at] = entries[at][3];
  }
}

std::span<int> permutation(const Device& device, int* first, int count) {
  return device.array("P", Use::update, first, first == nullptr ? 0 : count);
}

void sort_coordinates(cusparseHandle_t handle, int m, int n, int nnz, int* major, int* minor, int* p) {
  check_sizes({m, n, nnz});
  launch(required(handle).stream, [=](const Device& device) {
    sort_together(device.array("the indices", Use::update, major, nnz),
                  device.array("the indices", Use::update, minor, nnz), permutation(device, p, nnz));
  });
}

void sort_lines(cusparseHandle_t handle, int lines, int length, int nnz, cusparseMatDescr_t descriptor,
                const int* offsets, int* indices, int* p) {
  const SparseMatrix a = legacy_csr(lines, length, nnz, offsets, indices, required(descriptor).base);
  launch(required(handle).stream, [=](const Device& device) {
    const std::span<int> keys = device.array("the indices", Use::update, indices, nnz);
    const std::span<int> carried = permutation(device, p, nnz);
    for_each_line(device, a, [&](int64_t, int64_t begin, int64_t end) {
      sort_together(keys.subspan(begin, end - begin), {},
                    carried.empty() ? carried : carried.subspan(begin, end - begin));
    });
  });
}

}  // namespace

extern "C" {

cusparseStatus_t cusparseCreateIdentityPermutation(cusparseHandle_t handle, int n, int* p) {
  return enter([&] {
    check_sizes({n});
    launch(required(handle).stream, [=](const Device& device) {
      const std::span<int> places = device.array("p", Use::write, p, n);
      std::iota(places.begin(), places.end(), 0);
    });
  });
}

#define SORT_BUFFER(format)                                                                              \
  cusparseStatus_t cusparseX##format##sort_bufferSizeExt(cusparseHandle_t handle, int m, int n, int nnz, \
                                                         const int*, const int*, size_t* bufferSize) {   \
    return enter([&] {                                                                                   \
      check_sizes({m, n, nnz});                                                                          \
      size_buffer(handle, bufferSize);                                                                   \
    });                                                                                                  \
  }
SORT_BUFFER(coo)
SORT_BUFFER(csr)
SORT_BUFFER(csc)

cusparseStatus_t cusparseXcoosortByRow(cusparseHandle_t handle, int m, int n, int nnz, int* rows, int* cols,
                                       int* P, void*) {
  return enter([&] { sort_coordinates(handle, m, n, nnz, rows, cols, P); });
}

cusparseStatus_t cusparseXcoosortByColumn(cusparseHandle_t handle, int m, int n, int nnz, int* rows,
                                          int* cols, int* P, void*) {
  return enter([&] { sort_coordinates(handle, m, n, nnz, cols, rows, P); });
}

cusparseStatus_t cusparseXcsrsort(cusparseHandle_t handle, int m, int n, int nnz, cusparseMatDescr_t descrA,
                                  const int* rowPtr, int* colInd, int* P, void*) {
  return enter([&] { sort_lines(handle, m, n, nnz, descrA, rowPtr, colInd, P); });
}

cusparseStatus_t cusparseXcscsort(cusparseHandle_t handle, int m, int n, int nnz, cusparseMatDescr_t descrA,
                                  const int* colPtr, int* rowInd, int* P, void*) {
  return enter([&] { sort_lines(handle, n, m, nnz, descrA, colPtr, rowInd, P); });
}

}  // extern "C"
