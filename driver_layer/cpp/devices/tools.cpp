#include "opencudart/driver/tools.hpp"

#include <array>

#include "driver_layer/cpp/core/resource.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

using Access = Call<CUcoredumpSettings, void*, std::size_t*>;
using Path = std::array<char, 1024>;

template <typename T>
T exchange_with(const Access& access, CUcoredumpSettings key, T value = {}, std::size_t size = sizeof(T)) {
  access(key, &value, &size);
  return value;
}

CoreDumpSettings read_settings(const Access& get) {
  return {.on_exception = exchange_with<bool>(get, CU_COREDUMP_ENABLE_ON_EXCEPTION),
          .file = exchange_with<Path>(get, CU_COREDUMP_FILE).data(),
          .flags = exchange_with<unsigned>(get, CU_COREDUMP_GENERATION_FLAGS)};
}

// Sets only what changes, since the driver refuses some settings at some times whatever their value.
void write_settings(const Access& get, const Access& set, const CoreDumpSettings& wanted) {
  Path path{};
  require(wanted.file.size() < path.size(), "the file's name has ", wanted.file.size(),
          " characters, and the most is ", path.size() - 1);
  wanted.file.copy(path.data(), path.size());

  const CoreDumpSettings before = read_settings(get);
  if (!wanted.file.empty() && wanted.file != before.file) {
    exchange_with(set, CU_COREDUMP_FILE, path, wanted.file.size() + 1);
  }
  if (wanted.flags != before.flags) exchange_with(set, CU_COREDUMP_GENERATION_FLAGS, wanted.flags);
  if (wanted.on_exception != before.on_exception) {
    exchange_with(set, CU_COREDUMP_ENABLE_ON_EXCEPTION, wanted.on_exception);
  }
}

}  // namespace

Result<ProfilerRange> ProfilerRange::start(const Context& context) {
  return inside(context, [&](const Resource& it) {
    ProfilerRange range{own(context, Kind::profiler_range, it.raw)};
    if (it.state_as<ContextState>().profiler_ranges++ == 0) CU(ProfilerStart)();
    return range;
  });
}

Result<CoreDumpSettings> core_dump_settings(const Context& context) {
  return inside(context, [](const Resource&) { return read_settings(CU(CoredumpGetAttribute)); });
}

Result<> set_core_dump_settings(const Context& context, const CoreDumpSettings& settings) {
  return inside(context, [&](const Resource&) {
    write_settings(CU(CoredumpGetAttribute), CU(CoredumpSetAttribute), settings);
  });
}

Result<CoreDumpSettings> core_dump_settings() {
  return attempt([] { return read_settings(CU(CoredumpGetAttributeGlobal)); });
}

Result<> set_core_dump_settings(const CoreDumpSettings& settings) {
  return attempt(
      [&] { write_settings(CU(CoredumpGetAttributeGlobal), CU(CoredumpSetAttributeGlobal), settings); });
}

}  // namespace opencudart::driver
