#include "diagnostics/events/resource.hpp"

#include <array>

#include "diagnostics/events/text.hpp"

namespace opencudart::diagnostics {

std::string_view noun_for(Resource kind) {
  constexpr std::array nouns{"device allocation",
                             "stream-ordered allocation",
                             "managed allocation",
                             "pinned allocation",
                             "imported allocation",
                             "registered range",
                             "array",
                             "stream",
                             "event",
                             "graph",
                             "executable graph",
                             "texture object",
                             "surface object",
                             "memory pool",
                             "physical allocation",
                             "reserved address range",
                             "context",
                             "library handle",
                             "module",
                             "external memory object",
                             "external semaphore",
                             "graphics resource",
                             "green context"};
  return nouns[static_cast<size_t>(kind)];
}

std::string counted(size_t count, Resource kind) { return counted(count, noun_for(kind)); }

}  // namespace opencudart::diagnostics
