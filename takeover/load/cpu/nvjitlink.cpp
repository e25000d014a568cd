// A linked cubin keeps the link's inputs. Those that are LTO IR are linked a second time, to PTX.
#include <map>
#include <vector>

#include "base/binaries/elf_image.hpp"
#include "base/binaries/kept_sources.hpp"
#include "base/files/read_file.hpp"
#include "base/threads/fork_safe_locks.hpp"
#include "base/threads/published.hpp"
#include "takeover/load/cpu/compilers.hpp"
#include "takeover/load/cpu/library_copies.hpp"

namespace opencudart::takeover {
namespace {

struct Input {
  static constexpr int lto_ir =
      3;  // Of nvJitLinkInputType. Before it come cubins and PTX, and after it containers.

  int type;
  std::string bytes;
  bool is_device_runtime;  // NVIDIA's rests on its driver's private calls. The CPU driver has its own built
                           // in.
};

struct Link {
  std::vector<std::string> options;
  std::vector<Input> inputs;
  std::string cubin;  // Once it has been asked for.
};

// By their handles, each of which only one thread at a time may use.
class Links {
 public:
  static Link& of(void* handle) {
    const std::scoped_lock lock{mutex()};
    return all()[handle];
  }

  static void forget(void* handle) {
    const std::scoped_lock lock{mutex()};
    all().erase(handle);
  }

 private:
  enum class Lock { links, count };
  using Table = std::map<void*, Link>;

  static std::mutex& mutex() { return ForkSafeLocks<Lock>::mutex_of(Lock::links); }

  static Table& all() {
    static constinit Published<Table> table;
    return table.get(std::make_unique<Table>);
  }
};

std::string assembler_options(const Link& link) {
  constexpr std::string_view prefix = "-Xptxas=";
  std::string options;
  for (const std::string& option : link.options)
    options.append(option, option.starts_with(prefix) ? prefix.size() : 0) += ' ';
  return options;
}

// A status is an nvJitLinkResult.
struct NvJitLink {
  static constexpr int internal_error = 6;

  int (*create)(void** handle, uint32_t count, const char** options);
  int (*add_data)(void* handle, int type, const void* data, size_t size, const char* name);
  int (*add_file)(void* handle, int type, const char* path);
  int (*complete)(void* handle);
  int (*get_cubin_size)(void* handle, size_t* size);
  int (*get_cubin)(void* handle, void* bytes);
  int (*get_ptx_size)(void* handle, size_t* size);
  int (*get_ptx)(void* handle, void* text);
  int (*destroy)(void** handle);

  // Links the inputs again with one more option, and gives what `fetch` gets. Empty if that fails.
  template <typename Fetch>
  [[nodiscard]] std::string link_again(const Link& link, const char* option, std::span<const Input> inputs,
                                       const Fetch& fetch) const {
    std::vector<const char*> options{option};
    for (const std::string& usual : link.options) options.push_back(usual.c_str());
    void* handle = nullptr;
    std::string output;
    const auto add = [&](const Input& input) {
      return add_data(handle, input.type, input.bytes.data(), input.bytes.size(), "input") == 0;
    };
    if (create(&handle, options.size(), options.data()) == 0 && std::ranges::all_of(inputs, add) &&
        complete(handle) == 0) {
      fetch(handle, output);
    }
    if (handle != nullptr) destroy(&handle);
    return output;
  }

  // Empty unless all the inputs have LTO IR.
  [[nodiscard]] std::string link_to_ptx(const Link& link, std::span<const Input> inputs) const {
    return link_again(link, "-ptx", inputs, [&](void* handle, std::string& ptx) {
      fetch_output(get_ptx_size, get_ptx, handle, ptx);
    });
  }

  // Linked by itself, LTO IR would lose the functions that only other inputs call. But with line information
  // a cubin has the text of each of its modules, without the lines of source, and the one from LTO comes
  // last.
  [[nodiscard]] std::string ptx_of_lto_ir(const Link& link) const {
    if (std::string ptx = link_to_ptx(link, link.inputs); !ptx.empty()) return ptx;
    const std::string cubin = link_again(
        link, "-lineinfo", link.inputs,
        [&](void* handle, std::string& bytes) { fetch_output(get_cubin_size, get_cubin, handle, bytes); });
    const ElfImage image{cubin};
    std::string ptx;
    for (uint64_t index = 0; index < image.header().e_shnum; ++index) {
      if (image.name_of(image.section(index)).starts_with(".nv_debug_ptx_txt"))
        ptx = image.contents(image.section(index));
    }
    std::ranges::replace(ptx, '\0', '\n');
    return ptx;
  }

  [[nodiscard]] bool is_linked_as_lto_ir(const Link& link, const Input& input) const {
    if (input.type <= Input::lto_ir) return input.type == Input::lto_ir;
    return !input.is_device_runtime && std::ranges::count(link.options, "-lto") != 0 &&
           !link_to_ptx(link, {&input, 1}).empty();
  }

  [[nodiscard]] std::string with_inputs(const std::string& cubin, const Link& link) const {
    const std::string options = assembler_options(link);
    std::vector<KeptSource> sources;
    bool has_lto_ir = false;
    for (const Input& input : link.inputs) {
      if (is_cubin(input.bytes)) {
        std::ranges::copy(sources_kept_in(input.bytes), std::back_inserter(sources));
      } else if (is_linked_as_lto_ir(link, input)) {
        has_lto_ir = true;
      } else if (!input.is_device_runtime) {
        sources.push_back({input.bytes, options});
      }
    }
    const std::string ptx = has_lto_ir ? ptx_of_lto_ir(link) : "";
    if (!ptx.empty()) sources.push_back({ptx, options});
    return with_sources(cubin, sources);
  }

  template <typename Use>
  int use_whole_cubin(void* handle, const Use& use) const {
    std::string cubin;
    const int status = fetch_output(get_cubin_size, get_cubin, handle, cubin);
    return after(status, [&] {
      Link& link = Links::of(handle);
      if (link.cubin.empty()) link.cubin = with_inputs(cubin, link);
      use(link.cubin);
    });
  }

  // Does our part of a call, if NVIDIA's has succeeded.
  template <typename Step>
  static int after(int status, const Step& step) noexcept try {
    if (status == 0) step();
    return status;
  } catch (const std::bad_alloc&) {
    return internal_error;
  }
};

void note_input(void* handle, const char* name, int type, std::string bytes) {
  const bool is_device_runtime = name != nullptr && std::string_view{name}.ends_with("libcudadevrt.a");
  if (!bytes.empty()) Links::of(handle).inputs.push_back({type, std::move(bytes), is_device_runtime});
}

// Each function also has a name for each release: __nvJitLinkCreate_12_4.
std::string_view function_named(std::string_view symbol) {
  if (!symbol.starts_with("__")) return symbol;
  symbol.remove_prefix(2);
  return symbol.substr(0, symbol.find('_'));
}

template <size_t copy>
struct NvJitLinkWrappers {
  static inline constinit NvJitLink real{};

  static int create(void** handle, uint32_t count, const char** options) {
    return NvJitLink::after(real.create(handle, count, options),
                            [&] { Links::of(*handle) = {.options = {options, options + count}}; });
  }

  static int add_data(void* handle, int type, const void* data, size_t size, const char* name) {
    return NvJitLink::after(real.add_data(handle, type, data, size, name),
                            [&] { note_input(handle, name, type, {static_cast<const char*>(data), size}); });
  }

  static int add_file(void* handle, int type, const char* path) {
    return NvJitLink::after(real.add_file(handle, type, path),
                            [&] { note_input(handle, path, type, read_file(path)); });
  }

  static int get_cubin_size(void* handle, size_t* size) {
    if (size == nullptr) return real.get_cubin_size(handle, size);
    return real.use_whole_cubin(handle, [&](const std::string& cubin) { *size = cubin.size(); });
  }

  static int get_cubin(void* handle, void* bytes) {
    if (bytes == nullptr) return real.get_cubin(handle, bytes);
    return real.use_whole_cubin(
        handle, [&](const std::string& cubin) { cubin.copy(static_cast<char*>(bytes), cubin.size()); });
  }

  static int destroy(void** handle) {
    if (handle != nullptr) Links::forget(*handle);
    return real.destroy(handle);
  }

  static const void* choose(std::string_view symbol, void* original) {
    const std::string_view name = function_named(symbol);
    if (name == "nvJitLinkCreate") return note_original(real.create, original, create);
    if (name == "nvJitLinkAddData") return note_original(real.add_data, original, add_data);
    if (name == "nvJitLinkAddFile") return note_original(real.add_file, original, add_file);
    if (name == "nvJitLinkComplete") return note_original(real.complete, original);
    if (name == "nvJitLinkGetLinkedCubinSize")
      return note_original(real.get_cubin_size, original, get_cubin_size);
    if (name == "nvJitLinkGetLinkedCubin") return note_original(real.get_cubin, original, get_cubin);
    if (name == "nvJitLinkGetLinkedPtxSize") return note_original(real.get_ptx_size, original);
    if (name == "nvJitLinkGetLinkedPtx") return note_original(real.get_ptx, original);
    if (name == "nvJitLinkDestroy") return note_original(real.destroy, original, destroy);
    return nullptr;
  }
};

}  // namespace

void wrap_nvjitlink(const MappedObject& library) { wrap_copy<NvJitLinkWrappers>(library); }

}  // namespace opencudart::takeover
