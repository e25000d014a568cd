#include "takeover/load/loaded_files.hpp"

#include <fmt/core.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "base/settings/settings.hpp"
#include "base/threads/fork_safe_locks.hpp"
#include "base/threads/published.hpp"
#include "takeover/inspect/linkage.hpp"
#include "takeover/load/cpu/libraries.hpp"
#include "takeover/load/redirect.hpp"

namespace opencudart::takeover {
namespace {

enum class Lock { files, count };

struct SeenFile {
  const void* segments;  // Its program headers, which no other object has while it is loaded.
  RedirectedFile redirected;
};

struct SeenFiles {
  std::vector<std::unique_ptr<SeenFile>> by_number;  // Null where a file has been unloaded.
  uint64_t loads = 0;
  std::set<std::string> messages;
};

constinit Published<SeenFiles> the_seen_files;

template <typename Use>
decltype(auto) with_seen_files(Use use) {
  SeenFiles& files = the_seen_files.get(std::make_unique<SeenFiles>);
  const std::scoped_lock lock{ForkSafeLocks<Lock>::mutex_of(Lock::files)};
  return use(files);
}

// A file takes over the number, and the memory, of one that has gone.
SeenFile& remember(const MappedObject& object) {
  const std::vector<LoadedObject> loaded = loaded_objects();
  return with_seen_files([&](SeenFiles& files) -> SeenFile& {
    for (std::unique_ptr<SeenFile>& file : files.by_number) {
      const auto holds_it = [&](const LoadedObject& it) { return it.holds(file->segments); };
      if (file && (object.holds(file->segments) || std::ranges::none_of(loaded, holds_it))) file.reset();
    }
    const auto number = static_cast<size_t>(std::ranges::find(files.by_number, std::unique_ptr<SeenFile>{}) -
                                            files.by_number.begin());
    files.by_number.resize(std::max(files.by_number.size(), number + 1));
    files.by_number[number] = std::make_unique<SeenFile>(
        SeenFile{object.segments.data(), {.runtime = {.number = number + 1, .load = ++files.loads}}});
    return *files.by_number[number];
  });
}

bool has_been_seen(const MappedObject& object) {
  return with_seen_files([&](const SeenFiles& files) {
    return std::ranges::any_of(
        files.by_number, [&](const auto& file) { return file && file->segments == object.segments.data(); });
  });
}

void say_once(const std::string& message) {
  if (with_seen_files([&](SeenFiles& files) { return files.messages.insert(message).second; }))
    settings::warn(message);
}

std::string name_of(const MappedObject& object) {
  return *object.path != '\0' ? object.path : program_invocation_name;
}

struct OpenFile {
  std::string path;
  ElfFile file;
};

// The path may lead to another file by now, and /proc/self/exe does if the program was started through ld.so.
std::optional<OpenFile> file_of(const MappedObject& object) {
  const std::string_view headers{reinterpret_cast<const char*>(object.segments.data()),
                                 object.segments.size_bytes()};
  for (std::string path :
       {std::string{*object.path != '\0' ? object.path : "/proc/self/exe"}, name_of(object)}) {
    std::optional<ElfFile> file = ElfFile::open(path);
    if (file && file->image().segment_table() == headers) return OpenFile{std::move(path), std::move(*file)};
  }
  return std::nullopt;
}

std::optional<Plan> plan_without_file(const MappedObject& object) {
  std::vector<std::string_view> constants;
  for (const Elf64_Phdr& segment : object.segments) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      constants.emplace_back(reinterpret_cast<const char*>(object.base + segment.p_vaddr), segment.p_filesz);
    }
  }
  const std::optional<int> major = major_by_texts(constants);
  if (!major) return std::nullopt;
  return Plan{.major = *major, .obstacle = Obstacle{"its file cannot be read", "Make it readable."}};
}

// A debugger would later put back the byte that its breakpoint has replaced, in the middle of our jump.
std::optional<Obstacle> breakpoint_in(const MappedObject& object, const ElfFile& file, const Plan& plan) {
  for (const auto& [start, bytes] : file.code()) {
    for (const FoundRuntime& runtime : plan.runtimes) {
      for (const auto& [name, address] : runtime.entry_points) {
        const std::string_view as_built = slice(bytes, address - start, arch::jump_size);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (as_built ==
            std::string_view{reinterpret_cast<const char*>(object.base + address), as_built.size()})
          continue;
        return Obstacle{fmt::format("its {} has been changed in memory, as by a breakpoint", name),
                        "Set that once the program has reached main, or the library has loaded."};
      }
    }
  }
  return std::nullopt;
}

std::string_view needing_flag() {
  return flag_that_needs_our_runtime(opencudart_find_past_interposer != nullptr);
}

void give_up(const MappedObject& object, const Plan& plan, const Obstacle& obstacle) {
  const std::string_view flag = needing_flag();
  const std::string message = message_for(name_of(object), plan, obstacle, flag);
  if (!flag.empty()) stop(message);
  if (!settings::peek(settings::no_takeover).value_or(false)) say_once(message);
}

}  // namespace

std::filesystem::path installation() {
  const auto self = object_holding(reinterpret_cast<const void*>(&installation));
  return std::filesystem::path{self ? self->path : ""}.parent_path();
}

void before_start_of(const MappedObject& object) {
  const std::optional<OpenFile> open = file_of(object);
  const std::optional<Plan> plan =
      open ? plan_for(open->file, installation(), needing_flag()) : plan_without_file(object);
  if (!plan) return;
  SeenFile& seen = remember(object);
  if (plan->obstacle || !open) return give_up(object, *plan, plan->obstacle.value_or(Obstacle{}));
  if (const auto obstacle = breakpoint_in(object, open->file, *plan))
    return give_up(object, *plan, *obstacle);
  try {
    redirect(object, open->path, *plan, installation(), seen.redirected);
  } catch (const std::runtime_error& error) {
    give_up(object, *plan,
            {fmt::format("its code cannot be changed in memory ({})", error.what()),
             "Let the process map changed code, or link the file to the shared runtime."});
  }
}

void before_driver_is_opened_by(const MappedObject& object) {
  const bool is_seen = has_been_seen(object);
  const bool is_on_cpu = needing_flag() == "--cpu";
  const std::optional<OpenFile> open = is_seen && !is_on_cpu ? std::nullopt : file_of(object);
  if (!open) return;
  if (is_on_cpu && holds_static_cufft(open->file)) {
    say_once(
        fmt::format("{} holds NVIDIA's cuFFT, whose calls will fail on the CPU driver. Link it with -lcufft.",
                    name_of(object)));
  }
  if (is_seen) return;
  const auto [kind, major] = linkage_of(open->file);
  if (kind == Linkage::Kind::nvidias_inside) {
    give_up(object, {major}, started_unseen());
  } else if (kind == Linkage::Kind::nvidias_library && is_on_cpu && !is_replaced(object)) {
    say_once(fmt::format("{} needs a GPU: on the CPU driver, its calls will fail.", name_of(object)));
  }
}

}  // namespace opencudart::takeover
