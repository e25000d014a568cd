// A driver's attribute paired with the type of its value: device.get(attribute::warp_size) is a Result<int>.
#pragma once

namespace opencudart::driver {

// Those without a name in these headers are made on the spot: DeviceAttribute<bool>{CU_DEVICE_ATTRIBUTE_...}.
template <typename Key, typename T>
struct Attribute {
  Key key;
};

// An attribute that can also be set.
template <typename Key, typename T>
struct Setting : Attribute<Key, T> {};

}  // namespace opencudart::driver
