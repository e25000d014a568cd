// Follows virtual memory, where physical memory outlives its handle for as long as anything maps it.
#pragma once

#include "diagnostics/events/tool.hpp"
#include "diagnostics/ledger/ledger.hpp"

namespace opencudart::diagnostics {

class MappingTracker {
 public:
  explicit MappingTracker(Ledger& ledger) : ledger_{ledger} {}

  // Makes the call if it maps, unmaps, retains or releases physical memory, and says whether it did.
  bool take_over(Observation& call, Next& next);

 private:
  using Mappings = std::map<CUdeviceptr, const void*>;

  void add_use(const void* physical);
  bool drop_uses(const std::vector<const void*>& handles, Observation& call, Next& next);
  void unmap(const UnmapsMemory& range, Observation& call, Next& next);

  Ledger& ledger_;

  // Guarded by Lock::tools.
  Mappings mappings_;
  std::map<const void*, size_t> further_uses_;  // Past the one that the ledger's record stands for.
};

}  // namespace opencudart::diagnostics
