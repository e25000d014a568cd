// The manual's Green Contexts.
#include <utility>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/context/context_lifetime.hpp"
#include "cpu_driver/context/green_context.hpp"
#include "cpu_driver/storage/address_space.hpp"
#include "cpu_driver/streams/stream.hpp"

using namespace opencudart::cpu;

namespace {

// A GPU of capability 9.0 has shares of 8, which here would be the whole device.
constexpr unsigned share_step = 2;

struct Description : HandleOwner<CUdevResourceDesc, CUDA_ERROR_INVALID_VALUE> {
  static constexpr const char* noun = "description of resources";

  unsigned multiprocessors = 0;
};

CUdevResource share_of(unsigned count, bool is_from_split = false) {
  CUdevResource share{.type = CU_DEV_RESOURCE_TYPE_SM};
  share.sm = {count, share_step, share_step};
  share._internal_padding[0] = is_from_split ? 1 : 0;
  return share;
}

CUdevResource checked(const CUdevResource& share) {
  require(share.type == CU_DEV_RESOURCE_TYPE_SM, CUDA_ERROR_INVALID_RESOURCE_TYPE,
          "the resource is not multiprocessors");
  return share;
}

void describe(CUdevResource* resource, CUdevResourceType type, unsigned count) {
  CUdevResource& result = required(resource);
  require(type == CU_DEV_RESOURCE_TYPE_SM, CUDA_ERROR_INVALID_RESOURCE_TYPE,
          "a device has only multiprocessors");
  result = share_of(count);
}

CUcontext checked_context(CUgreenCtx green) { return lookup<GreenContext>(green)->as_context(); }

}  // namespace

CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource* resource, CUdevResourceType type) {
  return enter([&] {
    device_at(device);
    describe(resource, type, multiprocessors);
  });
}

CUresult cuCtxGetDevResource(CUcontext context, CUdevResource* resource, CUdevResourceType type) {
  return enter([&] {
    usable_context(context);
    const GreenContextPtr green = green_context_for(context);
    describe(resource, type, green ? green->multiprocessors : multiprocessors);
  });
}

CUresult cuGreenCtxGetDevResource(CUgreenCtx green, CUdevResource* resource, CUdevResourceType type) {
  return enter([&] { describe(resource, type, lookup<GreenContext>(green)->multiprocessors); });
}

CUresult cuDevSmResourceSplitByCount(CUdevResource* shares, unsigned* count, const CUdevResource* whole,
                                     CUdevResource* rest, unsigned /*flags*/, unsigned least) {
  return enter([&] {
    unsigned& made = required(count);
    require(checked(required(whole))._internal_padding[0] == 0, CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION,
            "a share can be split again only as the resource of a green context");
    require(shares == nullptr || made != 0, "no shares were asked for");
    const unsigned all = whole->sm.smCount;
    require(least <= all && all >= share_step, CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION,
            "{} multiprocessors were asked of {}", least, all);
    const auto size = static_cast<unsigned>(round_up(std::max(least, 1U), share_step));
    made = shares != nullptr ? std::min(made, all / size) : all / size;
    if (shares != nullptr) std::fill_n(shares, made, share_of(size, true));
    store_if_wanted(rest, made * size < all ? share_of(all - made * size, true) : CUdevResource{});
  });
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc* handle, CUdevResource* shares, unsigned count) {
  return enter([&] {
    CUdevResourceDesc& result = required(handle);
    require(count != 0, "there are no resources");
    const auto description = std::make_shared<Description>();
    for (const CUdevResource& share : required(shares, count)) {
      description->multiprocessors += checked(share).sm.smCount;
      require(description->multiprocessors <= multiprocessors, CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION,
              "the shares are more than the device");
    }
    result = publish(description);
  });
}

CUresult cuGreenCtxCreate(CUgreenCtx* handle, CUdevResourceDesc description, CUdevice device,
                          unsigned flags) {
  return enter([&] {
    CUgreenCtx& result = required(handle);
    require(flags == CU_GREEN_CTX_DEFAULT_STREAM, "the flags must be CU_GREEN_CTX_DEFAULT_STREAM");
    const auto green = std::make_shared<GreenContext>();
    green->multiprocessors =
        description != nullptr ? lookup<Description>(description)->multiprocessors : multiprocessors;
    green->primary = activate_primary_context(device);
    green->legacy_stream = create_stream(green->primary, CU_STREAM_DEFAULT, least_priority, green);
    ++primary_context(device).users;
    result = publish(green);
  });
}

CUresult cuGreenCtxDestroy(CUgreenCtx handle) {
  CUdevice device = 0;
  const CUresult result = enter([&] {
    const GreenContextPtr green = lookup<GreenContext>(handle);
    device = green->primary->device;
    withdraw(*green);
    remember_destroyed(green->as_context(), *green->primary);
    green->destroyed = true;
    wait(submit(pending_work(*green)));
    destroy_stream(*std::exchange(green->legacy_stream, nullptr));
  });
  return result != CUDA_SUCCESS ? result : cuDevicePrimaryCtxRelease(device);
}

CUresult cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx green) {
  return enter([&] { required(context) = checked_context(green); });
}

CUresult cuGreenCtxGetId(CUgreenCtx handle, unsigned long long* id) {
  return enter([&] {
    required(id) =
        lookup<GreenContext>(handle != nullptr ? handle : reinterpret_cast<CUgreenCtx>(current_handle()))->id;
  });
}

CUresult cuGreenCtxRecordEvent(CUgreenCtx green, CUevent event) {
  const CUresult known = enter([&] { checked_context(green); });
  return known != CUDA_SUCCESS ? known : cuCtxRecordEvent(reinterpret_cast<CUcontext>(green), event);
}

CUresult cuGreenCtxWaitEvent(CUgreenCtx green, CUevent event) {
  const CUresult known = enter([&] { checked_context(green); });
  return known != CUDA_SUCCESS ? known : cuCtxWaitEvent(reinterpret_cast<CUcontext>(green), event);
}

CUresult cuGreenCtxStreamCreate(CUstream* stream, CUgreenCtx handle, unsigned flags, int priority) {
  return enter([&] {
    const GreenContextPtr green = lookup<GreenContext>(handle);
    CUstream& result = required(stream);
    require(flags == CU_STREAM_NON_BLOCKING, "the flags must be CU_STREAM_NON_BLOCKING");
    require_usable(*green->primary);
    result = publish(create_stream(green->primary, flags, priority, green));
  });
}

CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* green) {
  return enter([&] {
    const GreenContextPtr owner = find_stream(stream)->green;
    required(green) = owner ? owner->handle : nullptr;
  });
}
