// Driver entry point access.
#include <algorithm>

#include "runtime/api/gate.hpp"
#include "runtime/registry/caller_release.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

Status get_entry_point(const char* symbol, void** function, int version, unsigned long long flags,
                       cudaDriverEntryPointQueryResult* status) {
  const Driver& cu = table_for(this_thread());
  if (symbol == nullptr) return null_argument("symbol");
  if (function == nullptr) return null_argument("funcPtr");
  // The default is the calling program's, which shows in which form it called.
  return cu.GetProcAddress(symbol, function, version,
                           flags == cudaEnableDefault ? cuuint64_t{cu.default_stream} : flags,
                           as_driver(status));
}

}  // namespace

cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** funcPtr, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* driverStatus) {
  const void* caller = __builtin_return_address(0);
  return enter<Needs::driver>(OPENCUDART_CALL(symbol, Out{funcPtr}, Flags{flags, entry_point_flags},
                                              Out{driverStatus}, FindsDriverFunction{symbol, funcPtr}),
                              [&](const Driver&) {
                                // The caller expects the signatures of its own release. The driver refuses a
                                // version past its own.
                                const int version =
                                    std::min(release_of_caller(caller), process().driver.version);
                                return get_entry_point(symbol, funcPtr, version, flags, driverStatus);
                              });
}
OPENCUDART_PER_THREAD(cudaGetDriverEntryPoint, _ptsz, 4)

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** funcPtr, unsigned cudaVersion,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* driverStatus) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(symbol, Out{funcPtr}, cudaVersion, Flags{flags, entry_point_flags}, Out{driverStatus},
                      FindsDriverFunction{symbol, funcPtr}),
      [&](const Driver&) {
        return get_entry_point(symbol, funcPtr, static_cast<int>(cudaVersion), flags, driverStatus);
      });
}
OPENCUDART_PER_THREAD(cudaGetDriverEntryPointByVersion, _ptsz, 5)

// The tables are private to NVIDIA. The driver's are passed on unread, and the runtime has none of its own.
cudaError_t cudaGetExportTable(const void** ppExportTable, const cudaUUID_t* pExportTableId) {
  return enter<Needs::nothing>(OPENCUDART_CALL(Out{ppExportTable}, pExportTableId), [&]() -> Status {
    if (ppExportTable == nullptr) return null_argument("ppExportTable");
    if (pExportTableId == nullptr) return null_argument("pExportTableId");
    if (Status usable = check_driver(); !usable) return usable;
    return opencudart::driver::load().legacy.GetExportTable(ppExportTable, pExportTableId);
  });
}
