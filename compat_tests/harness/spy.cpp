// Preloaded in front of any runtime, this watches the calls that a process makes, by the place that they are
// made from:
//   COMPAT_CALLS=FILE              notes each way in which a place's calls end: "cudaMalloc 4660 succeeds",
//                                  "fails", or "binds" if one succeeds and gives its thread a context
//   COMPAT_SKIP="cudaMalloc 4660"  answers the calls from those places with success, and does not make them
#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace {

// One signature forwards them all. No function takes a float, so the arguments are the integer registers and
// a stretch of the caller's stack, of which an EGL frame takes the most.
#define EIGHT(each, n) \
  each(n##0), each(n##1), each(n##2), each(n##3), each(n##4), each(n##5), each(n##6), each(n##7)
#define WORDS(each) \
  EIGHT(each, a), EIGHT(each, b), EIGHT(each, c), EIGHT(each, d), EIGHT(each, e), EIGHT(each, f)
#define PARAMETER(name) long name
#define ARGUMENT(name) name

// cudaCreateChannelDesc alone returns its result in memory, whose address ARM64 passes in a register of its
// own.
struct ChannelDescription {
  int x, y, z, w, kind;
};
#define RESULT_OF(function) \
  std::conditional_t<std::string_view{#function} == "cudaCreateChannelDesc", ChannelDescription, long>

// A return address as an offset into its file, which is the same in every run.
using Place = std::uintptr_t;

Place place_of(const void* caller) {
  Dl_info file{};
  dladdr(caller, &file);
  return reinterpret_cast<Place>(caller) - reinterpret_cast<Place>(file.dli_fbase);
}

std::set<Place> places_to_skip(std::string_view function) {
  const char* setting = std::getenv("COMPAT_SKIP");
  std::istringstream words{setting != nullptr ? setting : ""};
  std::string name;
  words >> name;
  if (name != function) return {};
  return {std::istream_iterator<Place>{words}, {}};
}

bool has_context() {
  static std::atomic<int (*)(void**)> get_current = nullptr;
  if (get_current == nullptr) {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver == nullptr) return false;
    get_current = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  }
  void* context = nullptr;
  return get_current.load()(&context) == 0 && context != nullptr;
}

class Watch {
 public:
  explicit Watch(const char* name) : name_{name} {}

  template <typename Result>
  Result call(const void* caller, WORDS(PARAMETER)) const {
    if (!skipped_.empty() && skipped_.contains(place_of(caller))) return {};
    const bool had_context = has_context();
    const Result result = reinterpret_cast<Result (*)(WORDS(PARAMETER))>(real_)(WORDS(ARGUMENT));
    const char* success = !had_context && has_context() ? "binds" : "succeeds";
    note(caller, is_success(result) ? success : "fails");
    return result;
  }

 private:
  static bool is_success(const ChannelDescription& /*result*/) { return true; }

  [[nodiscard]] bool is_success(long word) const {
    const auto result = static_cast<int>(word);
    constexpr int not_ready = 600;  // A query's answer, and no error.
    const std::string_view it = name_;
    const bool returns_a_value = it.starts_with("cudaGetError") || it.ends_with("LastError");
    return returns_a_value || result == 0 || result == not_ready;
  }

  void note(const void* caller, const char* ending) const {
    // One for each thread, since a lock could be held across a fork.
    thread_local auto& noted = *new std::set<std::tuple<const Watch*, const void*, std::string_view>>;
    const char* path = std::getenv("COMPAT_CALLS");
    if (path == nullptr || !noted.emplace(this, caller, ending).second) return;
    if (std::FILE* file = std::fopen(path, "a")) {
      std::fprintf(file, "%s %zu %s\n", name_, place_of(caller), ending);
      std::fclose(file);
    }
  }

  const char* name_;
  void* real_ = dlsym(RTLD_NEXT, name_);
  std::set<Place> skipped_ = places_to_skip(name_);
};

}  // namespace

// A watch is never destroyed: cases call the runtime from exit handlers too.
#define X(function)                                                                       \
  extern "C" RESULT_OF(function) function(WORDS(PARAMETER)) {                             \
    static const Watch& watch = *new Watch{#function};                                    \
    return watch.call<RESULT_OF(function)>(__builtin_return_address(0), WORDS(ARGUMENT)); \
  }
#include "functions.inc"
