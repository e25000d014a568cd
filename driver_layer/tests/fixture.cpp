#include "driver_layer/tests/fixture.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numeric>

#include "driver_layer/loader/loader.hpp"

namespace {

struct Fixture {
  Context context = *Context::primary(*Device::at(0));
  Module module = *Module::load_file(context, built_file("kernels.fatbin"));
};

const Fixture& fixture() {
  static Fixture made;
  if (made.context.priority_range().code() == CUDA_ERROR_CONTEXT_IS_DESTROYED) made = {};
  return made;
}

}  // namespace

const Context& primary() { return fixture().context; }

Kernel kernel(const std::string& name) { return *fixture().module.kernel(name); }

std::string built_file(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::string contents_of(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

Ints counting(std::size_t count, int first) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

DeviceBuffer<int> counting_buffer(std::size_t count, int first) {
  return *DeviceBuffer<int>::from(primary(), counting(count, first));
}

Result<> add_to(const DeviceSlice<int>& data, int amount, StreamRef stream) {
  const LaunchConfig config{.grid = grid_for(data.size(), 64), .block = 64, .stream = stream};
  return launch(kernel("add"), config, data, static_cast<int>(data.size()), amount);
}

CUcontext current_raw() {
  CUcontext context = nullptr;
  REQUIRE(load().legacy.CtxGetCurrent(&context) == CUDA_SUCCESS);
  return context;
}

bool on_gpu() { return *Device::at(0)->name() != "opencudart CPU"; }

std::size_t device_count() { return Device::all()->size(); }

// The parcel is the child's standard input.
int run_child(const std::string& name, std::span<const std::byte> parcel, const char* setting) {
  const int file = memfd_create("parcel", MFD_CLOEXEC);
  REQUIRE(pwrite(file, parcel.data(), parcel.size(), 0) == std::ssize(parcel));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);

  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  const std::string filter = "--test-case=" + name;
  std::vector<const char*> command{"env", self.c_str(), "--no-skip", "--minimal", filter.c_str(), nullptr};
  if (setting != nullptr) command.insert(command.begin() + 1, setting);
  pid_t child = 0;
  REQUIRE(posix_spawnp(&child, "env", &actions, nullptr, const_cast<char**>(command.data()), environ) == 0);
  posix_spawn_file_actions_destroy(&actions);
  close(file);

  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void receive(std::span<std::byte> parcel) {
  REQUIRE(read(STDIN_FILENO, parcel.data(), parcel.size()) == std::ssize(parcel));
}
