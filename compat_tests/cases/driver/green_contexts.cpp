// Green contexts, and the shares of a device's multiprocessors that they are made from.
#include <array>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

constexpr CUdevResourceType processors = CU_DEV_RESOURCE_TYPE_SM;

CUdevResource whole_device() {
  CUdevResource all{};
  PREPARE(cuDeviceGetDevResource(0, &all, processors));
  return all;
}

std::array<CUdevResource, 2> smallest_shares() {
  const CUdevResource all = whole_device();
  std::array<CUdevResource, 2> shares{};
  unsigned count = shares.size();
  PREPARE(
      cuDevSmResourceSplitByCount(shares.data(), &count, &all, nullptr, 0, all.sm.smCoscheduledAlignment));
  return shares;
}

CUdevResourceDesc described(CUdevResource share) {
  CUdevResourceDesc description = nullptr;
  PREPARE(cuDevResourceGenerateDesc(&description, &share, 1));
  return description;
}

CUgreenCtx new_green_context() {
  CUgreenCtx green = nullptr;
  PREPARE(cuGreenCtxCreate(&green, described(smallest_shares()[0]), 0, CU_GREEN_CTX_DEFAULT_STREAM));
  return green;
}

CUstream stream_in(CUgreenCtx green) {
  CUstream stream = nullptr;
  PREPARE(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0));
  return stream;
}

bool primary_is_active() {
  unsigned flags = 0;
  int active = 0;
  PREPARE(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active != 0;
}

}  // namespace

COMPAT_CASE("green_context/multiprocessors are split into shares") {
  PREPARE(cuInit(0));
  const CUdevResource all = whole_device();
  const unsigned step = all.sm.smCoscheduledAlignment;
  std::array<CUdevResource, 2> shares{};
  CUdevResource rest{};
  CUdevResourceDesc description = nullptr;
  unsigned count = 0;
  OBSERVE(all.type);
  OBSERVE(std::cmp_equal(all.sm.smCount, attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)));
  OBSERVE(cuDeviceGetDevResource(0, &rest, CU_DEV_RESOURCE_TYPE_INVALID));
  OBSERVE(cuDeviceGetDevResource(99, &rest, processors));
  OBSERVE(cuDeviceGetDevResource(0, nullptr, processors));
  OBSERVE(cuDevSmResourceSplitByCount(nullptr, &count, &all, nullptr, 0, step));
  OBSERVE(count > 2);
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 2), &all, &rest, 0, step + 1));
  OBSERVE(compat::words(count, shares[1].type, shares[1].sm.smCount / step, shares[1].sm.smCount % step));
  OBSERVE(shares[0].sm.smCount + shares[1].sm.smCount + rest.sm.smCount == all.sm.smCount);
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 2), &all, &rest, 0, all.sm.smCount));
  OBSERVE(compat::words(count, shares[0].sm.smCount == all.sm.smCount, rest.type, rest.sm.smCount));
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 2), &all, &rest, 0, all.sm.smCount + 1));
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 0), &all, &rest, 0, step));
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 2), &all, &rest, 0, 0));
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 2), &all, &rest, 1, step));
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 2), &all, &rest, 8, step));
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), nullptr, &all, &rest, 0, step));
  OBSERVE(cuDevSmResourceSplitByCount(shares.data(), &(count = 2), nullptr, &rest, 0, step));
  OBSERVE(cuDevSmResourceSplitByCount(nullptr, &count, &(rest = {}), nullptr, 0, step));
  shares = smallest_shares();
  OBSERVE(cuDevSmResourceSplitByCount(nullptr, &count, shares.data(), nullptr, 0, step));
  OBSERVE(cuDevResourceGenerateDesc(&description, shares.data(), 2));
  OBSERVE(cuDevResourceGenerateDesc(&description, &(rest = {}), 1));
  OBSERVE(cuDevResourceGenerateDesc(&description, &(rest = all), 1));
  shares[1] = smallest_shares()[1];
  OBSERVE(cuDevResourceGenerateDesc(&description, shares.data(), 2));
  OBSERVE(primary_is_active());
}

COMPAT_CASE("green_context/one holds the primary context, and shares its memory and modules") {
  PREPARE(cuInit(0));
  const CUdevResource share = smallest_shares()[0];
  CUgreenCtx green = nullptr;
  CUcontext converted = nullptr;
  CUdevResource found{};
  OBSERVE(cuGreenCtxCreate(&green, described(share), 0, 0));
  OBSERVE(cuGreenCtxCreate(&green, described(share), 99, CU_GREEN_CTX_DEFAULT_STREAM));
  OBSERVE(cuGreenCtxCreate(&green, nullptr, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  OBSERVE(cuGreenCtxCreate(&green, described(share), 0, CU_GREEN_CTX_DEFAULT_STREAM));
  OBSERVE(compat::words(primary_is_active(), current() == nullptr));
  OBSERVE(cuGreenCtxGetDevResource(green, &found, processors));
  OBSERVE(found.sm.smCount == share.sm.smCount);
  OBSERVE(cuCtxFromGreenCtx(&converted, green));
  OBSERVE(static_cast<void*>(converted) == green);

  CUcontext primary = start();
  CUfunction add = function("add");
  const CUdeviceptr word = zeroed();
  OBSERVE(cuCtxGetDevResource(primary, &found, processors));
  OBSERVE(found.sm.smCount == whole_device().sm.smCount);
  OBSERVE(cuCtxSetCurrent(converted));
  OBSERVE(compat::words(current() == converted, converted == primary));
  OBSERVE(cuCtxGetDevResource(converted, &found, processors));
  OBSERVE(found.sm.smCount == share.sm.smCount);
  OBSERVE(launch(add, word, 5));
  OBSERVE(word_at(word));
  std::array<unsigned long long, 3> ids{};
  OBSERVE(cuGreenCtxGetId(green, &ids[0]));
  OBSERVE(cuCtxGetId(converted, &ids[1]));
  OBSERVE(cuCtxGetId(primary, &ids[2]));
  OBSERVE(compat::words(ids[0] == ids[1], ids[1] == ids[2]));
  OBSERVE(cuGreenCtxGetId(nullptr, &ids[2]));
  OBSERVE(ids[0] == ids[2]);

  CUfunction scale = function("scale");
  const CUdeviceptr other = zeroed();
  CUcontext owner = nullptr;
  OBSERVE(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, other));
  OBSERVE(compat::words(owner == primary, owner == converted));
  PREPARE(cuCtxSetCurrent(primary));
  OBSERVE(cuGreenCtxGetId(nullptr, &ids[2]));
  OBSERVE(cuGreenCtxDestroy(green));
  OBSERVE(cuGreenCtxDestroy(nullptr));
  OBSERVE(launch(scale, other, 5));
  OBSERVE(cuMemFree(other));
  OBSERVE(cuDevicePrimaryCtxRelease(0));
  OBSERVE(primary_is_active());
}

COMPAT_CASE("green_context/its streams are its own, and events order it with others") {
  CUcontext primary = start();
  CUfunction add = function("add");
  CUfunction scale = function("scale");
  const CUdeviceptr word = zeroed();
  CUgreenCtx first = new_green_context();
  CUgreenCtx second = new_green_context();
  CUcontext converted = nullptr;
  CUcontext context = nullptr;
  CUgreenCtx found = nullptr;
  CUstream early = nullptr;
  PREPARE(cuCtxFromGreenCtx(&converted, first));
  OBSERVE(cuGreenCtxStreamCreate(&early, first, CU_STREAM_DEFAULT, 0));
  OBSERVE(cuGreenCtxStreamCreate(&early, nullptr, CU_STREAM_NON_BLOCKING, 0));
  early = stream_in(first);
  CUstream late = stream_in(second);
  OBSERVE(cuStreamGetGreenCtx(early, &found));
  OBSERVE(found == first);
  OBSERVE(cuStreamGetGreenCtx(nullptr, &found));
  OBSERVE(found == nullptr);
  OBSERVE(cuStreamGetCtx(early, &context));
  OBSERVE(compat::words(context == primary, context == converted));
  OBSERVE(cuStreamGetCtx_v2(early, &context, &found));
  OBSERVE(compat::words(context == primary, context == converted, found == first));
  OBSERVE(launch(add, word, 1, early));
  OBSERVE(launch(scale, word, 1, early));
  OBSERVE(cuStreamSynchronize(early));

  CUevent event = new_event(CU_EVENT_DISABLE_TIMING);
  {
    const Gate gate{early};
    OBSERVE(launch(add, word, 2, early));
    OBSERVE(cuGreenCtxRecordEvent(first, event));
    OBSERVE(cuGreenCtxWaitEvent(second, event));
    OBSERVE(launch(scale, word, 10, late));
    OBSERVE(cuStreamQuery(late));
  }
  OBSERVE(cuStreamSynchronize(late));
  OBSERVE(word_at(word));
  OBSERVE_WAIT(early, cuCtxSynchronize());
  CUstream ordinary = new_stream(CU_STREAM_NON_BLOCKING);
  PREPARE(cuCtxSetCurrent(converted));
  OBSERVE(cuStreamGetGreenCtx(new_stream(CU_STREAM_NON_BLOCKING), &found));
  OBSERVE(found == first);
  OBSERVE(cuStreamGetGreenCtx(nullptr, &found));
  OBSERVE(found == first);
  OBSERVE_WAIT(early, cuCtxSynchronize());
  OBSERVE_WAIT(late, cuCtxSynchronize());
  OBSERVE_WAIT(ordinary, cuCtxSynchronize());
  PREPARE(cuCtxSetCurrent(primary));
  OBSERVE(cuGreenCtxDestroy(second));
  OBSERVE(cuStreamQuery(late));
}
