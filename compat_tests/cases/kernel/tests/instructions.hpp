// Goes through the instructions of the whole corpus, which it gets from the case binary, KERNEL_CASES.
#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/images/container.hpp"

namespace opencudart::cpu::testing {

// Runs the case binary, and takes what it left in a file: its listing, or a case's image.
inline std::string collect(const std::string& argument) {
  const std::filesystem::path file = "kernel_corpus." + std::to_string(getpid());
  std::fflush(stdout);  // Or the child would write it all again.
  const pid_t child = fork();
  if (child == 0) {
    setenv("COMPAT_IMAGE_FILE", file.c_str(), 1);
    if (std::freopen(argument == "--list" ? file.c_str() : "/dev/null", "w", stdout) != nullptr) {
      execl(KERNEL_CASES, KERNEL_CASES, argument.c_str(), nullptr);
    }
    std::_Exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  REQUIRE_MESSAGE(status == 0, argument);
  std::ifstream stream{file, std::ios::binary};
  std::string content{std::istreambuf_iterator<char>{stream}, {}};
  std::filesystem::remove(file);
  return content;
}

// Calls visit(instruction, body) for each.
template <typename Visit>
void for_each_instruction(const Visit& visit) {
  std::istringstream listing{collect("--list")};
  for (std::string line; std::getline(listing, line);) {
    const std::string image = collect(line.substr(0, line.find('\t')));
    const ptx::Module module = ptx::parse_module(ptx::unpack(image.data(), image.size(), 90).modules.front());
    for (const ptx::Function& function : module.functions) {
      if (function.body.text.empty()) continue;
      const ptx::Body body = ptx::parse_body(function);
      for (const ptx::Instruction& instruction : body.instructions) visit(instruction, body);
    }
  }
}

}  // namespace opencudart::cpu::testing
