// Reference counts of user objects.
#include "cpu_driver/graphs/user_object.hpp"

#include <algorithm>

#include "cpu_driver/streams/operation.hpp"

namespace opencudart::cpu {

void UserObject::release(std::uint64_t count) {
  if (references == 0) return;  // The program released references that were a graph's.
  references -= std::min(count, references);
  if (references != 0) return;
  submit({},
         {.run = [function = destroy, argument = data] { call_host_function([&] { function(argument); }); }});
  withdraw(*this);
}

UserReferences::UserReferences(const UserReferences& other) : counts_{other.counts_} {
  for (const auto& [object, count] : counts_) {
    if (object->references != 0) object->references += count;
  }
}

UserReferences& UserReferences::operator=(UserReferences other) {
  counts_.swap(other.counts_);
  return *this;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only when no memory or thread is left.
UserReferences::~UserReferences() {
  for (const auto& [object, count] : counts_) object->release(count);
}

void UserReferences::adopt(const std::shared_ptr<UserObject>& object, std::uint64_t count) {
  counts_[object] += count;
}

void UserReferences::release(const std::shared_ptr<UserObject>& object, std::uint64_t count) {
  const auto held = counts_.find(object);
  if (held == counts_.end()) return;
  count = std::min(count, held->second);
  held->second -= count;
  if (held->second == 0) counts_.erase(held);
  object->release(count);
}

}  // namespace opencudart::cpu
