// Keeps what is too large for an op's detail, and is shared by all ops of one form.
#pragma once

#include <map>
#include <mutex>

namespace opencudart::cpu {

// The one value that has been made from that key. It lasts as long as the process, so the keys must be few.
template <typename Value, typename Key>
const Value& interned(const Key& key) {
  static constinit std::mutex mutex;
  static auto& all = *new std::map<Key, Value>;
  const std::scoped_lock lock{mutex};
  return all.try_emplace(key, key).first->second;
}

}  // namespace opencudart::cpu
