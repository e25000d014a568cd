#include "compat_tests/cases/libraries/cublas/routine.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <sstream>

#include "compat_tests/cases/libraries/cublas/typed_memory.hpp"
#include "compat_tests/harness/children.hpp"

namespace blas_case {
namespace {

using Values = std::map<std::string, int64_t>;

constexpr int stride = 64;
constexpr int batch = 2;
const Values usual{{"m", 5},    {"n", 4},     {"k", 3},         {"kl", 1},          {"ku", 2},
                   {"nrhs", 2}, {"lda", 8},   {"ldb", 12},      {"ldc", 6},         {"incx", 1},
                   {"incy", 1}, {"algo", -1}, {"batch", batch}, {"stride", stride}, {"compute", 0}};
// How many values each option has.
const Values options{{"trans", 3}, {"transb", 3}, {"uplo", 2}, {"diag", 2}, {"side", 2}};
const Values type_roles{{"Atype", 0}, {"Ctype", 1}, {"Stype", 2}, {"Etype", 3}};

struct Trial {
  std::string name;
  Values values;
  bool on_device = false;
  std::string zero_scalar;
};

std::vector<std::string> parameters_of(const Routine& routine) {
  std::vector<std::string> names;
  std::istringstream text{routine.parameters};
  for (std::string word; text >> word;) names.push_back(word);
  return names;
}

std::string name_of(const std::string& parameter) { return parameter.substr(0, parameter.find('=')); }

char real_of(char letter) { return letter == 'c' ? 's' : letter == 'z' ? 'd' : letter; }

bool is_named(const Routine& routine, std::string_view part) {
  return routine.name.find(part) != std::string::npos;
}

// Elsewhere, whether NVIDIA's lets a NaN through a zero alpha depends on the kernel that it picks.
bool skips_inputs(const Routine& routine, const Trial& trial) {
  return trial.zero_scalar == "alpha" &&
         (is_named(routine, "axpy") || is_named(routine, "scal") || is_named(routine, "gemv") ||
          is_named(routine, "geam") || (is_named(routine, "gemm_v2") && !trial.on_device));
}

class Bench {
 public:
  // Places the operands, and gives the arguments. `round` chooses the options and the data.
  std::vector<int64_t> prepare(const Routine& routine, const Trial& trial, int64_t round) {
    corpus::Random random{routine.parameters + std::to_string(round)};
    operands_.clear();
    std::vector<int64_t> words{reinterpret_cast<int64_t>(handle_)};
    int64_t choices = round;
    for (const std::string& parameter : parameters_of(routine)) {
      const std::string name = name_of(parameter);
      if (trial.values.contains(name)) {
        words.push_back(trial.values.at(name));
      } else if (name != parameter) {
        words.push_back(std::stoi(parameter.substr(name.size() + 1)));
      } else if (usual.contains(name)) {
        words.push_back(usual.at(name));
      } else if (options.contains(name)) {
        words.push_back(choices % options.at(name));
        choices /= options.at(name);
      } else if (type_roles.contains(name)) {
        words.push_back(type_of(letter(routine, type_roles.at(name))).name);
      } else if (std::string_view{"ABCxy"}.find(name[0]) != std::string_view::npos) {
        words.push_back(add_array(routine, trial, name, random));
      } else {
        words.push_back(add_small(routine, trial, name, round, random));
      }
    }
    operands_.upload();
    PREPARE(cublasSetPointerMode(handle_,
                                 trial.on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
    return words;
  }

  std::string result(const Routine& routine, const Trial& trial, int64_t rounds) {
    std::string text;
    for (int64_t round = 0; round < rounds; ++round) {
      const cublasStatus_t status = routine.call(prepare(routine, trial, round));
      text += fmt::format("\n  status {}{}", static_cast<int>(status),
                          operands_.changes(routine.data == Data::rounded ? 1. / 32 : 0));
    }
    return digest_text(compat::words(routine.name, routine.types, trial.name), text);
  }

 private:
  static char letter(const Routine& routine, size_t role) {
    return routine.types[role % routine.types.size()];
  }

  // A, B and x are inputs, and C and y outputs. "A[]" is an array of pointers.
  int64_t add_array(const Routine& routine, const Trial& trial, const std::string& name,
                    corpus::Random& random) {
    const bool is_output = name[0] == 'C' || name[0] == 'y';
    const Type& type = type_of(letter(routine, is_output ? 1 : 0));
    const size_t count = is_named(routine, "Batched") ? batch * stride : stride;
    std::vector<double> values = whole_values(type.letter, count, random);
    if (name[0] == 'A' && routine.data != Data::whole) {
      for (size_t index = 0; index < count; ++index) {
        double* const parts = &values[index * type.parts];
        if (routine.data == Data::divisors) {
          std::fill_n(parts, type.parts, 0);
          const double unit = random.one_in(2) ? 1 : -1;
          parts[random.below(type.parts)] = unit * (name == "A" && index % 3 == 0 ? 2 : 1);
        } else if (index % 8 == (index % stride / 8 + 1) % 4) {
          parts[0] += 20;
        }
      }
    }
    if (is_output ? trial.zero_scalar == "beta" : skips_inputs(routine, trial))
      std::ranges::fill(values, NAN);
    const int64_t first = operands_.add(name.substr(0, 1), type.letter, values);
    if (!name.ends_with("[]")) return first;
    const auto second = first + static_cast<int64_t>(stride * type.parts * type.part_size);
    return operands_.add("pointers", 'l', {static_cast<double>(second), static_cast<double>(first)});
  }

  // A name that starts with "real_" has the real type.
  int64_t add_small(const Routine& routine, const Trial& trial, const std::string& name, int64_t round,
                    corpus::Random& random) {
    if (name == "pivots") return operands_.add(name, 'i', {2, 4, 3, 4, 1, 3, 4, 4});
    if (name == "infos") return operands_.add(name, 'i', {9, 9});
    if (name == "info") return operands_.add(name, 'i', {9}, true);
    if (name == "index") return operands_.add(name, 'i', {9, 9}, !trial.on_device);
    char type = letter(routine, name.ends_with("result") ? 1 : 2);
    if (name.starts_with("real_")) type = real_of(type);
    std::vector<double> values = whole_values(type, name == "param" ? 5 : 1, random);
    if (name.ends_with("alpha") || name.ends_with("beta") || name == "weight") {
      values[0] = round % 4 == 3 ? 1 : name.ends_with("beta") ? -1 : 2;
      if (!trial.zero_scalar.empty() && name.ends_with(trial.zero_scalar)) std::ranges::fill(values, 0);
    }
    if (name == "param") values[0] = static_cast<double>(round % 4 - 2);
    return operands_.add(name, type, values, !trial.on_device);
  }

  Operands operands_;
  cublasHandle_t handle_ = new_handle();
};

std::vector<int64_t> bad_values(const std::string& name) {
  if (options.contains(name)) return {options.at(name), 9};
  if (name.starts_with("ld")) return {0, 2, 3, 4};
  if (name == "algo") return {-2, 0, 23, 24, 99, 115, 116};
  if (name == "compute") return {0, 99};
  if (name == "stride") return {0};
  if (usual.contains(name)) return {-1, 0};
  return {};
}

}  // namespace

Muted::Muted() : transcript_(dup(STDOUT_FILENO)) {
  static const int nowhere = open("/dev/null", O_WRONLY);
  std::fflush(stdout);
  dup2(nowhere, STDOUT_FILENO);
}

Muted::~Muted() {
  std::fflush(stdout);
  dup2(transcript_, STDOUT_FILENO);
  close(transcript_);
}

cublasHandle_t new_handle() {
  corpus::use_device();
  cublasHandle_t handle = nullptr;
  PREPARE(cublasCreate(&handle));
  return handle;
}

void observe_results(const std::vector<Routine>& routines) {
  Bench bench;
  for (const Routine& routine : routines) {
    int64_t rounds = 1;
    std::vector<Trial> trials{{"host"}, {"device", {{"incx", 2}, {"incy", 3}}, true}};
    for (const std::string& name : parameters_of(routine)) {
      if (options.contains(name)) rounds *= options.at(name);
      if (name == "incx") trials.push_back({"backwards", {{"incx", -2}, {"incy", -1}}});
      if (name == "m" || name == "n" || name == "k") trials.push_back({name + "=0", {{name, 0}}});
      for (const std::string scalar : {"alpha", "beta"}) {
        if (!name.ends_with(scalar)) continue;
        trials.push_back({scalar + "=0", {}, false, scalar});
        trials.push_back({"device_" + scalar + "=0", {}, true, scalar});
      }
    }
    // NVIDIA's gemv does not refuse these.
    if (is_named(routine, "gemv")) {
      trials.insert(trials.end(),
                    {{"trans=3", {{"trans", 3}}}, {"trans=9", {{"trans", 9}}}, {"incx=0", {{"incx", 0}}}});
    }
    std::string line;
    const bool is_wide = routine.name.ends_with("_64");
    for (const Trial& trial : std::span{trials}.first(is_wide ? 2 : trials.size())) {
      const int64_t count = is_wide ? 2 : trial.name == "host" ? std::max<int64_t>(rounds, 8) : 4;
      line += fmt::format("{}:{} ", trial.name, bench.result(routine, trial, count));
    }
    compat::observe(routine.name, line + "end");
  }
}

void observe_refusals(const std::vector<Routine>& routines) {
  std::vector<Routine> chosen;
  std::ranges::copy_if(routines, std::back_inserter(chosen), [](const Routine& routine) {
    return !routine.name.ends_with("_64") && routine.types != "d" && routine.types != "z";
  });
  const auto statuses = [&](size_t index) {
    static Bench bench;
    const Routine& routine = chosen[index];
    const std::vector<int64_t> good = bench.prepare(routine, {}, 0);
    const std::vector<std::string> parameters = parameters_of(routine);
    const auto status = [&](std::vector<int64_t> words) {
      const auto info_place = std::ranges::find(parameters, "info");
      if (info_place == parameters.end()) return compat::text(routine.call(words));
      int info = 9;
      words[info_place - parameters.begin() + 1] = reinterpret_cast<int64_t>(&info);
      const cublasStatus_t returned = routine.call(words);
      return fmt::format("{}/{}", static_cast<int>(returned), info);
    };
    std::vector<int64_t> words = good;
    words[0] = 0;
    // NVIDIA's batched gemv crashes on a null handle.
    const bool checks_handle = !is_named(routine, "gemv") || !is_named(routine, "Batched");
    std::string line = "handle=0:" + (checks_handle ? status(words) : "untried");
    std::vector<int64_t> empty = good;
    size_t place = 0;
    for (const std::string& parameter : parameters) {
      const std::string name = name_of(parameter);
      ++place;
      if (name == "m" || name == "n" || name == "k" || name.starts_with("ld")) empty[place] = 0;
      for (const int64_t value : bad_values(name)) {
        words = good;
        words[place] = value;
        line += fmt::format(" {}={}:{}", name, value, status(words));
      }
    }
    line += fmt::format(" empty:{}", status(empty));
    PREPARE(cuCtxSynchronize());
    return line;
  };
  compat::survive_each(chosen.size(), [&](size_t index) { return chosen[index].name; }, statuses);
}

void observe_types(const Routine& routine, std::string_view letters) {
  static Bench bench;
  const std::vector<std::string> names = parameters_of(routine);
  std::vector<std::string> choices{routine.types};
  for (const auto& [name, role] : type_roles) {
    if (std::ranges::count(names, name) == 0) continue;
    for (std::string choice : std::exchange(choices, {})) {
      for (const char letter : letters) {
        choice[role] = letter;
        choices.push_back(choice);
      }
    }
  }
  std::map<int, int> refusals;
  std::string line;
  std::vector<int64_t> words = bench.prepare(routine, {}, 0);
  for (const std::string& choice : choices) {
    for (size_t place = 0; place < names.size(); ++place) {
      if (type_roles.contains(names[place]))
        words[place + 1] = type_of(choice[type_roles.at(names[place])]).name;
    }
    if (const cublasStatus_t status = routine.call(words); status != CUBLAS_STATUS_SUCCESS) {
      ++refusals[status];
      continue;
    }
    Routine typed = routine;
    typed.types = choice;
    line += fmt::format("{}:{} ", choice, bench.result(typed, {"types"}, 2));
    words = bench.prepare(routine, {}, 0);
  }
  for (const auto& [status, count] : refusals) line += fmt::format("{} give {}, ", count, status);
  compat::observe(compat::words(routine.name, routine.types, names.size() > 15 ? names.end()[-2] : "types"),
                  line + "end");
}

}  // namespace blas_case
