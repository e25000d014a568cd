// A program that NVRTC has compiled to a cubin still has its PTX.
#include "base/binaries/kept_sources.hpp"
#include "takeover/load/cpu/compilers.hpp"
#include "takeover/load/cpu/library_copies.hpp"

namespace opencudart::takeover {
namespace {

// A status is an nvrtcResult, and a program an nvrtcProgram.
struct Nvrtc {
  static constexpr int out_of_memory = 1;

  int (*get_cubin_size)(void* program, size_t* size);
  int (*get_cubin)(void* program, void* bytes);
  int (*get_ptx_size)(void* program, size_t* size);
  int (*get_ptx)(void* program, void* text);

  template <typename Use>
  int use_whole_cubin(void* program, const Use& use) const noexcept try {
    std::string cubin;
    std::string ptx;
    if (const int status = fetch_output(get_cubin_size, get_cubin, program, cubin)) return status;
    if (!cubin.empty() && fetch_output(get_ptx_size, get_ptx, program, ptx) == 0 && !ptx.empty())
      cubin = with_sources(cubin, std::array{KeptSource{ptx}});
    use(cubin);
    return 0;
  } catch (const std::bad_alloc&) {
    return out_of_memory;
  }
};

template <size_t copy>
struct NvrtcWrappers {
  static inline constinit Nvrtc nvrtc{};

  static int get_cubin_size(void* program, size_t* size) {
    if (size == nullptr) return nvrtc.get_cubin_size(program, size);
    return nvrtc.use_whole_cubin(program, [&](const std::string& cubin) { *size = cubin.size(); });
  }

  static int get_cubin(void* program, void* bytes) {
    if (bytes == nullptr) return nvrtc.get_cubin(program, bytes);
    return nvrtc.use_whole_cubin(
        program, [&](const std::string& cubin) { cubin.copy(static_cast<char*>(bytes), cubin.size()); });
  }

  static const void* choose(std::string_view name, void* original) {
    if (name == "nvrtcGetCUBINSize") return note_original(nvrtc.get_cubin_size, original, get_cubin_size);
    if (name == "nvrtcGetCUBIN") return note_original(nvrtc.get_cubin, original, get_cubin);
    if (name == "nvrtcGetPTXSize") return note_original(nvrtc.get_ptx_size, original);
    if (name == "nvrtcGetPTX") return note_original(nvrtc.get_ptx, original);
    return nullptr;
  }
};

}  // namespace

void wrap_nvrtc(const MappedObject& library) { wrap_copy<NvrtcWrappers>(library); }

}  // namespace opencudart::takeover
