#include "compat_tests/cases/runtime/interop/vulkan.hpp"

#include <algorithm>
#include <array>
#include <span>

// A Vulkan function. The loader is not linked, so that the other cases run where there is none.
#define VK(name) reinterpret_cast<PFN_##name>(loader()(instance(), #name))

namespace compat {
namespace {

constexpr auto opaque_file = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;

PFN_vkGetInstanceProcAddr loader() {
  static void* libvulkan = dlopen("libvulkan.so.1", RTLD_NOW);
  PREPARE(libvulkan == nullptr);
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(libvulkan, "vkGetInstanceProcAddr"));
}

VkInstance instance() {
  static VkInstance made = [] {
    VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
    application.apiVersion = VK_API_VERSION_1_2;
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(loader()(nullptr, "vkCreateInstance"));
    VkInstance it = nullptr;
    PREPARE(create(&info, nullptr, &it));
    return it;
  }();
  return made;
}

// Vulkan has its own order of devices, and may list a software renderer among them.
bool is_first_cuda_device(VkPhysicalDevice card) {
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
  VK(vkGetPhysicalDeviceProperties2)(card, &properties);
  CUuuid uuid{};
  PREPARE(DRIVER(cuInit)(0));
  PREPARE(DRIVER(cuDeviceGetUuid)(&uuid, 0));
  return std::ranges::equal(std::as_bytes(std::span{ids.deviceUUID}), std::as_bytes(std::span{uuid.bytes}));
}

VkPhysicalDevice physical_device() {
  std::array<VkPhysicalDevice, 64> all{};
  std::uint32_t count = all.size();
  PREPARE(VK(vkEnumeratePhysicalDevices)(instance(), &count, all.data()));
  const std::span cards{all.data(), count};
  const auto card = std::ranges::find_if(cards, is_first_cuda_device);
  PREPARE(card == cards.end());
  return *card;
}

VkDevice device() {
  static VkDevice made = [] {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkPhysicalDeviceVulkan12Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE};
    const std::array extensions{VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = extensions.size(),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice it = nullptr;
    PREPARE(VK(vkCreateDevice)(physical_device(), &info, nullptr, &it));
    return it;
  }();
  return made;
}

// Whether the queue got through the batch in time.
bool run(const VkSubmitInfo& batch) {
  constexpr std::uint64_t nanoseconds = 5'000'000'000;
  const VkFenceCreateInfo unsignalled{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = nullptr;
  VkQueue queue = nullptr;
  PREPARE(VK(vkCreateFence)(device(), &unsignalled, nullptr, &fence));
  VK(vkGetDeviceQueue)(device(), 0, 0, &queue);
  PREPARE(VK(vkQueueSubmit)(queue, 1, &batch, fence));
  return VK(vkWaitForFences)(device(), 1, &fence, VK_TRUE, nanoseconds) == VK_SUCCESS;
}

}  // namespace

VulkanSemaphore::VulkanSemaphore(VkSemaphoreType type) : type_{type} {
  const VkSemaphoreTypeCreateInfo typed{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr, type};
  const VkExportSemaphoreCreateInfo shared{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, &typed,
                                           opaque_file};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &shared};
  PREPARE(VK(vkCreateSemaphore)(device(), &info, nullptr, &handle_));
}

cudaExternalSemaphoreHandleDesc VulkanSemaphore::exported() const {
  cudaExternalSemaphoreHandleDesc description{type_ == VK_SEMAPHORE_TYPE_TIMELINE
                                                  ? cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd
                                                  : cudaExternalSemaphoreHandleTypeOpaqueFd};
  const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, handle_,
                                     opaque_file};
  PREPARE(VK(vkGetSemaphoreFdKHR)(device(), &info, &description.handle.fd));
  return description;
}

cudaExternalSemaphore_t VulkanSemaphore::imported() const {
  const cudaExternalSemaphoreHandleDesc description = exported();
  cudaExternalSemaphore_t semaphore = nullptr;
  PREPARE(cudaFree(nullptr));
  PREPARE(cudaImportExternalSemaphore(&semaphore, &description));
  return semaphore;
}

void TimelineSemaphore::signal(std::uint64_t value) const {
  const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, handle_, value};
  PREPARE(VK(vkSignalSemaphore)(device(), &info));
}

std::uint64_t TimelineSemaphore::value() const {
  std::uint64_t counter = 0;
  PREPARE(VK(vkGetSemaphoreCounterValue)(device(), handle_, &counter));
  return counter;
}

void BinarySemaphore::signal() const {
  PREPARE(!run(
      {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .signalSemaphoreCount = 1, .pSignalSemaphores = &handle_}));
}

bool BinarySemaphore::wait() const {
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  return run({VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &handle_, &stage});
}

}  // namespace compat
