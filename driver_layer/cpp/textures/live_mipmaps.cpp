#include "driver_layer/cpp/textures/live_mipmaps.hpp"

#include <mutex>

namespace opencudart::driver::detail {
namespace {

using Record = Hold::weak_type;

// Taken only after a driver call has succeeded, so never in a forked child.
constinit std::mutex mutex;

std::vector<Record>& records() {
  static auto* all = new std::vector<Record>;
  return *all;
}

}  // namespace

void note_mipmap(const Hold& mipmap) {
  const std::scoped_lock lock{mutex};
  std::vector<Record>& all = records();
  if (all.size() == all.capacity()) {
    std::erase_if(all, [](const Record& record) { return record.expired(); });
    all.reserve(2 * all.size());
  }
  all.emplace_back(mipmap);
}

void destroy_live_mipmaps(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  CU(DevicePrimaryCtxGetState)(device, &flags, &active);
  CUcontext primary = nullptr;
  if (active == 0 || CU(DevicePrimaryCtxRetain).unchecked(&primary, device) != CUDA_SUCCESS) return;
  CU(DevicePrimaryCtxRelease)(device);

  const std::scoped_lock lock{mutex};
  for (const Record& record : records()) {
    const Hold it = record.lock();
    if (!it || it->kind != Kind::mipmap || it->place.anchor != primary ||
        health_of(it->place) != CUDA_SUCCESS)
      continue;
    const Current current{*it};
    CU(MipmappedArrayDestroy).unchecked(it->as<CUmipmappedArray>());
    it->kind = Kind::borrowed;
  }
}

}  // namespace opencudart::driver::detail
