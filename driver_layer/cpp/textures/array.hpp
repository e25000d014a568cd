// Arrays in the driver's terms, for all the ways in which one comes to be.
#pragma once

#include "opencudart/driver/array.hpp"

namespace opencudart::driver::detail {

CUDA_ARRAY3D_DESCRIPTOR describe(const ArrayShape& shape);

// The whole of an array, as a region. Throws unless it has such texels. Its context must be current.
Box whole_array(Hold record, Texel texel);

}  // namespace opencudart::driver::detail
