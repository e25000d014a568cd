// Device code: modules, libraries and the linker.
#pragma once

#include "opencudart/driver/kernel.hpp"
#include "opencudart/driver/memory.hpp"

namespace opencudart::driver {

// PTX, a cubin or a fat binary, as text or as bytes. It needs no closing NUL, and is needed only for the
// call.
class Image {
 public:
  template <std::convertible_to<std::string_view> Text>
  Image(const Text& text) : Image{std::string_view{text}, 0} {}

  template <std::convertible_to<std::span<const std::byte>> Bytes>
  Image(const Bytes& bytes) : bytes_{bytes} {}

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

 private:
  Image(std::string_view text, int /*unused*/) : bytes_{std::as_bytes(std::span{text})} {}

  std::span<const std::byte> bytes_;
};

// For the driver's compiler of PTX. What is not set is left to the driver.
struct JitOptions {
  std::optional<unsigned> optimization{};  // 0 to 4.
  std::optional<unsigned> max_registers{};
  bool debug_info = false;
  bool line_info = false;
  bool verbose = false;
  std::vector<std::pair<CUjit_option, std::uintptr_t>> others{};
};

// Code loaded into one context.
class Module : public Handle<Module, CUmodule, detail::Kind::loaded_module> {
 public:
  using Handle::Handle;

  static Result<Module> load(const Context& context, Image image, const JitOptions& options = {});
  static Result<Module> load_file(const Context& context, const std::string& path,
                                  const JitOptions& options = {});

  // The name is the linker's: mangled, unless the kernel is extern "C".
  Result<Kernel> kernel(const std::string& name) const;
  Result<std::vector<std::string>> kernel_names() const;

  // A __device__, __constant__ or __managed__ variable.
  template <typename T>
  Result<DeviceSlice<T>> variable(const std::string& name) const {
    return detail::typed<DeviceSlice<T>>(find_variable(name, sizeof(T), alignof(T)));
  }

  // Warnings, and with JitOptions::verbose the compiler's statistics.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;

 private:
  Result<detail::Memory> find_variable(const std::string& name, std::size_t size,
                                       std::size_t alignment) const;
};

// Code that belongs to no context, and so outlives a reset. It is loaded into each context that asks for it.
class Library : public detail::Held, detail::MoveOnly {
 public:
  using Held::Held;

  static Result<Library> load(Image image, const JitOptions& options = {});
  static Result<Library> load_file(const std::string& path, const JitOptions& options = {});
  static Result<Library> adopt(CUlibrary raw);
  static Result<Library> borrow(CUlibrary raw);

  // The library's kernels and variables in that context. The driver may put compiling off until now.
  Result<Module> in(const Context& context) const;

  [[nodiscard]] CUlibrary raw() const { return std::bit_cast<CUlibrary>(raw_bits()); }

  // The driver goes on writing to a library's logs, so their 128 KiB stay allocated once it is given up.
  [[nodiscard]] CUlibrary release();

 private:
  using Held::context;
};

struct LinkInput {
  Image image;
  CUjitInputType type = CU_JIT_INPUT_PTX;
  std::string name = "input";  // For messages.
};

// Links relocatable code for the context's device, into an image that Module and Library load.
Result<std::vector<std::byte>> link(const Context& context, const std::vector<LinkInput>& inputs,
                                    const JitOptions& options = {});

}  // namespace opencudart::driver
