// An NCCL that lets a framework start. It has a version and error texts, and makes no communicator.
#include <array>

#include "cpu_libraries/common/call.hpp"

using namespace opencudart::libraries;

// As much of NCCL's interface as is needed, since its header comes in a package of its own.
enum ncclResult_t : unsigned {
  ncclSuccess,
  ncclUnhandledCudaError,
  ncclSystemError,
  ncclInternalError,
  ncclInvalidArgument,
  ncclInvalidUsage,
};

struct ncclComm;

struct ncclTeam {
  int nRanks;
  int rank;
  int stride;
};

// NCCL has no status for "not supported".
const Statuses opencudart::libraries::this_library{ncclInvalidUsage, ncclUnhandledCudaError, ncclSystemError,
                                                   ncclUnhandledCudaError, ncclInvalidArgument};

namespace {

// For a function that has no status to refuse with: says so on stderr, and gives `nothing`.
template <typename Result>
Result absent(Result nothing, const char* function = __builtin_FUNCTION()) {
  enter([] { unsupported("the function"); }, function);
  return nothing;
}

}  // namespace

extern "C" {

ncclResult_t ncclGetVersion(int* version) {
  return enter([&] {
    require(version != nullptr, ncclInvalidArgument, "version is null");
    *version = 23200;
  });
}

const char* ncclGetErrorString(ncclResult_t result) {
  static constexpr std::array texts{"no error",
                                    "unhandled cuda error",
                                    "unhandled system error",
                                    "internal error",
                                    "invalid argument",
                                    "invalid usage (NCCL is not supported on opencudart's CPU driver)",
                                    "remote process exited or there was a network error",
                                    "NCCL operation in progress"};
  return result < texts.size() ? texts[result] : "unknown result code";
}

const char* ncclGetLastError(ncclComm* /*comm*/) {
  return "NCCL is not supported on opencudart's CPU driver";
}

// There is no log to set up.
void ncclResetDebugInit() {}
void ncclResetDebugInitInternal() {}

ncclTeam ncclTeamWorld(ncclComm* /*comm*/) { return absent(ncclTeam{}); }
ncclTeam ncclTeamLsa(ncclComm* /*comm*/) { return absent(ncclTeam{}); }
ncclTeam ncclTeamRail(ncclComm* /*comm*/) { return absent(ncclTeam{}); }
ncclTeam ncclTeamCft(ncclComm* /*comm*/) { return absent(ncclTeam{}); }
ncclTeam ncclTeamCftMultimem(ncclComm* /*comm*/) { return absent(ncclTeam{}); }
int ncclTeamRankToWorld(ncclComm* /*comm*/, ncclTeam /*team*/, int /*rank*/) { return absent(-1); }
int ncclTeamRankToLsa(ncclComm* /*comm*/, ncclTeam /*team*/, int /*rank*/) { return absent(-1); }
int ncclLLA2ACalcSlots(int /*maxElts*/, int /*maxEltSize*/) { return absent(0); }

// The names that profilers call.
[[gnu::alias("ncclGetVersion")]] decltype(ncclGetVersion) pncclGetVersion;
[[gnu::alias("ncclGetErrorString")]] decltype(ncclGetErrorString) pncclGetErrorString;
[[gnu::alias("ncclGetLastError")]] decltype(ncclGetLastError) pncclGetLastError;
[[gnu::alias("ncclResetDebugInit")]] decltype(ncclResetDebugInit) pncclResetDebugInit;
[[gnu::alias("ncclTeamWorld")]] decltype(ncclTeamWorld) pncclTeamWorld;
[[gnu::alias("ncclTeamLsa")]] decltype(ncclTeamLsa) pncclTeamLsa;
[[gnu::alias("ncclTeamRail")]] decltype(ncclTeamRail) pncclTeamRail;
[[gnu::alias("ncclTeamCft")]] decltype(ncclTeamCft) pncclTeamCft;
[[gnu::alias("ncclTeamCftMultimem")]] decltype(ncclTeamCftMultimem) pncclTeamCftMultimem;
[[gnu::alias("ncclTeamRankToWorld")]] decltype(ncclTeamRankToWorld) pncclTeamRankToWorld;
[[gnu::alias("ncclTeamRankToLsa")]] decltype(ncclTeamRankToLsa) pncclTeamRankToLsa;
[[gnu::alias("ncclLLA2ACalcSlots")]] decltype(ncclLLA2ACalcSlots) pncclLLA2ACalcSlots;

}  // extern "C"
