// Products, with their layouts and epilogues, and transforms.
#include <cublasLt.h>

#include "compat_tests/cases/libraries/cublas/typed_memory.hpp"
#include "compat_tests/harness/children.hpp"

using namespace blas_case;

namespace {

constexpr int stride = 512;
constexpr int uses_bias = CUBLASLT_EPILOGUE_BIAS | (CUBLASLT_EPILOGUE_DRELU_BGRAD ^ CUBLASLT_EPILOGUE_DRELU) |
                          CUBLASLT_EPILOGUE_BGRADA | CUBLASLT_EPILOGUE_BGRADB;

struct Product {
  std::string types = "ssss";  // Of A and B, of C, of D, and of the scalars.
  int compute = CUBLAS_COMPUTE_32F;
  int m = 16, n = 8, k = 16, ld = 16, batch = 1;
  int transa = 0, transb = 0, transc = 0;
  int row_orders = 0;  // A bit for each of A, B, C and D.
  int pointer_mode = 0;
  int epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  int64_t aux_ld = 0;
  double alpha = 2, beta = -1;
  int extra_rows_of_b = 0;
  bool is_in_place = false, has_c = true, inverts_bias = false, is_captured = false, shares_a = false;
  char bias_type = 0;
  double step = 0;
};

cublasLtHandle_t handle() {
  static cublasLtHandle_t made = nullptr;
  corpus::use_device();
  if (made == nullptr) PREPARE(cublasLtCreate(&made));
  return made;
}

cublasLtMatrixLayout_t layout(char type, int rows, int columns, int ld, int order, int batch = 1,
                              int64_t step = stride) {
  cublasLtMatrixLayout_t made = nullptr;
  PREPARE(cublasLtMatrixLayoutCreate(&made, type_of(type).name, rows, columns, ld));
  PREPARE(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order));
  PREPARE(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof batch));
  PREPARE(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &step,
                                           sizeof step));
  return made;
}

// The statuses of the search for an algorithm and of the product, and a digest of what changed.
std::string run(const Product& p) {
  static Operands operands;
  corpus::Random random{"product"};
  operands.clear();
  const auto add = [&](const char* name, char type, size_t count, bool is_unread = false) {
    std::vector<double> values = whole_values(type, count, random);
    if (is_unread) std::ranges::fill(values, NAN);
    return pointer(operands.add(name, type, values));
  };
  const size_t count = size_t{stride} * std::max(p.batch, 1);
  const void* const a = add("A", p.types[0], count);
  const void* const b = add("B", p.types[0], count);
  void* const c = add("C", p.types[1], count, p.beta == 0);
  void* const d = p.is_in_place ? c : add("D", p.types[2], count);
  const auto scalar = [&](double value, bool is_vector, bool on_host) {
    return is_vector ? add("factors", p.types[3], 32)
                     : pointer(operands.add("factor", p.types[3], {value, 0}, on_host));
  };
  const void* const alpha = scalar(p.alpha, p.pointer_mode >= 2, p.pointer_mode == 0);
  const void* const beta = scalar(p.beta, p.pointer_mode == 2, p.pointer_mode != 1);
  const bool has_mask = (p.epilogue & (CUBLASLT_EPILOGUE_RELU | 8)) != 0;

  cublasLtMatmulDesc_t product = nullptr;
  PREPARE(cublasLtMatmulDescCreate(&product, static_cast<cublasComputeType_t>(p.compute),
                                   type_of(p.types[3]).name));
  const auto set = [&](cublasLtMatmulDescAttributes_t name, auto value) {
    PREPARE(cublasLtMatmulDescSetAttribute(product, name, &value, sizeof value));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA, p.transa);
  set(CUBLASLT_MATMUL_DESC_TRANSB, p.transb);
  set(CUBLASLT_MATMUL_DESC_TRANSC, p.transc);
  set(CUBLASLT_MATMUL_DESC_POINTER_MODE, p.pointer_mode);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, p.epilogue);
  if (p.bias_type != 0) set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, type_of(p.bias_type).name);
  if (((p.epilogue & uses_bias) != 0) != p.inverts_bias) {
    const char usual = p.types[2] == 'b' ? 's' : p.types[2];
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, add("bias", p.bias_type != 0 ? p.bias_type : usual, 64));
    if (p.batch > 1) set(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, int64_t{32});
  }
  if (p.aux_ld != 0) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, add("aux", has_mask ? 'b' : p.types[2], count));
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, p.aux_ld);
  }
  const int b_rows = p.k + p.extra_rows_of_b;
  auto* const a_layout = layout(p.types[0], p.transa != 0 ? p.k : p.m, p.transa != 0 ? p.m : p.k, p.ld,
                                p.row_orders & 1, p.batch, p.shares_a ? 0 : stride);
  auto* const b_layout = layout(p.types[0], p.transb != 0 ? p.n : b_rows, p.transb != 0 ? b_rows : p.n, p.ld,
                                p.row_orders >> 1 & 1, p.batch);
  auto* const c_layout = layout(p.types[1], p.m, p.n, p.ld, p.row_orders >> 2 & 1, p.batch);
  auto* const d_layout =
      p.is_in_place ? c_layout : layout(p.types[2], p.m, p.n, p.ld, p.row_orders >> 3 & 1, p.batch);

  constexpr size_t workspace_size = 32 * fixture::mib;
  static const CUdeviceptr workspace = fixture::zeroed(workspace_size);
  cublasLtMatmulPreferenceOpaque_t preference;
  PREPARE(cublasLtMatmulPreferenceInit(&preference));
  PREPARE(cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                               &workspace_size, sizeof workspace_size));
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  const cublasStatus_t search = cublasLtMatmulAlgoGetHeuristic(
      handle(), product, a_layout, b_layout, c_layout, d_layout, &preference, 1, &best, &found);
  operands.upload();
  static CUstream stream = fixture::new_stream();
  if (p.is_captured) PREPARE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  const cublasStatus_t status = cublasLtMatmul(
      handle(), product, alpha, a, a_layout, b, b_layout, beta, p.has_c ? c : nullptr, c_layout, d, d_layout,
      found == 1 ? &best.algo : nullptr, pointer(static_cast<int64_t>(workspace)), workspace_size, stream);
  PREPARE(cublasLtMatmulDescDestroy(product));
  if (p.is_captured) {
    CUgraph graph = nullptr;
    PREPARE(cuStreamEndCapture(stream, &graph));
    CUgraphExec exec = fixture::instantiate(graph);
    for (int replay = 0; replay < 2; ++replay) PREPARE(cuGraphLaunch(exec, stream));
  }
  return compat::words(search, found, status,
                       digest_text(compat::words(p.types, p.epilogue), operands.changes(p.step)));
}

}  // namespace

#define TRY(...) OBSERVE_CHANGED(run(p), Product{}, __VA_ARGS__)

COMPAT_CASE("matmul/orders, transpositions and batches") {
  for (const int orders : {0, 1, 2, 3, 12, 13, 14, 15, 4, 8}) {
    for (int trans = 0; trans < 4; ++trans) {
      compat::observe(compat::words("orders", orders, "transposed", trans), run({.m = 5,
                                                                                 .n = 4,
                                                                                 .k = 3,
                                                                                 .ld = 8,
                                                                                 .batch = 2,
                                                                                 .transa = trans & 1,
                                                                                 .transb = trans >> 1,
                                                                                 .row_orders = orders}));
    }
  }
  TRY(p.types = "cccc", p.transa = 2, p.transb = 1);
  TRY(p.types = "cccc", p.transb = 2, p.row_orders = 15);
  TRY(p.is_in_place = true);
  TRY(p.is_in_place = true, p.is_captured = true, p.beta = 1);
  TRY(p.batch = 2, p.shares_a = true);
  TRY(p.alpha = 0);
  TRY(p.beta = 0);
  TRY(p.beta = 0, p.has_c = false);
  TRY(p.pointer_mode = 1);
  TRY(p.pointer_mode = 2);
  TRY(p.pointer_mode = 3);
  TRY(p.pointer_mode = 4);
  for (int mode = 1; mode < 5; ++mode)
    compat::observe(compat::words("bytes in pointer mode", mode),
                    run({.types = "bbbs", .compute = 72, .transa = 1, .pointer_mode = mode}));
}

COMPAT_CASE("matmul/bad descriptions") {
#define WITH(...)                         \
  std::pair {                             \
    #__VA_ARGS__, Product { __VA_ARGS__ } \
  }
  const std::array products{WITH(.m = 0),
                            WITH(.n = 0),
                            WITH(.k = 0),
                            WITH(.ld = 8),
                            WITH(.extra_rows_of_b = -1),
                            WITH(.n = 16, .transc = 1),
                            WITH(.transa = 3),
                            WITH(.pointer_mode = 5),
                            WITH(.has_c = false),
                            WITH(.epilogue = CUBLASLT_EPILOGUE_GELU_AUX),
                            WITH(.epilogue = CUBLASLT_EPILOGUE_GELU_AUX, .aux_ld = 8),
                            WITH(.epilogue = CUBLASLT_EPILOGUE_RELU_AUX, .aux_ld = 16),
                            WITH(.row_orders = 15, .epilogue = CUBLASLT_EPILOGUE_BIAS),
                            WITH(.epilogue = CUBLASLT_EPILOGUE_BIAS, .inverts_bias = true),
                            WITH(.epilogue = CUBLASLT_EPILOGUE_RELU, .inverts_bias = true),
                            WITH(.inverts_bias = true),
                            WITH(.aux_ld = 16),
                            WITH(.epilogue = 3)};
  compat::survive_each(
      products.size(), [&](size_t index) { return products[index].first; },
      [&](size_t index) { return run(products[index].second); });
}

COMPAT_CASE("matmul/types") {
  const std::pair<int, const char*> choices[] = {
      {64, "hhhh"}, {64, "hhhs"}, {64, "ssss"}, {68, "hhhs"}, {68, "ttts"}, {68, "hsss"}, {68, "tsss"},
      {68, "bsss"}, {68, "hhss"}, {68, "shhs"}, {68, "hhhh"}, {68, "dddd"}, {68, "cccc"}, {68, "accc"},
      {69, "ssss"}, {74, "ssss"}, {75, "ssss"}, {77, "ssss"}, {77, "ttts"}, {70, "dddd"}, {70, "zzzz"},
      {70, "ssss"}, {72, "biii"}, {72, "bbbs"}, {72, "biis"}};
  for (const auto& [compute, letters] : choices)
    compat::observe(compat::words(compute, letters),
                    run({.types = letters, .compute = compute, .transa = 1}));
}

// GELU is compared on a grid of 1/2, which the rounding of bfloat16 stays within.
COMPAT_CASE("matmul/epilogues") {
  for (const char* letters : {"ssss", "hhhs", "ttts", "dddd"}) {
    for (const int epilogue : {2, 4, 6, 130, 134, 136, 152, 32, 36, 160, 164, 192, 208, 256, 512}) {
      Product p{.types = letters, .compute = letters[0] == 'd' ? 70 : 68, .epilogue = epilogue, .alpha = 1};
      if ((epilogue & 128) != 0) p.aux_ld = (epilogue & 10) != 0 ? 128 : 24;
      if ((epilogue & 96) != 0) p.step = 0.5;
      if (epilogue == CUBLASLT_EPILOGUE_BGRADB) p.transb = 1;
      compat::observe(compat::words(letters, epilogue), run(p));
    }
  }
  TRY(p.epilogue = CUBLASLT_EPILOGUE_BIAS, p.batch = 2);
  TRY(p.epilogue = CUBLASLT_EPILOGUE_BIAS, p.types = "hhhs", p.bias_type = 's');
  TRY(p.epilogue = CUBLASLT_EPILOGUE_BIAS, p.types = "hsss");
  TRY(p.epilogue = CUBLASLT_EPILOGUE_BGRADA);
  TRY(p.epilogue = CUBLASLT_EPILOGUE_RELU_BIAS, p.types = "bbbs", p.compute = 72, p.transa = 1);
  TRY(p.epilogue = CUBLASLT_EPILOGUE_BGRADB, p.transb = 1);
  TRY(p.epilogue = CUBLASLT_EPILOGUE_RELU_AUX, p.aux_ld = 128, p.m = 12);
  TRY(p.epilogue = CUBLASLT_EPILOGUE_RELU, p.row_orders = 15);
}

COMPAT_CASE("transform/orders and types are converted") {
  Operands operands;
  corpus::Random random{"transform"};
  for (const std::string letters : {"sss", "shs", "bss", "sbs", "ddd", "ccc", "iis"}) {
    for (int choice = 0; choice < 4; ++choice) {
      const int trans = choice & 1;
      operands.clear();
      const auto add = [&](const char* name, char type) {
        return pointer(operands.add(name, type, whole_values(type, 64, random)));
      };
      const void* const a = add("A", letters[0]);
      const void* const b = add("B", letters[0]);
      void* const c = add("C", letters[1]);
      const void* const factor = pointer(operands.add("factor", letters[2], {2, 1}, true));
      cublasLtMatrixTransformDescOpaque_t transform;
      PREPARE(cublasLtMatrixTransformDescInit(&transform, type_of(letters[2]).name));
      PREPARE(cublasLtMatrixTransformDescSetAttribute(&transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA,
                                                      &trans, sizeof trans));
      operands.upload();
      const cublasStatus_t status = cublasLtMatrixTransform(
          handle(), &transform, factor, a, layout(letters[0], 3 + 2 * trans, 5 - 2 * trans, 8, 0), factor, b,
          layout(letters[0], 3, 5, 8, 1), c, layout(letters[1], 3, 5, 8, choice >> 1), nullptr);
      compat::observe(compat::words(letters, choice),
                      compat::words(status, digest_text(letters, operands.changes())));
    }
  }
}
