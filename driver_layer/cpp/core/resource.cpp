#include "driver_layer/cpp/core/resource.hpp"

#include "driver_layer/cpp/core/release.hpp"
#include "driver_layer/cpp/textures/live_mipmaps.hpp"

namespace opencudart::driver::detail {

constinit thread_local Capture* capture_in_progress = nullptr;
constinit thread_local std::optional<unsigned long long> likely_current;

Hold hold(Resource resource) {
  release_postponed();
  return {new Resource{std::move(resource)}, retire};
}

Hold hold_beside(const Held& origin, Kind kind, std::uint64_t raw, std::size_t bytes) {
  const Hold& other = hold_of(origin);
  Resource made{.kind = kind, .raw = raw, .bytes = bytes, .place = other->place};
  made.context = other->context ? other->context : other;
  if (other->context) made.parents.push_back(other);
  Hold record = hold(std::move(made));
  if (kind == Kind::mipmap) note_mipmap(record);
  return record;
}

Result<Hold> wrap(const Context& context, Kind kind, std::uint64_t raw) {
  return attempt([&] {
    use(context);
    // Only a stream has a meaning for null, and that one cannot be owned.
    require(raw != 0 || kind == Kind::borrowed, "the raw handle is null");
    return own(context, kind, raw);
  });
}

Held::Held(Hold hold)
    : hold_{std::move(hold)}, raw_{hold_ ? hold_->raw : 0}, context_id_{hold_ ? hold_->place.id : 0} {}

Context Held::context() const { return Context{hold_ ? hold_->context : nullptr}; }

std::uint64_t Held::give_up() {
  const Hold last = std::exchange(hold_, nullptr);
  if (!last) return 0;
  last->kind = Kind::borrowed;
  return last->raw;
}

void refuse_empty() {
  refuse(CUDA_ERROR_INVALID_HANDLE,
         {"the handle is empty: it was never made, or was moved from or released"});
}

void refuse_unhealthy(CUresult health) {
  switch (health) {
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      refuse(CUDA_ERROR_CONTEXT_IS_DESTROYED, {"the handle's context has been reset or destroyed"});
    case CUDA_ERROR_DEINITIALIZED: refuse(health, {"the process is exiting"});
    case CUDA_ERROR_NOT_INITIALIZED: refuse(health, {"the handle is from before a fork"});
    default: refuse(health, {"earlier work in the handle's context has failed"});
  }
}

// Memory that the graph itself allocates must be free to go, so that its release is captured as well.
void note_captured(const Hold& hold) {
  if (!hold->belongs_to_graph) capture_in_progress->used.insert(hold);
}

Queue::Queue(StreamRef stream, const Resource& subject)
    : stream_{stream.get() != nullptr ? &use(*stream.get(), &subject) : nullptr},
      context_{(stream_ != nullptr ? *stream_ : subject).place.context},
      current_{context_} {}

void Queue::follow(const Resource& other) const {
  if (stream_ != nullptr || other.place.context == context_) return;
  const Current there{other};
  CU(StreamSynchronize)(nullptr);
}

void Queue::finish() const {
  if (stream_ == nullptr) CU(StreamSynchronize)(nullptr);
}

}  // namespace opencudart::driver::detail
