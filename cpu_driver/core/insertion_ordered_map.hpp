// A map that lists its values in the order in which they came, as the API lists nodes and edges.
#pragma once

#include <list>
#include <map>

namespace opencudart::cpu {

template <typename Key, typename Value>
class InsertionOrderedMap {
 public:
  InsertionOrderedMap() = default;
  // A copy's index would point into the original's list.
  InsertionOrderedMap(const InsertionOrderedMap&) = delete;
  InsertionOrderedMap& operator=(const InsertionOrderedMap&) = delete;

  // The key must be new.
  void push_back(const Key& key, Value value) {
    index_.emplace(key, values_.insert(values_.end(), std::move(value)));
  }

  void erase(const Key& key) {
    if (const auto entry = index_.extract(key)) values_.erase(entry.mapped());
  }

  [[nodiscard]] const Value* find(const Key& key) const {
    const auto entry = index_.find(key);
    return entry == index_.end() ? nullptr : &*entry->second;
  }

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }
  [[nodiscard]] const Value& back() const { return values_.back(); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }

 private:
  std::list<Value> values_;
  std::map<Key, typename std::list<Value>::const_iterator> index_;
};

}  // namespace opencudart::cpu
