#include "opencudart/driver/context.hpp"

#include "driver_layer/cpp/core/release.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

// The record is made before the id is asked for, so that the context is released if that fails.
Context record_context(Kind kind, CUcontext raw, CUdevice device) {
  const Hold made = hold({.kind = kind,
                          .raw = std::bit_cast<std::uint64_t>(raw),
                          .place = {.context = raw, .anchor = raw, .device = device},
                          .state = std::make_shared<ContextState>()});
  CU(CtxGetId)(raw, &made->place.id);
  return Context{made};
}

CUdevice device_of(CUcontext raw) {
  require(raw != nullptr, "the context is null");
  const Current current{raw};
  return output(CU(CtxGetDevice));
}

Context make_green(const Context& primary, CUdevResource multiprocessors) {
  const Place& place = hold_of(primary)->place;
  auto state = std::make_shared<ContextState>();
  CUdevResourceDesc description = output(CU(DevResourceGenerateDesc), &multiprocessors, 1);
  CUgreenCtx green = output(CU(GreenCtxCreate), description, place.device, CU_GREEN_CTX_DEFAULT_STREAM);
  state->green = green;

  const Hold made =
      hold({.kind = Kind::green_context, .place = place, .parents{hold_of(primary)}, .state = state});
  made->place.context = output(CU(CtxFromGreenCtx), green);
  made->raw = std::bit_cast<std::uint64_t>(made->place.context);
  return Context{made};
}

}  // namespace

Result<Context> Context::primary(Device device) {
  return attempt([&] {
    return record_context(Kind::primary_context, output(CU(DevicePrimaryCtxRetain), device.raw()),
                          device.raw());
  });
}

Result<Context> Context::create(Device device, unsigned flags) {
  return attempt([&] {
    CUcontext raw = output(CU(CtxCreate), nullptr, 0, flags, device.raw());
    output(CU(CtxPopCurrent));  // The driver made it current.
    return record_context(Kind::context, raw, device.raw());
  });
}

Result<std::vector<Context>> Context::green(Device device, const Partition& partition) {
  return attempt([&] {
    const Context parent = *primary(device);
    CUdevResource whole{};
    CU(DeviceGetDevResource)(device.raw(), &whole, CU_DEV_RESOURCE_TYPE_SM);
    const auto require_room = [&](bool has_room) {
      require(has_room, "the device's ", whole.sm.smCount, " multiprocessors do not make ", partition.parts,
              " parts of ", partition.multiprocessors);
    };
    require_room(partition.parts > 0 && partition.parts <= whole.sm.smCount &&
                 partition.multiprocessors <= whole.sm.smCount);

    std::vector<CUdevResource> parts(partition.parts);
    CUdevResource remainder{};
    unsigned count = partition.parts;
    CU(DevSmResourceSplitByCount)(parts.data(), &count, &whole, &remainder, 0, partition.multiprocessors);
    require_room(count == partition.parts);
    if (partition.with_remainder) {
      require(remainder.sm.smCount > 0, "no multiprocessors remain");
      parts.push_back(remainder);
    }

    std::vector<Context> contexts;
    contexts.reserve(parts.size());
    for (const CUdevResource& part : parts) contexts.push_back(make_green(parent, part));
    return contexts;
  });
}

Result<Context> Context::adopt(CUcontext raw) {
  return attempt([&] {
    Context borrowed = *borrow(raw);
    Kind& kind = hold_of(borrowed)->kind;
    require(kind == Kind::borrowed, "a primary context cannot be adopted; borrow it");
    kind = Kind::context;
    return borrowed;
  });
}

// Only retaining a primary context reveals its address, and retaining an inactive one would create it.
Result<Context> Context::borrow(CUcontext raw) {
  return attempt([&] {
    const Device device{device_of(raw)};
    unsigned flags = 0;
    int active = 0;
    CU(DevicePrimaryCtxGetState)(device.raw(), &flags, &active);
    if (active != 0) {
      if (Context retained = *primary(device); retained.raw() == raw) return retained;
    }
    return record_context(Kind::borrowed, raw, device.raw());
  });
}

Result<Context> Context::current() {
  return attempt([] {
    CUcontext raw = output(CU(CtxGetCurrent));
    if (raw == nullptr) refuse(CUDA_ERROR_INVALID_CONTEXT, {"the thread has no current context"});
    return *borrow(raw);
  });
}

CUgreenCtx Context::raw_green() const {
  return *this ? hold_of(*this)->state_as<ContextState>().green : nullptr;
}

Result<ContextGuard> Context::make_current() const {
  return attempt([&] {
    CU(CtxPushCurrent)(use(*this).place.context);
    return ContextGuard{*this};
  });
}

ContextGuard::~ContextGuard() {
  likely_current.reset();
  if (context_) static_cast<void>(attempt([] { output(CU(CtxPopCurrent)); }));
}

// Known even after a reset, when it is the way to a new context.
Result<Device> Context::device() const {
  return attempt([&] {
    if (!*this) refuse_empty();
    return Device{hold_of(*this)->place.device};
  });
}

Result<> Context::synchronize() const {
  return inside(*this, [](const Resource&) {
    CU(CtxSynchronize)();
    release_postponed();
  });
}

Result<MemoryInfo> Context::memory_info() const {
  return inside(*this, [](const Resource&) {
    MemoryInfo info{};
    CU(MemGetInfo)(&info.free_bytes, &info.total_bytes);
    return info;
  });
}

Result<PriorityRange> Context::priority_range() const {
  return inside(*this, [](const Resource&) {
    PriorityRange range{};
    CU(CtxGetStreamPriorityRange)(&range.least, &range.greatest);
    return range;
  });
}

// A driver without green contexts gives every context the whole device.
Result<unsigned> Context::multiprocessors() const {
  return inside(*this, [&](const Resource& it) {
    CUdevResource share{};
    const auto ask = CU(CtxGetDevResource);
    const CUresult result = ask.unchecked(it.place.context, &share, CU_DEV_RESOURCE_TYPE_SM);
    if (result == CUDA_ERROR_NOT_SUPPORTED || result == missing()) {
      return static_cast<unsigned>(*device()->get(attribute::multiprocessors));
    }
    ask.check(result);
    return share.sm.smCount;
  });
}

Result<std::size_t> Context::limit(CUlimit which) const {
  return inside(*this, [&](const Resource&) { return output(CU(CtxGetLimit), which); });
}

Result<> Context::set_limit(CUlimit which, std::size_t value) const {
  return inside(*this, [&](const Resource&) { CU(CtxSetLimit)(which, value); });
}

Result<CUfunc_cache> Context::cache_preference() const {
  return inside(*this, [](const Resource&) { return output(CU(CtxGetCacheConfig)); });
}

Result<> Context::set_cache_preference(CUfunc_cache preference) const {
  return inside(*this, [&](const Resource&) { CU(CtxSetCacheConfig)(preference); });
}

Result<> Context::reset_persisting_cache() const {
  return inside(*this, [](const Resource&) { CU(CtxResetPersistingL2Cache)(); });
}

Result<> Context::enable_peer_access(const Context& peer) const {
  return inside(*this, [&](const Resource&) {
    const auto enable = CU(CtxEnablePeerAccess);
    const CUresult result = enable.unchecked(use(peer).place.context, 0);
    if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) enable.check(result);
  });
}

Result<> Context::disable_peer_access(const Context& peer) const {
  return inside(*this, [&](const Resource&) {
    const auto disable = CU(CtxDisablePeerAccess);
    const CUresult result = disable.unchecked(use(peer).place.context);
    if (result != CUDA_ERROR_PEER_ACCESS_NOT_ENABLED) disable.check(result);
  });
}

}  // namespace opencudart::driver
