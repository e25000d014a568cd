#include "compat_tests/cases/runtime/effects/driver_calls.hpp"

namespace compat {
namespace {

// CUPTI's headers are a package of their own, so the little that is used of them is declared here.
constexpr int driver_api_domain = 1;

struct CallbackData {
  int site;
  const char* function;
  const void* arguments;
};

using Callback = void (*)(void* user_data, int domain, unsigned id, const CallbackData* data);

template <typename... Arguments>
int call_cupti(const char* name, Arguments... arguments) {
  static void* cupti = dlopen("libcupti.so.13", RTLD_NOW);
  if (cupti == nullptr) cupti = dlopen("libcupti.so.12", RTLD_NOW);
  PREPARE(cupti == nullptr);
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(cupti, name))(arguments...);
}

}  // namespace

void watch_driver(const char* function, const std::function<cudaError_t()>& action,
                  const std::function<void(const void*)>& see) {
  std::function<void(const CallbackData&)> filter = [&](const CallbackData& call) {
    if (std::string_view{call.function}.starts_with(function)) see(call.arguments);
  };
  const Callback callback = [](void* user_data, int, unsigned, const CallbackData* data) {
    (*static_cast<decltype(filter)*>(user_data))(*data);
  };
  void* subscriber = nullptr;
  PREPARE(call_cupti("cuptiSubscribe", &subscriber, callback, static_cast<void*>(&filter)));
  PREPARE(call_cupti("cuptiEnableDomain", 1U, subscriber, driver_api_domain));
  PREPARE(action());
  PREPARE(call_cupti("cuptiUnsubscribe", subscriber));
}

}  // namespace compat
