// Finds the folders of the process's control groups, and reads the limits in them.
#include "base/threads/container_limits.hpp"

#include <algorithm>
#include <charconv>
#include <string_view>
#include <vector>

#include "base/files/read_file.hpp"
#include "base/threads/affinity.hpp"

namespace opencudart {
namespace {

using Amount = std::optional<std::size_t>;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;
       text.remove_prefix(end + 1))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

bool lists(std::string_view names, std::string_view name) {
  return std::ranges::count(split(names, ','), name) != 0;
}

// The number after `label`. No limit is written as "max", as -1, or as nearly 2^63.
Amount limit_in(std::string_view text, std::string_view label = "") {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  std::size_t number = 0;
  std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number);
  return number == 0 || number >> 62 != 0 ? Amount{} : number;
}

Amount cores_in(Amount quota, Amount period) {
  return quota && period ? std::max<std::size_t>(*quota / *period, 1) : Amount{};
}

void tighten(Amount& limit, Amount other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

// In what follows, an empty `controller` stands for version 2, which has one hierarchy for them all.
class ControlGroups {
 public:
  explicit ControlGroups(const std::string& root)
      : root_{root},
        memberships_{read_file(root + "/proc/self/cgroup")},
        mounts_{read_file(root + "/proc/self/mountinfo")} {}

  // Those of the process's group and its ancestors, wherever they may be. Some will not exist.
  [[nodiscard]] std::vector<std::string> folders(std::string_view controller) const {
    std::vector<std::string> found;
    const auto climb = [&](std::string_view mount_point, std::string_view group) {
      for (;; group = group.substr(0, group.rfind('/'))) {
        found.push_back(std::string{root_}.append(mount_point).append(group) + '/');
        if (group.find('/') == std::string_view::npos) return;
      }
    };
    const std::string_view group = own_group(controller);
    climb(std::string{"/sys/fs/cgroup/"}.append(controller), group);  // Some sandboxes list no mounts.
    for (const std::string_view line : split(mounts_, '\n')) {
      // ID PARENT DEVICE TOP MOUNT-POINT ... - TYPE SOURCE OPTIONS. A container's TOP is often its own group.
      const auto fields = split(line, ' ');
      if (fields.size() < 10) continue;
      const std::string_view type = fields[fields.size() - 3];
      if (controller.empty() ? type != "cgroup2" : type != "cgroup" || !lists(fields.back(), controller))
        continue;
      const std::string_view top = fields[3] == "/" ? "" : fields[3];
      if (group == top || group.starts_with(std::string{top} + '/'))
        climb(fields[4], group.substr(top.size()));
    }
    return found;
  }

 private:
  [[nodiscard]] std::string_view own_group(std::string_view controller) const {
    for (const std::string_view line : split(memberships_, '\n')) {
      const auto fields = split(line, ':');  // ID:CONTROLLERS:PATH, and the path may have colons of its own.
      if (fields.size() >= 3 && lists(fields[1], controller))
        return line.substr(fields[0].size() + fields[1].size() + 2);
    }
    return "";
  }

  std::string root_;
  std::string memberships_;
  std::string mounts_;
};

}  // namespace

ContainerLimits read_container_limits(const std::string& root) {
  const ControlGroups groups{root};
  ContainerLimits limits;
  for (const std::string& folder : groups.folders("")) {
    const std::string quota_and_period = read_file(folder + "cpu.max");
    tighten(limits.cores, cores_in(limit_in(quota_and_period), limit_in(quota_and_period, " ")));
    tighten(limits.memory_bytes, limit_in(read_file(folder + "memory.max")));
  }
  for (const std::string& folder : groups.folders("cpu")) {
    tighten(limits.cores, cores_in(limit_in(read_file(folder + "cpu.cfs_quota_us")),
                                   limit_in(read_file(folder + "cpu.cfs_period_us"))));
  }
  for (const std::string& folder : groups.folders("memory")) {
    tighten(limits.memory_bytes, limit_in(read_file(folder + "memory.limit_in_bytes")));
    // This covers the ancestors that a container cannot see.
    tighten(limits.memory_bytes, limit_in(read_file(folder + "memory.stat"), "hierarchical_memory_limit "));
  }
  return limits;
}

const ContainerLimits& container_limits() {
  static const ContainerLimits limits = read_container_limits();
  return limits;
}

int usable_cores(const ContainerLimits& limits) {
  const std::size_t cores = std::max<std::size_t>(Affinity{}.count(), 1);
  return static_cast<int>(std::min(cores, limits.cores.value_or(cores)));
}

}  // namespace opencudart
