// Frameworks let go of the interpreter's lock around CUDA calls, and to take it here could deadlock against
// their own. A thread's frames stand still while it is in our call, so they are read in place, as Python's
// faulthandler reads them, through functions that neither allocate nor count references.
#include "diagnostics/events/python_stack.hpp"

#include <dlfcn.h>
#include <sys/types.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <set>

#include "base/threads/published.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {
namespace {

constexpr size_t absent = SIZE_MAX;

// Offsets in the interpreter's structures, from the headers of each release.
struct Layout {
  std::string_view version;
  size_t c_frame;  // In the thread's state, for releases whose innermost frame is found through one.
  size_t innermost_frame;
  size_t previous;  // These three are in a frame,
  size_t code;
  size_t instruction;
  size_t file;  // and these in a code object.
  size_t function;
  size_t bytecode;
};

constexpr std::array layouts{
    Layout{"3.9.", absent, 24, 24, 32, absent, 104, 112},
    Layout{"3.10.", absent, 24, 24, 32, absent, 104, 112},
    Layout{"3.11.", 56, 8, 48, 32, 56, 112, 120, 184},
    Layout{"3.12.", 56, 0, 8, 0, 56, 112, 120, 192},
    Layout{"3.13.", absent, 72, 8, 0, 56, 112, 120, 200},
    Layout{"3.14.", absent, 72, 8, 0, 56, 112, 120, 208},
};

// Null at an offset in null. A reference may have flags in its low bit.
const char* pointer_in(const char* structure, size_t offset) {
  const char* pointer = nullptr;
  if (structure != nullptr) std::memcpy(static_cast<void*>(&pointer), structure + offset, sizeof pointer);
  return pointer - (reinterpret_cast<uintptr_t>(pointer) & 1);
}

template <typename T>
T* exported(const char* name) {
  void* symbol = dlsym(RTLD_DEFAULT, name);
  if (symbol == nullptr) dlerror();  // Or the program would find it.
  return reinterpret_cast<T*>(symbol);
}

template <typename Function>
struct Import {
  explicit Import(const char* name) : function{exported<Function>(name)} {}
  auto operator()(auto... arguments) const { return function(arguments...); }
  Function* function;
};

class Interpreter {
 public:
  Interpreter() {
    auto* version = exported<const char*()>("Py_GetVersion");
    // Objects are laid out otherwise in builds that are free-threaded, or that trace references.
    if (version == nullptr || std::strstr(version(), "free-threading") != nullptr ||
        exported<void>("PyModule_Create2TraceRefs") != nullptr) {
      return;
    }
    for (const Layout& layout : layouts) {
      if (std::string_view{version()}.starts_with(layout.version)) layout_ = &layout;
    }
  }

  [[nodiscard]] std::vector<PythonFrame> frames() const {
    constexpr size_t most_frames = 8;
    constexpr size_t type_of_object = 8;
    if (layout_ == nullptr || is_running_() == 0) return {};
    const char* thread = this_thread_();
    const char* frame = pointer_in(layout_->c_frame != absent ? pointer_in(thread, layout_->c_frame) : thread,
                                   layout_->innermost_frame);

    std::vector<PythonFrame> own;
    std::vector<PythonFrame> of_packages;
    for (; frame != nullptr && own.size() < most_frames; frame = pointer_in(frame, layout_->previous)) {
      const char* code = pointer_in(frame, layout_->code);
      if (pointer_in(code, type_of_object) != code_type_) continue;
      std::wstring file = text_of(pointer_in(code, layout_->file));
      if (file == L"<shim>" || file.starts_with(L"<frozen ")) continue;
      auto& list =
          file.find(L"/lib/python3") != std::wstring::npos || file.find(L"-packages/") != std::wstring::npos
              ? of_packages
              : own;
      if (list.size() < most_frames)
        list.push_back({text_of(pointer_in(code, layout_->function)), std::move(file), line_of(frame, code)});
    }
    return own.empty() ? of_packages : own;
  }

 private:
  [[nodiscard]] std::wstring text_of(const char* string) const {
    std::wstring text(std::max<ssize_t>(length_of_(string), 0), L'\0');
    copy_characters_(string, text.data(), static_cast<ssize_t>(text.size()), 0);
    return text;
  }

  [[nodiscard]] int line_of(const char* frame, const char* code) const {
    if (layout_->instruction == absent) return line_of_frame_(frame);
    return line_at_(code,
                    static_cast<int>(pointer_in(frame, layout_->instruction) - (code + layout_->bytecode)));
  }

  const Layout* layout_ = nullptr;
  const char* code_type_ = exported<const char>("PyCode_Type");
  Import<int()> is_running_{"Py_IsInitialized"};
  Import<const char*()> this_thread_{"PyGILState_GetThisThreadState"};
  Import<ssize_t(const void*)> length_of_{"PyUnicode_GetLength"};
  Import<void*(const void*, wchar_t*, ssize_t, int)> copy_characters_{"PyUnicode_AsUCS4"};
  Import<int(const void*)> line_of_frame_{"PyFrame_GetLineNumber"};
  Import<int(const void*, int)> line_at_{"PyCode_Addr2Line"};
};

using Stacks = std::set<std::vector<PythonFrame>>;

constinit Published<const Interpreter> the_interpreter;
constinit Published<Stacks> known_stacks;  // Guarded by Lock::names.

}  // namespace

const std::vector<PythonFrame>* python_stack() {
  std::vector<PythonFrame> frames = the_interpreter.get(std::make_unique<Interpreter>).frames();
  if (frames.empty()) return nullptr;
  Stacks& stacks = known_stacks.get(std::make_unique<Stacks>);
  const auto lock = locked(Lock::names);
  return &*stacks.insert(std::move(frames)).first;
}

}  // namespace opencudart::diagnostics
