// wgmma. Each of a warpgroup's four warps has 16 rows of the sums, which it holds as mma.m16n8 would hold
// each eight columns. So a product is a row of those, with the factors fetched as ldmatrix would fetch them.
// It is done at once: compilers move the sums between registers before the wait, and trust the assembler to
// take those moves out.
#include <fmt/core.h>

#include <cfenv>
#include <charconv>

#include "base/arch/vectorised.hpp"
#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/matrix/interned.hpp"
#include "cpu_driver/interpreter/matrix/product.hpp"
#include "cpu_driver/interpreter/matrix/swizzle.hpp"
#include "cpu_driver/interpreter/matrix/tile.hpp"

namespace opencudart::cpu {
namespace {

constexpr unsigned rows_per_warp = 16;

// The sources are whether to add to the sums, B's descriptor, A's descriptor or its four registers, the
// sums, and a sparse A's metadata.
struct WarpgroupProduct {
  const Product* of_eight_columns;
  bool has_a_in_registers;
  bool negates;
  bool transposes_a;
  bool transposes_b;
  uint8_t selector;
};

// A factor in shared memory. It is cut into core matrices, which have eight rows of A or columns of B, and 16
// bytes along K, which is 32 bytes long, or 64 in the B of a sparse product.
class Descriptor {
 public:
  explicit Descriptor(Wide bits)
      : start_(address_at(bits, 0)),
        leading_(address_at(bits, 16)),
        stride_(address_at(bits, 32)),
        first_line_(bits >> 49 & 7),
        row_size_(std::array{chunk_size, 128U, 64U, 32U}[bits >> 62]) {}

  // As a register holds it. In a transposed factor the elements are halves, and K runs across the rows in
  // memory.
  void load(Warp& warp, unsigned along_mn, unsigned along_k, bool is_transposed, Lanes<Word>& words) const {
    const Address first =
        start_ + (is_transposed ? transposed_offset(along_mn, along_k) : offset(along_mn, along_k));
    Tile rows;
    for (unsigned row = 0; row < rows.size(); ++row) {
      const Address address =
          window::shared + swizzled(first + Address{row} * row_size_, row_size_, first_line_);
      std::memcpy(&rows[row],
                  locate_bytes(warp, first_lane(warp.active), address, chunk_size, chunk_size, false),
                  chunk_size);
    }
    words = std::bit_cast<Lanes<Word>>(transposed_if(is_transposed, rows));
  }

 private:
  static unsigned address_at(Wide bits, int shift) { return (bits >> shift & 0x3fff) * chunk_size; }

  [[nodiscard]] bool is_swizzled() const { return row_size_ > chunk_size; }
  [[nodiscard]] unsigned offset(unsigned along_mn, unsigned along_k) const {
    const unsigned per_row = row_size_ / chunk_size;
    return along_mn * stride_ + along_k / per_row * leading_ + along_k % per_row * chunk_size;
  }
  [[nodiscard]] unsigned transposed_offset(unsigned along_mn, unsigned along_k) const {
    if (!is_swizzled()) return along_mn * stride_ + along_k * leading_;
    const unsigned per_row = row_size_ / chunk_size;
    return along_mn / per_row * leading_ + along_mn % per_row * chunk_size + along_k * stride_;
  }

  unsigned start_;
  unsigned leading_;
  unsigned stride_;
  unsigned first_line_;
  unsigned row_size_;
};

template <typename T>
void multiply_in_warpgroup(Warp& warp, const Op& op) {
  const auto whole = op.detail.as<WarpgroupProduct>();
  const Product product = *whole.of_eight_columns;
  const unsigned leader = first_lane(warp.active);
  const bool accumulates = has_lane(warp.predicate(op.source(0)), leader);
  const Descriptor b_in_memory{warp.row<Wide>(op.source(1))[leader]};
  const size_t first_sum = whole.has_a_in_registers ? 6 : 3;
  std::array<Lanes<Word>, 4> fetched;
  const auto fetched_row = [&](unsigned number) { return fetched[number].data(); };

  for (unsigned number = 0; number < fetched.size(); ++number) {
    if (whole.has_a_in_registers) {
      std::memcpy(&fetched[number], warp.row<Word>(op.source(2 + number)), sizeof(Lanes<Word>));
    } else {
      const unsigned along_m = 2 * (warp.index() % Block::warps_per_warpgroup) + number % 2;
      Descriptor{warp.row<Wide>(op.source(2))[leader]}.load(warp, along_m, number / 2, whole.transposes_a,
                                                            fetched[number]);
    }
  }
  alignas(arch::cache_line_size) Matrix<T> a;
  gather<T>(fetched_row, *product.a, a);
  for (size_t index = 0; whole.negates && index < size_t{rows_per_warp} * product.a->fragment.k; ++index)
    a[index] = -a[index];
  KeptColumns kept;
  if (product.is_sparse())
    find_kept_columns(product.a->fragment, warp.row<Word>(op.source(first_sum + op.result_count)),
                      whole.selector, kept);

  for (unsigned along_n = 0, first = 0; first < op.result_count; ++along_n, first += product.d->registers) {
    alignas(arch::cache_line_size) Matrix<T> b;
    alignas(arch::cache_line_size) Matrix<T> sums;
    for (unsigned along_k = 0; along_k < product.b->registers; ++along_k)
      b_in_memory.load(warp, along_n, along_k, whole.transposes_b, fetched[along_k]);
    gather<T>(fetched_row, *product.b, b);
    if (accumulates) {
      gather<T>([&](unsigned number) { return warp.row<Word>(op.source(first_sum + first + number)); },
                *product.c, sums);
    } else {
      std::fill_n(sums.begin(), rows_per_warp * tile_side, T{});
    }
    add_product<T>(product, a, b, sums, product.is_sparse() ? &kept : nullptr);
    deal<T>(warp, op, first, *product.d, sums);
  }
}

void meet_warpgroup(Warp& warp, const Op&) {
  warp.arrive({Block::named_barriers + warp.index() / Block::warps_per_warpgroup,
               Block::warps_per_warpgroup * warp_size, true, warp.active});
}

// A GPU's four warps make a product together. Programs rely on that for the factors to be complete, and let
// one warp say that all have finished with them.
void emit_meeting(Decoder& d) {
  d.emit("meet_warpgroup", meet_warpgroup, {}, {}).role = ir::Role::schedules;
  d.latest().effect = {.kind = ir::Effect::Kind::barrier, .is_aligned = true};
}

bool is_minus_one(Decoder& d, size_t index) {
  const auto scale = static_cast<int64_t>(d.immediate(index));
  if (scale != 1 && scale != -1) d.reject("a scale must be 1 or -1");
  return scale == -1;
}

void decode_product(Decoder& d) {
  std::vector<Element> types;  // Of the sums, A and B.
  unsigned columns = 0;
  for (const std::string_view modifier : d.instruction().modifiers) {
    if (const std::optional<Element> element = element_named(modifier)) types.push_back(*element);
    if (modifier.starts_with("m64n"))
      std::from_chars(modifier.data() + 4, modifier.data() + modifier.size(), columns);
  }
  const auto k = static_cast<uint16_t>(2 * chunk_size * 8 / Fragment{.element = types[1]}.bits());
  if (columns == 0 || !d.has(fmt::format("m64n{}k{}", columns, d.has("sp") ? 2 * k : k)) ||
      (types[0] == Element::s32 && columns > 32 && columns % 16 != 0))
    d.reject("the types do not have that shape");
  const auto places = [&](Role role, Element element) {
    const auto depth = static_cast<uint16_t>(role == Role::b && d.has("sp") ? 2 * k : k);
    return &FragmentPlaces::of({Fragment::Family::mma, role, element, rows_per_warp, tile_side, depth});
  };
  const Product product{places(Role::a, types[1]),
                        places(Role::b, types[2]),
                        places(Role::sum, types[0]),
                        places(Role::sum, types[0]),
                        d.has("satfinite"),
                        false,
                        FE_TONEAREST};
  const bool is_floating = types[0] != Element::s32;
  const size_t rest = d.has("sp") ? 5 : 3;
  WarpgroupProduct whole{&interned<Product>(product),
                         d.operand(1).kind == Operand::Kind::list,
                         is_floating && is_minus_one(d, rest + 1) != is_minus_one(d, rest + 2),
                         false,
                         false,
                         static_cast<uint8_t>(d.has("sp") ? d.immediate(4) : 0)};
  if (product.a->bits == 16) {
    whole.transposes_a = !whole.has_a_in_registers && d.immediate(rest + 3) != 0;
    whole.transposes_b = d.immediate(rest + (whole.has_a_in_registers ? 3 : 4)) != 0;
  }

  const size_t count = size_t{columns} / tile_side * product.d->registers;
  Values sources{d.source(rest, Width::predicate), d.source(2, Width::wide)};
  for (const Values& more :
       {whole.has_a_in_registers ? d.sources(d.operand(1), Width::word, 4) : Values{d.source(1, Width::wide)},
        d.sources(d.operand(0), Width::word, count)})
    sources.insert(sources.end(), more.begin(), more.end());
  if (d.has("sp")) sources.push_back(d.source(3, Width::word));
  emit_meeting(d);
  d.emit_for_whole_warp("multiply_in_warpgroup",
                        is_floating ? arch::vectorised<multiply_in_warpgroup<float>>()
                                    : arch::vectorised<multiply_in_warpgroup<int32_t>>(),
                        d.results(d.operand(0), Width::word, count), sources, whole)
      .effect.kind = ir::Effect::Kind::matrix_access;
  emit_meeting(d);
}

std::string shapes(int k) {
  std::string all;
  for (int n = 8; n <= 256; n += 8) all += fmt::format("{}m64n{}k{}", all.empty() ? "" : "|", n, k);
  return all;
}

}  // namespace

void add_warpgroup_forms(FormTable& table) {
  // The handler is the same for each width, so the corpus need not have each with every type.
  const std::string product =
      "wgmma mma_async sync aligned ~" +
      fmt::format("{}|{}|{}|{}|{} ", shapes(8), shapes(16), shapes(32), shapes(64), shapes(256));
  for (const char* types : {"f16|f32 f16 f16", "f32 bf16 bf16", "f32 tf32 tf32",
                            "f16|f32 e4m3|e5m2 e4m3|e5m2", "satfinite? s32 s8|u8 s8|u8"})
    table.add(product + "sp? " + types, decode_product);
  table.add(product + "s32 b1 b1 and popc", decode_product);
  table.add("wgmma fence|commit_group sync aligned", [](Decoder&) {});
  table.add("wgmma wait_group sync aligned", [](Decoder& d) { std::ignore = d.immediate(0); });
  // Every thread has all the registers that it names.
  table.add("setmaxnreg inc|dec sync aligned u32", [](Decoder& d) { std::ignore = d.immediate(0); });
}

}  // namespace opencudart::cpu
