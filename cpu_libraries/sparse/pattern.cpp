#include "cpu_libraries/sparse/pattern.hpp"

#include <algorithm>
#include <numeric>

#include "cpu_libraries/sparse/elements.hpp"

namespace opencudart::libraries::sparse {

Indices::Indices(const Device& device, const char* name, Use use, const IndexArray& array, int64_t count,
                 cusparseIndexBase_t base)
    : device_(device),
      name_(name),
      data_(device.locate(name, use, array.first, size_of(array.type), count)),
      is_wide_(array.type == CUSPARSE_INDEX_64I),
      base_(base) {}

void Indices::set(int64_t position, int64_t index) const {
  const int64_t stored = index + base_;
  if (is_wide_) {
    static_cast<int64_t*>(data_)[position] = stored;
    return;
  }
  if (!std::in_range<int32_t>(stored))
    device_.fail(fmt::format("{} have 32 bits, and one is {}", name_, stored));
  static_cast<int32_t*>(data_)[position] = static_cast<int32_t>(stored);
}

void Indices::assign(std::span<const int64_t> indices) const {
  for (int64_t at = 0; at < std::ssize(indices); ++at) set(at, indices[at]);
}

void Indices::fail(int64_t position, int64_t stored, int64_t least, int64_t limit) const {
  device_.fail(fmt::format("element {} of {} is {}, and must be from {} to {}", position, name_, stored,
                           least + base_, limit - 1 + base_));
}

void Pattern::end_row() {
  const auto first = columns.begin() + offsets.back();
  std::sort(first, columns.end());
  columns.erase(std::unique(first, columns.end()), columns.end());
  offsets.push_back(std::ssize(columns));
}

int64_t Pattern::find(int64_t index, int64_t column) const {
  const std::span<const int64_t> sorted = row(index);
  const auto found = std::ranges::lower_bound(sorted, column);
  return found != sorted.end() && *found == column ? offsets[index] + (found - sorted.begin()) : -1;
}

void Pattern::store_offsets(const Device& device, const SparseMatrix& to) const {
  Indices{device, "the result's offsets", Use::write, to.outer, std::ssize(offsets), to.base}.assign(offsets);
}

void Pattern::store(const Device& device, const SparseMatrix& to) const {
  const int64_t nnz = std::ssize(columns);
  if (nnz > to.nnz)
    device.fail(fmt::format("the result has {} elements, and its descriptor has {}", nnz, to.nnz));
  Indices{device, "the result's indices", Use::write, to.inner, nnz, to.base}.assign(columns);
  if (to.format != CUSPARSE_FORMAT_COO) return store_offsets(device, to);
  const Indices rows{device, "the result's rows", Use::write, to.outer, nnz, to.base};
  for (int64_t i = 0; i < to.rows; ++i)
    for (int64_t at = offsets[i]; at < offsets[i + 1]; ++at) rows.set(at, i);
}

// A counting sort. The device's indices are read once, since a racing kernel could change them between
// passes.
Rows::Rows(const Device& device, const SparseMatrix& a) {
  std::vector<std::array<int64_t, 3>> elements;
  offsets.resize(a.rows + 1);
  for_each_element(device, a, [&](int64_t i, int64_t j, int64_t at) {
    elements.push_back({i, j, at});
    ++offsets[i + 1];
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  columns.resize(elements.size());
  positions.resize(elements.size());
  std::vector<int64_t> next = offsets;
  for (const auto& [i, j, at] : elements) {
    columns[next[i]] = j;
    positions[next[i]++] = at;
  }
}

}  // namespace opencudart::libraries::sparse
