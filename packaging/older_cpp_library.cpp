// Lets the packages' libopencudart_driver.a link into a program that g++ 12 builds.
//
// That archive uses the program's own C++ library. g++ 13's headers leave one function of std::string to the
// library, and g++ 12's library lacks it, so the archive brings a copy.
#include <string>

#if _GLIBCXX_RELEASE == 13
template void std::string::_M_replace_cold(char*, size_type, const char*, size_type, size_type);
#endif
