#include "opencudart/driver/stream.hpp"

#include "driver_layer/cpp/core/callbacks.hpp"
#include "driver_layer/cpp/core/release.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

template <typename Raw>
bool has_finished(const Call<Raw>& query, const Resource& it) {
  const CUresult result = query.unchecked(it.as<Raw>());
  if (result == CUDA_ERROR_NOT_READY) return false;
  query.check(result);
  return true;
}

template <typename Raw>
void wait_for(const Call<Raw>& synchronize, const Resource& it) {
  synchronize(it.as<Raw>());
  release_postponed();
}

template <typename Object>
void destroy_in_callback(void* object) noexcept {
  const InCallback callback;
  delete static_cast<Object*>(object);
}

void run_once(void* function) noexcept {
  run_host_function(function);
  destroy_in_callback<HostFunction>(function);
}

// Null unless the stream is being captured.
CUgraph graph_capturing(CUstream stream) {
  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
  CU(StreamGetCaptureInfo)(stream, &status, nullptr, &graph, nullptr, nullptr, nullptr);
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? graph : nullptr;
}

}  // namespace

void detail::run_host_function(void* function) noexcept {
  const InCallback callback;
  (*static_cast<const HostFunction*>(function))();
}

void detail::give_to_graph(CUgraph graph, std::shared_ptr<const void> object) {
  using Shared = std::shared_ptr<const void>;
  auto boxed = std::make_unique<Shared>(std::move(object));
  CUuserObject raw = output(CU(UserObjectCreate), boxed.get(), destroy_in_callback<Shared>, 1,
                            CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  std::ignore = boxed.release();  // The driver's from here on.

  const auto retain = CU(GraphRetainUserObject);
  const CUresult result = retain.unchecked(graph, raw, 1, 0);
  CU(UserObjectRelease)(raw, 1);
  retain.check(result);
}

Result<Event> Event::create(const Context& context, unsigned flags) {
  return inside(context, [&](const Resource&) {
    return Event{own(context, Kind::event, output(CU(EventCreate), flags))};
  });
}

Result<> Event::synchronize() const {
  return inside(*this, [](const Resource& it) { wait_for(CU(EventSynchronize), it); });
}

Result<bool> Event::is_done() const {
  return inside(*this, [](const Resource& it) { return has_finished(CU(EventQuery), it); });
}

Result<float> Event::milliseconds_since(const Event& start) const {
  return inside(*this, [&](const Resource& it) {
    wait_for(CU(EventSynchronize), use(start, &it));
    wait_for(CU(EventSynchronize), it);
    return output(CU(EventElapsedTime), start.raw(), raw());
  });
}

Result<Stream> Stream::create(const Context& context, const StreamOptions& options) {
  return inside(context, [&](const Resource&) {
    const unsigned flags = options.non_blocking ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT;
    return Stream{own(context, Kind::stream, output(CU(StreamCreateWithPriority), flags, options.priority))};
  });
}

Result<> Stream::synchronize() const {
  return inside(*this, [](const Resource& it) { wait_for(CU(StreamSynchronize), it); });
}

Result<bool> Stream::is_done() const {
  return inside(*this, [](const Resource& it) { return has_finished(CU(StreamQuery), it); });
}

Result<bool> Stream::is_capturing() const {
  return inside(*this, [&](const Resource&) {
    CUstreamCaptureStatus status{};
    CU(StreamIsCapturing)(raw(), &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

Result<int> Stream::priority() const {
  return inside(*this, [&](const Resource&) {
    int value = 0;
    CU(StreamGetPriority)(raw(), &value);
    return value;
  });
}

Result<> Stream::record(const Event& event) const {
  return inside(*this, [&](const Resource& it) { CU(EventRecord)(use(event, &it).as<CUevent>(), raw()); });
}

Result<> Stream::wait(const Event& event) const {
  return inside(*this,
                [&](const Resource& it) { CU(StreamWaitEvent)(raw(), use(event, &it).as<CUevent>(), 0); });
}

Result<> Stream::call(HostFunction function) const {
  return inside(*this, [&](const Resource&) {
    auto boxed = std::make_unique<HostFunction>(std::move(function));
    HostFunction* data = boxed.get();
    if (CUgraph graph = graph_capturing(raw())) {
      give_to_graph(graph, std::move(boxed));
      return CU(LaunchHostFunc)(raw(), run_host_function, data);
    }
    CU(LaunchHostFunc)(raw(), run_once, data);
    std::ignore = boxed.release();  // run_once has it, and may have finished already.
  });
}

}  // namespace opencudart::driver
