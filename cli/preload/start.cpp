#include "cli/preload/start.hpp"

namespace opencudart::preload {
namespace {

[[gnu::constructor]] void start(int /*count*/, char** arguments, char** environment) {
  settle_version(arguments, environment);
  start_watching_redirections();
  start_watching_exits();
}

}  // namespace
}  // namespace opencudart::preload
