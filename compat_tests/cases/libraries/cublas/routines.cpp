// The results and the refusals of each routine that computes.
#include "compat_tests/cases/libraries/cublas/routine.hpp"
#include "compat_tests/harness/case.hpp"

using namespace blas_case;

namespace {

std::vector<Routine> level_1() {
  const char* const index = "n=9 x incx index";
  const char* const reduce = "n x incx real_result";
  const char* const pair = "n x incx y incy";
  return {WITH_64(cublasIsamax_v2, "s", index),
          WITH_64(cublasIdamax_v2, "d", index),
          WITH_64(cublasIcamax_v2, "c", index),
          WITH_64(cublasIzamax_v2, "z", index),
          WITH_64(cublasIsamin_v2, "s", index),
          WITH_64(cublasIdamin_v2, "d", index),
          WITH_64(cublasIcamin_v2, "c", index),
          WITH_64(cublasIzamin_v2, "z", index),
          REAL(WITH_64, asum_v2, reduce),
          WITH_64(cublasScasum_v2, "c", reduce),
          WITH_64(cublasDzasum_v2, "z", reduce),
          REAL(WITH_64, nrm2_v2, reduce, Data::rounded),
          WITH_64(cublasScnrm2_v2, "c", reduce, Data::rounded),
          WITH_64(cublasDznrm2_v2, "z", reduce, Data::rounded),
          REAL(WITH_64, dot_v2, "n x incx y incy result"),
          COMPLEX(WITH_64, dotu_v2, "n x incx y incy result"),
          COMPLEX(WITH_64, dotc_v2, "n x incx y incy result"),
          ALL(WITH_64, axpy_v2, "n alpha x incx y incy"),
          ALL(WITH_64, copy_v2, pair),
          ALL(WITH_64, swap_v2, pair),
          ALL(WITH_64, scal_v2, "n alpha x incx"),
          WITH_64(cublasCsscal_v2, "c", "n real_alpha x incx"),
          WITH_64(cublasZdscal_v2, "z", "n real_alpha x incx"),
          ALL(WITH_64, rot_v2, "n x incx y incy real_c s"),
          WITH_64(cublasCsrot_v2, "c", "n x incx y incy real_c real_s"),
          WITH_64(cublasZdrot_v2, "z", "n x incx y incy real_c real_s"),
          REAL(WITH_64, rotm_v2, "n x incx y incy param"),
          ALL(ROUTINE, rotg_v2, "a b real_c s", Data::rounded),
          REAL(ROUTINE, rotmg_v2, "weight weight a b param", Data::rounded)};
}

std::vector<Routine> level_2() {
  const char* const symmetric = "uplo n alpha A lda x incx beta y incy";
  const char* const banded = "uplo n=6 k alpha A lda x incx beta y incy";
  const char* const packed = "uplo n alpha A x incx beta y incy";
  const char* const outer = "m n alpha x incx B incy C lda";
  const char* const rank_2 = "uplo n alpha x incx B incy C lda";
  const char* const packed_rank_2 = "uplo n alpha x incx B incy C";
  return {ALL(WITH_64, gemv_v2, "trans m n alpha A lda x incx beta y incy"),
          ALL(WITH_64, gbmv_v2, "trans m n kl ku alpha A lda x incx beta y incy"),
          ALL(WITH_64, symv_v2, symmetric),
          COMPLEX(WITH_64, hemv_v2, symmetric),
          REAL(WITH_64, sbmv_v2, banded),
          COMPLEX(WITH_64, hbmv_v2, banded),
          REAL(WITH_64, spmv_v2, packed),
          COMPLEX(WITH_64, hpmv_v2, packed),
          ALL(WITH_64, trmv_v2, "uplo trans diag n A lda x incx"),
          ALL(WITH_64, tbmv_v2, "uplo trans diag n=6 k A lda x incx"),
          ALL(WITH_64, tpmv_v2, "uplo trans diag n A x incx"),
          ALL(WITH_64, trsv_v2, "uplo trans diag n A lda x incx", Data::divisors),
          ALL(WITH_64, tbsv_v2, "uplo trans diag n=6 k A lda x incx", Data::divisors),
          ALL(WITH_64, tpsv_v2, "uplo trans diag n A x incx", Data::divisors),
          REAL(WITH_64, ger_v2, outer),
          COMPLEX(WITH_64, geru_v2, outer),
          COMPLEX(WITH_64, gerc_v2, outer),
          ALL(WITH_64, syr_v2, "uplo n alpha x incx C lda"),
          COMPLEX(WITH_64, her_v2, "uplo n real_alpha x incx C lda"),
          REAL(WITH_64, spr_v2, "uplo n alpha x incx C"),
          COMPLEX(WITH_64, hpr_v2, "uplo n real_alpha x incx C"),
          ALL(WITH_64, syr2_v2, rank_2),
          COMPLEX(WITH_64, her2_v2, rank_2),
          REAL(WITH_64, spr2_v2, packed_rank_2),
          COMPLEX(WITH_64, hpr2_v2, packed_rank_2),
          ALL(ROUTINE, tpttr, "uplo n A C lda"),
          ALL(ROUTINE, trttp, "uplo n A lda C")};
}

std::vector<Routine> level_3() {
  const char* const rank_2k = "uplo trans n k alpha A lda B ldb beta C ldc";
  const char* const hermitian_rank_2k = "uplo trans n k alpha A lda B ldb real_beta C ldc";
  const char* const symmetric = "side uplo m n alpha A lda B ldb beta C ldc";
  return {ALL(WITH_64, syrk_v2, "uplo trans n k alpha A lda beta C ldc"),
          COMPLEX(WITH_64, herk_v2, "uplo trans n k real_alpha A lda real_beta C ldc"),
          ALL(WITH_64, syr2k_v2, rank_2k),
          COMPLEX(WITH_64, her2k_v2, hermitian_rank_2k),
          ALL(WITH_64, syrkx, rank_2k),
          COMPLEX(WITH_64, herkx, hermitian_rank_2k),
          ALL(WITH_64, symm_v2, symmetric),
          COMPLEX(WITH_64, hemm_v2, symmetric),
          ALL(WITH_64, trmm_v2, "side uplo trans diag m n alpha A lda B ldb C ldc"),
          ALL(WITH_64, trsm_v2, "side uplo trans diag m n alpha A lda B ldb", Data::divisors),
          ALL(WITH_64, trsmBatched, "side uplo trans diag m n alpha A[] lda B[] ldb batch", Data::divisors),
          ALL(WITH_64, geam, "trans transb m n alpha A lda beta C_addend ldb C ldc"),
          ALL(WITH_64, dgmm, "side m n A lda x incx C ldc")};
}

// The header overloads these for an older way to name the compute type.
template <typename Matrix, typename... Batch>
using GemmEx = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                  const void*, const Matrix*, cudaDataType, int, const Matrix*, cudaDataType,
                                  int, const void*, Batch..., cublasComputeType_t, cublasGemmAlgo_t);
using Strided = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                   const void*, const void*, cudaDataType, int, long long, const void*,
                                   cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                   long long, int, cublasComputeType_t, cublasGemmAlgo_t);
const GemmEx<void, void*, cudaDataType, int> gemm_ex = cublasGemmEx;
const GemmEx<const void* const, void* const*, cudaDataType, int, int> gemm_batched_ex = cublasGemmBatchedEx;
const Strided gemm_strided_batched_ex = cublasGemmStridedBatchedEx;

std::vector<Routine> products() {
  const char* const plain = "trans transb m n k alpha A lda B ldb beta C ldc";
  const char* const listed = "trans transb m n k alpha A[] lda B[] ldb beta C[] ldc batch";
  const char* const strided = "trans transb m n k alpha A lda stride B ldb stride beta C ldc stride batch";
  const char* const typed =
      "trans transb m n k alpha A Atype lda B Atype ldb beta C Ctype ldc compute=68 algo";
  const char* const typed_listed =
      "trans transb m n k alpha A[] Atype lda B[] Atype ldb beta C[] Ctype ldc batch compute=68 algo";
  const char* const typed_strided =
      "trans transb m n k alpha A Atype lda stride B Atype ldb stride beta C Ctype ldc stride batch "
      "compute=68 algo";
  const char* const vectors = "trans m n alpha A[] lda x[] incx beta y[] incy batch";
  const char* const strided_vectors = "trans m n alpha A lda stride x incx stride beta y incy stride batch";
  return {ALL(WITH_64, gemm_v2, plain),
          COMPLEX(WITH_64, gemm3m, plain),
          WITH_64(cublasHgemm, "h", plain),
          ALL(WITH_64, gemmBatched, listed),
          WITH_64(cublasHgemmBatched, "h", listed),
          WITH_64(cublasCgemm3mBatched, "c", listed),
          ALL(WITH_64, gemmStridedBatched, strided),
          WITH_64(cublasHgemmStridedBatched, "h", strided),
          WITH_64(cublasCgemm3mStridedBatched, "c", strided),
          {"cublasGemmEx", taking_words(gemm_ex), "hhs", typed},
          ROUTINE(cublasGemmEx_64, "tts", typed),
          {"cublasGemmBatchedEx", taking_words(gemm_batched_ex), "tts", typed_listed},
          ROUTINE(cublasGemmBatchedEx_64, "hss", typed_listed),
          {"cublasGemmStridedBatchedEx", taking_words(gemm_strided_batched_ex), "hss", typed_strided},
          ROUTINE(cublasGemmStridedBatchedEx_64, "tss", typed_strided),
          ALL(WITH_64, gemvBatched, vectors),
          ALL(WITH_64, gemvStridedBatched, strided_vectors),
          WITH_64(cublasHSHgemvBatched, "hhs", vectors),
          WITH_64(cublasHSSgemvBatched, "hss", vectors),
          WITH_64(cublasTSTgemvBatched, "tts", vectors),
          WITH_64(cublasTSSgemvBatched, "tss", vectors),
          WITH_64(cublasHSHgemvStridedBatched, "hhs", strided_vectors),
          WITH_64(cublasHSSgemvStridedBatched, "hss", strided_vectors),
          WITH_64(cublasTSTgemvStridedBatched, "tts", strided_vectors),
          WITH_64(cublasTSSgemvStridedBatched, "tss", strided_vectors)};
}

std::vector<Routine> factorizations() {
  return {ALL(ROUTINE, getrfBatched, "n A[] lda pivots infos batch", Data::rounded),
          ALL(ROUTINE, getrsBatched, "trans n nrhs A[] lda pivots B[] ldb info batch", Data::divisors),
          ALL(ROUTINE, getriBatched, "n A[] lda pivots C[] ldc infos batch", Data::divisors),
          ALL(ROUTINE, matinvBatched, "n A[] lda C[] ldc infos batch", Data::rounded),
          ALL(ROUTINE, geqrfBatched, "m n A[] lda y[] info batch", Data::rounded),
          ALL(ROUTINE, gelsBatched, "trans m n nrhs A[] lda C[] ldc info infos batch", Data::rounded)};
}

}  // namespace

COMPAT_CASE("results/level 1") { observe_results(level_1()); }
COMPAT_CASE("results/level 2") { observe_results(level_2()); }
COMPAT_CASE("results/level 3") { observe_results(level_3()); }
COMPAT_CASE("results/general products") { observe_results(products()); }
COMPAT_CASE("results/factorizations") { observe_results(factorizations()); }

COMPAT_CASE("refusals/level 1") { observe_refusals(level_1()); }
COMPAT_CASE("refusals/level 2") { observe_refusals(level_2()); }
COMPAT_CASE("refusals/level 3") { observe_refusals(level_3()); }
COMPAT_CASE("refusals/general products") { observe_refusals(products()); }
COMPAT_CASE("refusals/factorizations") { observe_refusals(factorizations()); }

COMPAT_CASE("types/level 1 takes some combinations") {
  for (const Routine& routine :
       {ROUTINE(cublasNrm2Ex, "ssss", "n x Atype incx result Ctype Etype", Data::rounded),
        ROUTINE(cublasAsumEx, "ssss", "n x Atype incx result Ctype Etype"),
        ROUTINE(cublasDotEx, "ssss", "n x Atype incx B Atype incy result Ctype Etype"),
        ROUTINE(cublasDotcEx, "ssss", "n x Atype incx B Atype incy result Ctype Etype"),
        ROUTINE(cublasScalEx, "ssss", "n alpha Stype x Atype incx Etype"),
        ROUTINE(cublasAxpyEx, "ssss", "n alpha Stype x Atype incx B Atype incy Etype"),
        ROUTINE(cublasCopyEx, "ssss", "n x Atype incx y Ctype incy"),
        ROUTINE(cublasSwapEx, "ssss", "n x Atype incx y Ctype incy"),
        ROUTINE(cublasIamaxEx, "ssss", "n x Atype incx index"),
        ROUTINE(cublasIaminEx, "ssss", "n x Atype incx index"),
        ROUTINE(cublasRotEx, "ssss", "n x Atype incx B Atype incy c s Stype Etype")})
    observe_types(routine, "sdczhtb");
}

COMPAT_CASE("types/products take some combinations") {
  const std::string typed = "trans transb m=4 n k=4 alpha A Atype lda B Atype ldb beta C Ctype ldc=8";
  const std::pair<int, const char*> computes[] = {{64, "ssh"}, {65, "ssh"}, {68, "ssc"}, {69, "ssc"},
                                                  {74, "ssc"}, {75, "ssc"}, {77, "ssc"}, {70, "ssz"},
                                                  {71, "ssz"}, {72, "ssi"}, {73, "ssi"}};
  // A complex scalar starts with a real one.
  for (const auto& [compute, letters] : computes) {
    observe_types({"cublasGemmEx", taking_words(gemm_ex), letters,
                   typed + " compute=" + std::to_string(compute) + " algo"},
                  "sdczhtbai");
  }
  observe_types(ROUTINE(cublasSgemmEx, "sss", typed), "sdchtbi");
  observe_types(ROUTINE(cublasCgemmEx, "ccc", typed), "sczab");
  observe_types(ROUTINE(cublasCgemm3mEx, "ccc", typed), "sczab");
  // C is complex floats whatever Ctype says, so memory for bytes would be overrun.
  for (const auto& [c_type, letters] : {std::pair{"Ctype", "scz"}, {"Ctype=4", "ab"}}) {
    const std::string rank_k = std::string{"uplo trans n k=4 alpha A Atype lda beta C "} + c_type + " ldc";
    for (const Routine& routine :
         {ROUTINE(cublasCsyrkEx, "ccc", rank_k), ROUTINE(cublasCsyrk3mEx, "ccc", rank_k),
          ROUTINE(cublasCherkEx, "ccs", rank_k), ROUTINE(cublasCherk3mEx, "ccs", rank_k)})
      observe_types(routine, letters);
  }
}

COMPAT_CASE("types/products of bytes need aligned rows") {
  const std::vector<Routine> routines{
      {"cublasGemmEx", taking_words(gemm_ex), "bii",
       "trans transb m=4 n k=4 alpha A Atype lda B Atype ldb beta C Ctype ldc=8 compute=72 algo"},
      {"cublasGemmEx with odd sizes", taking_words(gemm_ex), "bii",
       "trans transb m n k alpha A Atype lda B Atype ldb beta C Ctype ldc compute=72 algo"},
      {"cublasGemmEx with an odd lda", taking_words(gemm_ex), "bii",
       "trans transb m=4 n k=4 alpha A Atype lda=5 B Atype ldb beta C Ctype ldc=8 compute=72 algo"}};
  observe_results(routines);
}
