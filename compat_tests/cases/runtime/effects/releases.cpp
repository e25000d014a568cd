// What the calls that end an object's life give back. Most handles may not be used afterwards, so each case
// finds another way to see that the object has gone.
#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "compat_tests/cases/runtime/support/sample_graph.hpp"
#include "compat_tests/cases/runtime/support/shared_memory.hpp"

using namespace compat;

namespace {

std::ptrdiff_t heap_growth(const std::function<void()>& step) {
  const size_t before = mallinfo2().uordblks;
  for (int round = 0; round < 300; ++round) step();
  return static_cast<std::ptrdiff_t>(mallinfo2().uordblks - before);
}

// Whether objects that are released cost the host's heap far less than objects that are kept. The device's
// free memory cannot tell, since other processes change it.
bool gives_back_memory(const auto& make, const auto& release) {
  const auto make_and_release = [&] { PREPARE(release(make())); };
  heap_growth(make_and_release);  // Fills the driver's caches.
  const std::ptrdiff_t released = heap_growth(make_and_release);
  return 2 * released <= heap_growth(make);
}

cudaMemoryType type_of(const void* memory) {
  cudaPointerAttributes attributes{};
  PREPARE(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type;
}

// An object whose destructor the driver runs on a thread of its own.
class UserObject {
 public:
  UserObject() {
    const auto destroy = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
    PREPARE(cudaUserObjectCreate(&handle, destroyed_, destroy, 1, cudaUserObjectNoDestructorSync));
  }

  [[nodiscard]] bool is_destroyed_within(int milliseconds) const {
    while (!*destroyed_ && milliseconds-- > 0) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    return *destroyed_;
  }

  cudaUserObject_t handle = nullptr;

 private:
  std::atomic<bool>* destroyed_ = new std::atomic<bool>{false};
};

}  // namespace

COMPAT_CASE("release/streams, events, arrays and callbacks give back their memory") {
  OBSERVE(gives_back_memory([] { return a_stream(); }, [](auto it) { return cudaStreamDestroy(it); }));
  OBSERVE(gives_back_memory([] { return an_event(); }, [](auto it) { return cudaEventDestroy(it); }));
  OBSERVE(gives_back_memory([] { return an_array(); }, [](auto it) { return cudaFreeArray(it); }));
  OBSERVE(gives_back_memory([] { return a_mipmap(); }, [](auto it) { return cudaFreeMipmappedArray(it); }));
  const auto a_notification = [] {
    cudaAsyncCallbackHandle_t handle = nullptr;
    PREPARE(cudaDeviceRegisterAsyncNotification(0, [](auto*, void*, auto) {}, nullptr, &handle));
    return handle;
  };
  OBSERVE(gives_back_memory(a_notification,
                            [](auto it) { return cudaDeviceUnregisterAsyncNotification(0, it); }));
}

COMPAT_CASE("release/imported memory is given back", NEEDS_GPU) {
  const ExportedMemory exported;
  const auto an_import = [&] {
    ExportedMemory copy = exported;
    copy.description.handle.fd = dup(exported.description.handle.fd);  // An import takes its file over.
    return copy.imported();
  };
  OBSERVE(gives_back_memory(an_import, [](auto it) { return cudaDestroyExternalMemory(it); }));
}

COMPAT_CASE("release/a destroyed texture or surface has no description") {
  const cudaResourceDesc resource =
      resource_of(an_array({8, 8, 0}, float_channel, cudaArraySurfaceLoadStore));
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  PREPARE(cudaCreateTextureObject(&texture, &resource, kept<cudaTextureDesc>(), nullptr));
  PREPARE(cudaCreateSurfaceObject(&surface, &resource));
  OBSERVE(cudaDestroyTextureObject(texture));
  OBSERVE(cudaGetTextureObjectResourceDesc(kept<cudaResourceDesc>(), texture));
  OBSERVE(cudaGetSurfaceObjectResourceDesc(kept<cudaResourceDesc>(), surface));
  OBSERVE(cudaDestroySurfaceObject(surface));
  OBSERVE(cudaGetSurfaceObjectResourceDesc(kept<cudaResourceDesc>(), surface));
}

COMPAT_CASE("release/unregistered memory and an unloaded library's variable are unknown") {
  int* values = registered_ints();
  OBSERVE(type_of(values));
  OBSERVE(cudaHostUnregister(values));
  OBSERVE(type_of(values));

  cudaLibrary_t library = a_library();
  void* variable = nullptr;
  PREPARE(cudaLibraryGetGlobal(&variable, nullptr, library, "answer"));
  OBSERVE(type_of(variable));
  OBSERVE(cudaLibraryUnload(library));
  OBSERVE(type_of(variable));
}

COMPAT_CASE("release/a device whose pool is destroyed goes back to its default one") {
  cudaMemPool_t pool = a_pool();
  cudaMemPool_t current = nullptr;
  PREPARE(cudaDeviceSetMemPool(0, pool));
  OBSERVE(cudaMemPoolDestroy(pool));
  PREPARE(cudaDeviceGetMemPool(&current, 0));
  OBSERVE(current == the_default_pool());
}

COMPAT_CASE("release/a user object lasts until its graph and its executable graph have both let go") {
  const UserObject object;
  cudaGraph_t graph = a_graph_adding(device_ints(), 1);
  PREPARE(cudaGraphRetainUserObject(graph, object.handle, 1, cudaGraphUserObjectMove));
  cudaGraphExec_t executable = instantiated(graph);
  OBSERVE(cudaGraphReleaseUserObject(graph, object.handle, 1));
  OBSERVE(object.is_destroyed_within(100));
  OBSERVE(cudaGraphExecDestroy(executable));
  OBSERVE(object.is_destroyed_within(5000));
}
