#include "diagnostics/events/stack.hpp"

#include <backtrace.h>
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <new>
#include <span>

#include "base/files/path.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/events/text.hpp"

namespace opencudart::diagnostics {
namespace {

// Missing debug information is no error here.
void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

// libbacktrace knows only the libraries that were loaded when it first looked, and can free nothing. So it
// starts afresh after a dlopen, but only so many times.
backtrace_state* symbols() {
  constexpr int most_fresh_starts = 16;
  static constinit std::atomic<backtrace_state*> state = nullptr;
  static constinit std::atomic<unsigned long long> loads_known = 0;
  static constinit std::atomic<int> starts = 0;

  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* out) {
        *static_cast<unsigned long long*>(out) = info->dlpi_adds;
        return 1;
      },
      &loads);
  if (state == nullptr || (loads != loads_known && ++starts < most_fresh_starts)) {
    backtrace_state* fresh = backtrace_create_state(nullptr, /*threaded=*/1, ignore_error, nullptr);
    if (fresh == nullptr) throw std::bad_alloc{};
    state = fresh;
    loads_known = loads;
  }
  return state;
}

Frame frame_at(Frame::Kind kind, const char* function, std::string_view path, std::string_view within) {
  return {std::string{function != nullptr ? readable_name(function) : ""}, quotable(folder_of(path)),
          quotable(file_name(path)).append(within), kind};
}

// One address is several frames where calls were inlined.
void look_up(backtrace_state* state, std::uintptr_t address, std::vector<Frame>& frames) {
  const size_t before = frames.size();
  const auto add_line = [](void* out, std::uintptr_t, const char* file, int line, const char* function) {
    if (file != nullptr)
      static_cast<std::vector<Frame>*>(out)->push_back(
          frame_at(Frame::Kind::source, function, file, fmt::format(":{}", line)));
    return 0;
  };
  // Threads that came together would each read all the debug information.
  auto lock = locked(Lock::symbols);
  backtrace_pcinfo(state, address, add_line, ignore_error, &frames);
  if (frames.size() > before) return;

  const char* function = nullptr;
  const auto take_name = [](void* out, std::uintptr_t, const char* name, std::uintptr_t, std::uintptr_t) {
    *static_cast<const char**>(out) = name;
  };
  backtrace_syminfo(state, address, take_name, ignore_error, static_cast<void*>(&function));
  lock.unlock();
  Dl_info module{};
  link_map* loaded = nullptr;
  if (dladdr1(reinterpret_cast<void*>(address), &module, reinterpret_cast<void**>(&loaded),
              RTLD_DL_LINKMAP) == 0) {
    return frames.push_back({.place = fmt::format("{:#x}, since unloaded", address)});
  }
  frames.push_back(frame_at(Frame::Kind::address, function, module.dli_fname,
                            fmt::format("+{:#x}", address - loaded->l_addr)));
}

bool is_plumbing(const Frame& frame, std::string_view kernel) {
  const auto has = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
  };
  const std::string_view function = frame.function;
  // Debug information may name the kernel's host stub without its scope and parameters.
  const bool is_host_stub = !function.empty() && (function == kernel || has(kernel, frame.function + '('));
  return is_host_stub || has(function, "__device_stub_") || has(function, "__cudaLaunchKernel") ||
         function.starts_with("cudaError cuda") || function.ends_with("_ptsz") ||
         function.ends_with("_ptds") || frame.place.starts_with("cuda_runtime.h:") ||
         frame.folder.ends_with("/crt/");
}

bool is_interpreters(const Frame& frame) {
  const std::string_view function = frame.function;
  return function.starts_with("Py") || function.starts_with("_Py") || function.starts_with("ffi_call") ||
         frame.place.starts_with("libffi") || frame.place.starts_with("libpython") ||
         frame.place.starts_with("python3");
}

}  // namespace

Stack Stack::capture(const void* caller) {
  Stack stack;
  stack.addresses_[0] = reinterpret_cast<std::uintptr_t>(caller);
  struct Walk {
    std::span<std::uintptr_t> addresses;
    size_t found = 0;
  } walk{stack.addresses_};

  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& [addresses, found] = *static_cast<Walk*>(data);
        const std::uintptr_t address = _Unwind_GetIP(context);
        if (found != 0 || address == addresses[0]) addresses[found++] = address;
        return found < addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  stack.python_ = python_stack();
  return stack;
}

bool is_in_signal_handler() {
  int is_interrupted = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        _Unwind_GetIPInfo(context, static_cast<int*>(data));
        return *static_cast<int*>(data) == 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &is_interrupted);
  return is_interrupted != 0;
}

std::vector<Frame> Stack::frames(std::string_view kernel) const {
  backtrace_state* state = symbols();
  std::vector<Frame> frames;
  for (const std::uintptr_t address : addresses_) {
    if (address == 0 || (!frames.empty() && frames.back().function == "main")) break;
    look_up(state, address - 1, frames);  // A return address may already be on the next line.
  }
  const auto own = std::find_if_not(frames.begin(), frames.end() - 1,
                                    [&](const Frame& frame) { return is_plumbing(frame, kernel); });
  frames.erase(frames.begin(), own);
  if (python_ == nullptr) return frames;

  // Past the first few, the frames are the interpreter's own.
  constexpr size_t most_native_frames = 3;
  const auto interpreters = std::find_if(frames.begin() + 1, frames.end(), is_interpreters);
  frames.resize(std::min<size_t>(interpreters - frames.begin(), most_native_frames));
  for (const auto& [function, file, line] : *python_) {
    frames.push_back(frame_at(Frame::Kind::python, nullptr, narrowed(file), fmt::format(":{}", line)));
    frames.back().function = quotable(narrowed(function));
  }
  return frames;
}

std::string place_of(std::span<const Frame> frames) {
  const Frame& first = frames.front();
  const auto python = std::ranges::find(frames, Frame::Kind::python, &Frame::kind);
  if (python == frames.end()) return first.place;
  const bool is_telling = first.kind == Frame::Kind::source && !is_interpreters(first);
  return is_telling ? fmt::format("{}, from {}", first.place, python->place) : python->place;
}

}  // namespace opencudart::diagnostics
