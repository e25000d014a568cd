// mma, mma.sp and wmma.mma.
#include <cfenv>

#include "base/arch/vectorised.hpp"
#include "cpu_driver/interpreter/matrix/interned.hpp"
#include "cpu_driver/interpreter/matrix/product.hpp"

namespace opencudart::cpu {
namespace {

// The sources are the registers of A, B and C, and for a sparse A its metadata and the selector.
template <typename T>
void multiply(Warp& warp, const Op& op) {
  const Product product = *op.detail.as<const Product*>();
  size_t first = 0;
  const auto gather_next = [&](const FragmentPlaces& places, Matrix<T>& matrix) {
    gather<T>([&](unsigned number) { return warp.row<std::byte>(op.source(first + number)); }, places,
              matrix);
    first += places.registers;
  };
  alignas(arch::cache_line_size) Matrix<T> a;
  alignas(arch::cache_line_size) Matrix<T> b;
  alignas(arch::cache_line_size) Matrix<T> sums;
  gather_next(*product.a, a);
  gather_next(*product.b, b);
  gather_next(*product.c, sums);
  KeptColumns kept;
  if (product.is_sparse())
    find_kept_columns(product.a->fragment, warp.row<Word>(op.source(first)),
                      *warp.row<Word>(op.source(first + 1)), kept);
  if (product.rounding != FE_TONEAREST) std::fesetround(product.rounding);
  add_product<T>(product, a, b, sums, product.is_sparse() ? &kept : nullptr);
  if (product.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  deal<T>(warp, op, 0, *product.d, sums);
}

void decode_product(Decoder& decoder) {
  const bool is_sparse = decoder.has("sp") || decoder.has("sp::ordered_metadata");
  Fragment a = fragment_of(decoder, Role::a, 1);
  if (is_sparse) a.k /= 2;
  const Fragment b = fragment_of(decoder, Role::b, 2);
  const Fragment c = fragment_of(decoder, Role::sum, 3);
  const Fragment d = fragment_of(decoder, Role::sum, 0);

  Values sources;
  size_t operand = 1;
  for (const Fragment& fragment : {a, b, c}) {
    const Values registers =
        decoder.sources(decoder.operand(operand++), fragment.width(), fragment.registers());
    sources.insert(sources.end(), registers.begin(), registers.end());
  }
  if (is_sparse) {
    sources.push_back(decoder.source(4, Width::word));
    sources.push_back(decoder.literal(decoder.immediate(5), Width::word));
  }
  constexpr std::array roundings{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const Product product{&FragmentPlaces::of(a),
                        &FragmentPlaces::of(b),
                        &FragmentPlaces::of(c),
                        &FragmentPlaces::of(d),
                        decoder.has("satfinite"),
                        decoder.has("xor"),
                        roundings[decoder.which({"rn", "rz", "rm", "rp"})]};
  const Handler handler = d.element == Element::f64   ? arch::vectorised<multiply<double>>()
                          : d.element == Element::s32 ? arch::vectorised<multiply<int32_t>>()
                                                      : arch::vectorised<multiply<float>>();
  decoder.emit_for_whole_warp("multiply_matrices", handler,
                              decoder.results(decoder.operand(0), d.width(), d.registers()), sources,
                              &interned<Product>(product));
}

}  // namespace

void add_matrix_forms(FormTable& table) {
  for (const char* suffixes : {
           "m8n8k4 row|col row|col f16|f32 f16 f16 f16|f32",
           "m16n8k8|m16n8k16 row col f16 f16 f16 f16",
           "m16n8k8|m16n8k16 row col f32 f16|bf16 f16|bf16 f32",
           "m16n8k4|m16n8k8 row col f32 tf32 tf32 f32",
           "m16n8k16|m16n8k32 row col f16|f32 e4m3|e5m2 e4m3|e5m2 f16|f32",
           "m8n8k4|m16n8k4|m16n8k8|m16n8k16 row col f64 f64 f64 f64 rn|rz|rm|rp?",
           "m8n8k16|m16n8k16|m16n8k32 row col satfinite? s32 s8|u8 s8|u8 s32",
           "m8n8k32|m16n8k32|m16n8k64 row col satfinite? s32 s4|u4 s4|u4 s32",
           "m8n8k128|m16n8k128|m16n8k256 row col s32 b1 b1 s32 xor|and popc",
       }) {
    table.add(std::string{"mma sync aligned "} + suffixes, decode_product);
  }
  for (const char* suffixes : {
           "m16n8k16|m16n8k32 f16 f16 f16 f16",
           "m16n8k16|m16n8k32 f32 f16|bf16 f16|bf16 f32",
           "m16n8k8|m16n8k16 f32 tf32 tf32 f32",
           "m16n8k64 f32 e4m3|e5m2 e4m3|e5m2 f32",
           "m16n8k32|m16n8k64 satfinite? s32 s8|u8 s8|u8 s32",
           "m16n8k64|m16n8k128 satfinite? s32 s4|u4 s4|u4 s32",
       }) {
    table.add(std::string{"mma sp|sp::ordered_metadata sync aligned row col "} + suffixes, decode_product);
  }
  for (const char* suffixes : {
           "row|col row|col m16n16k16|m32n8k16|m8n32k16 f16|f32 f16|f32",
           "row|col row|col m16n16k16|m32n8k16|m8n32k16 f32 bf16 bf16 f32",
           "row|col row|col m16n16k16|m32n8k16|m8n32k16 s32 s8|u8 s8|u8 s32 satfinite?",
           "row|col row|col m16n16k8 f32 tf32 tf32 f32",
           "row|col row|col m8n8k4 rn|rz|rm|rp? f64 f64 f64 f64",
           "row col m8n8k32 s32 s4|u4 s4|u4 s32 satfinite?",
           "xor|and popc row col m8n8k128 s32 b1 b1 s32",
       }) {
    table.add(std::string{"wmma mma sync aligned "} + suffixes, decode_product);
  }
  add_matrix_move_forms(table);
}

}  // namespace opencudart::cpu
