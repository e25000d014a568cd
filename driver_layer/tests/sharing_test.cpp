// Memory, events and semaphores shared with another process, with Vulkan and with OpenGL.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include "driver_layer/tests/fixture.hpp"

// Neither loader is linked, so that the tests start where there is none.
#define GL(name) reinterpret_cast<decltype(&(name))>(find_gl(#name))
#define EGL_EXTENSION(name, Type) reinterpret_cast<Type>(find_gl(#name))
#define VK(name) reinterpret_cast<PFN_##name>(find_vulkan(instance_, #name))

namespace {

struct SharedHandles {
  MemoryTicket<int> memory;
  PoolTicket<int> pooled;
  EventTicket event;
  int pool_file;
  int physical_file;
};

// A descriptor that a child inherits.
int inheritable(int file) {
  const int copy = dup(file);
  close(file);
  return copy;
}

DeviceSlice<int> mapped(const PhysicalMemory& memory) {
  return *AddressRange::reserve(primary(), memory.size_bytes())->map<int>(0, memory);
}

void* egl() { return dlopen("libEGL.so.1", RTLD_NOW); }
void* vulkan() { return dlopen("libvulkan.so.1", RTLD_NOW); }

auto find_gl(const char* name) {
  return reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(dlsym(egl(), "eglGetProcAddress"))(name);
}

auto find_vulkan(VkInstance instance, const char* name) {
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(vulkan(), "vkGetInstanceProcAddr"))(instance,
                                                                                               name);
}

void start_opengl() {
  EGLDeviceEXT device = nullptr;
  EGLint count = 0;
  REQUIRE(EGL_EXTENSION(eglQueryDevicesEXT, PFNEGLQUERYDEVICESEXTPROC)(1, &device, &count));
  EGLDisplay display = GL(eglGetPlatformDisplay)(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  REQUIRE((GL(eglInitialize)(display, nullptr, nullptr) && GL(eglBindAPI)(EGL_OPENGL_API)));
  EGLContext context = GL(eglCreateContext)(display, nullptr, EGL_NO_CONTEXT, nullptr);
  REQUIRE(GL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

// A timeline semaphore of Vulkan's, on its first device.
class Timeline {
 public:
  Timeline() {
    if (vulkan() == nullptr) return;
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
    if (VK(vkCreateInstance)(&info, nullptr, &instance_) != VK_SUCCESS) return;
    VkPhysicalDevice card = nullptr;
    std::uint32_t count = 1;
    if (VK(vkEnumeratePhysicalDevices)(instance_, &count, &card) < 0 || count == 0) return;
    open_device(card);

    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                               as_file};
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, &exported,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    REQUIRE(VK(vkCreateSemaphore)(device_, &semaphore, nullptr, &semaphore_) == VK_SUCCESS);
  }

  [[nodiscard]] bool exists() const { return semaphore_ != nullptr; }

  [[nodiscard]] int export_file() const {
    const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore_,
                                       as_file};
    int file = -1;
    REQUIRE(VK(vkGetSemaphoreFdKHR)(device_, &info, &file) == VK_SUCCESS);
    return file;
  }

  void signal(std::uint64_t value) const {
    const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore_, value};
    REQUIRE(VK(vkSignalSemaphore)(device_, &info) == VK_SUCCESS);
  }

  [[nodiscard]] std::uint64_t value() const {
    std::uint64_t now = 0;
    REQUIRE(VK(vkGetSemaphoreCounterValue)(device_, semaphore_, &now) == VK_SUCCESS);
    return now;
  }

 private:
  static constexpr auto as_file = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;

  void open_device(VkPhysicalDevice card) {
    const float priority = 1;
    const char* extension = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkPhysicalDeviceTimelineSemaphoreFeatures features{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
    REQUIRE(VK(vkCreateDevice)(card, &info, nullptr, &device_) == VK_SUCCESS);
  }

  VkInstance instance_ = nullptr;
  VkDevice device_ = nullptr;
  VkSemaphore semaphore_ = nullptr;
};

}  // namespace

TEST_SUITE_BEGIN("sharing");

CHILD_CASE("open tickets") {
  SharedHandles parcel{};
  receive(std::as_writable_bytes(std::span{&parcel, 1}));
  const Stream stream = *Stream::create(primary());
  const auto physical =
      *PhysicalMemory::import_file(primary(), parcel.physical_file, *PhysicalMemory::granularity(primary()));
  const std::array slices{*parcel.memory.open(primary()),
                          *parcel.pooled.open(*MemoryPool::import_file(primary(), parcel.pool_file)),
                          *mapped(physical).slice(1, 2)};
  for (const auto& slice : slices) OK(add_to(slice, 40, stream));
  OK(stream.record(*parcel.event.open(primary())));
  OK(stream.synchronize());

  parcel.memory.contents.offset = std::size_t{1} << 30;
  REFUSED(parcel.memory.open(primary()), "do not lie within");
}

TEST_CASE("another process writes to a buffer, to pool memory and to physical memory, and records an event") {
  const MemoryPool pool = *MemoryPool::create(primary(), {.shareable = true});
  const auto physical = *PhysicalMemory::allocate(primary(), *PhysicalMemory::granularity(primary()), true);
  const Event event = *Event::create(primary(), CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
  const int pool_file = inheritable(*pool.export_file());
  const std::array<DeviceSlice<int>, 3> slices{
      counting_buffer(4), *DeviceBuffer<int>::allocate(*Stream::create(primary()), 4, pool),
      *mapped(physical).slice(0, 4)};
  for (const auto& slice : slices) OK(slice.copy_from(counting(4)));

  const SharedHandles parcel{*MemoryTicket<int>::of(*slices[0].slice(1, 2)),
                             *PoolTicket<int>::of(*slices[1].slice(1, 2)), *EventTicket::of(event), pool_file,
                             inheritable(*physical.export_file())};
  CHECK(run_child("open tickets", std::as_bytes(std::span{&parcel, 1})) == 0);
  OK(event.synchronize());
  for (const auto& slice : slices) CHECK(*slice.to_vector() == Ints{0, 41, 42, 3});
  close(parcel.pool_file);
  close(parcel.physical_file);
}

TEST_CASE("external memory maps as a buffer and as a mipmap") {
  SKIP_UNLESS_GPU();
  const auto exported = *PhysicalMemory::allocate(primary(), *PhysicalMemory::granularity(primary()), true);
  const auto exporters_view = *mapped(exported).slice(1023, 4);
  OK(exporters_view.fill(0));
  const int file = *exported.export_file();
  const ExternalMemory memory = *ExternalMemory::import_file(primary(), file, exported.size_bytes());
  CHECK(close(file) == 0);

  OK(add_to(*memory.buffer<int>(4096, 1024)->slice(0, 2), 6));
  CHECK(*exporters_view.to_vector() == Ints{0, 6, 6, 0});
  REFUSED(memory.buffer<int>(exported.size_bytes(), 1), "does not lie within");

  const auto mipmap = [&] { return *memory.mipmap<int>(0, {16, 8}, 2, CUDA_ARRAY3D_SURFACE_LDST); };
  OK(mipmap().level(1)->copy_from(counting(32)));
  CHECK(*mipmap().level(1)->to_vector() == counting(32));
}

TEST_CASE("a failed import closes nothing of the caller's, and leaves nothing open") {
  const int file = dup(STDERR_FILENO);
  const auto lowest_free = [] { return inheritable(dup(STDERR_FILENO)); };
  primary();
  const int before = lowest_free();
  close(before);
  CHECK(ExternalSemaphore::import_file(primary(), file, ExternalSemaphore::Type::binary).error().call() ==
        "cuImportExternalSemaphore");
  CHECK(lowest_free() == before);
  close(before);
  CHECK(close(file) == 0);
  REFUSED(ExternalMemory::import_file(primary(), -1, 4096), "file descriptor -1");
}

TEST_CASE("a stream waits for Vulkan's timeline semaphore, and signals it") {
  SKIP_UNLESS_GPU();
  const Timeline timeline;
  SKIP_UNLESS(timeline.exists(), "a Vulkan driver");
  const int file = timeline.export_file();
  const auto semaphore = *ExternalSemaphore::import_file(primary(), file, ExternalSemaphore::Type::timeline);
  close(file);

  // Nothing between the wait and Vulkan's signal may leave the case, or the stream would wait for ever.
  const Stream stream = *Stream::create(primary(), {.non_blocking = true});
  OK(semaphore.wait(stream, 3));
  CHECK(semaphore.signal(stream, 7));
  const Result<bool> was_done = stream.is_done();
  timeline.signal(3);
  CHECK(!*was_done);
  OK(stream.synchronize());
  CHECK(timeline.value() == 7);
}

TEST_CASE("OpenGL sees what was written to its buffer and its texture") {
  SKIP_UNLESS(on_gpu() && egl() != nullptr, "a GPU and libEGL");
  start_opengl();
  const Stream stream = *Stream::create(primary());
  Ints values = counting(4);

  GLuint buffer = 0;
  GL(glCreateBuffers)(1, &buffer);
  GL(glNamedBufferData)(buffer, 16, values.data(), GL_DYNAMIC_DRAW);
  const auto vertices = *GraphicsResource::from_gl_buffer(primary(), buffer);
  for (int round = 0; round < 2; ++round) OK(add_to(*vertices.map(stream)->buffer<int>(), 10, stream));
  GL(glGetNamedBufferSubData)(buffer, 0, 16, values.data());
  CHECK(values == counting(4, 20));

  GLuint texture = 0;
  GL(glCreateTextures)(GL_TEXTURE_2D, 1, &texture);
  GL(glTextureStorage2D)(texture, 2, GL_R32I, 4, 4);
  const auto image = *GraphicsResource::from_gl_image(primary(), texture, GL_TEXTURE_2D);
  {
    const GraphicsMapping mapping = *image.map();
    OK(mapping.array<int>(0, 1)->copy_from(counting(4, 60)));
    CHECK(mapping.mipmap<int>()->level(0)->extent() == Extent{4, 4});
    REFUSED(mapping.array<float>(), "channels of format");
  }
  GL(glGetTextureImage)(texture, 1, GL_RED_INTEGER, GL_INT, 16, values.data());
  CHECK(values == counting(4, 60));
}

TEST_SUITE_END;
