#include "cpu_driver/jit/llvm/backend.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <sys/random.h>

#include <atomic>

// A program may exit while a region is being compiled, so LLVM's statics are never destroyed.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                   void* /*library*/) {  // NOLINT
  return 0;
}

// For the names of temporary files. It is all that Debian's LLVM needs of glibc 2.36, and Ubuntu 22.04
// has 2.35.
extern "C" uint32_t __wrap_arc4random() {  // NOLINT
  uint32_t number = 0;
  std::ignore = getrandom(&number, sizeof number, 0);
  return number;
}

namespace opencudart::cpu::jit {
namespace {

// The text is in SSA form and in vectors already, so few passes have anything to gain.
constexpr const char* passes =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm<no-"
    "allowspeculation>),adce)";

struct Host {
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::orc::LLJIT> linker;
  std::string identity;
  std::atomic<uint64_t> objects_loaded = 0;
};

Host* host = nullptr;

llvm::Error start(llvm::StringRef processor) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto target = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!target) return target.takeError();
  if (!processor.empty()) target->setCPU(processor.str()).setFeatures("");
  target->setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  target->setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  target->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;

  auto machine = target->createTargetMachine();
  if (!machine) return machine.takeError();
  auto linker = llvm::orc::LLJITBuilder{}
                    .setJITTargetMachineBuilder(*target)
                    .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                    .create();
  if (!linker) return linker.takeError();
  (*linker)->getExecutionSession().setErrorReporter(llvm::consumeError);
  // A processor without an instruction for fma or floor calls these.
  auto maths = llvm::orc::DynamicLibrarySearchGenerator::Load("libm.so.6", '\0');
  if (!maths) return maths.takeError();
  (*linker)->getProcessSymbolsJITDylib()->addGenerator(std::move(*maths));

  std::vector<std::string> features = target->getFeatures().getFeatures();
  llvm::sort(features);
  host = new Host{
      std::move(*machine), std::move(*linker),
      std::string{LLVM_VERSION_STRING " "} + passes + ' ' + target->getCPU() + llvm::join(features, "")};
  return llvm::Error::success();
}

llvm::Error optimise(llvm::Module& module) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager calls;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder{host->machine.get()};
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(calls);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  llvm::ModulePassManager manager;
  if (llvm::Error error = builder.parsePassPipeline(manager, passes)) return error;
  manager.run(module, modules);
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> to_object(llvm::StringRef text) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic mistake;
  const std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, mistake, context);
  if (!module) return llvm::createStringError(mistake.getMessage() + ": " + mistake.getLineContents());
  std::string complaint;
  if (llvm::raw_string_ostream stream{complaint}; llvm::verifyModule(*module, &stream))
    return llvm::createStringError(complaint);
  module->setDataLayout(host->machine->createDataLayout());
  module->setTargetTriple(host->machine->getTargetTriple().str());
  if (llvm::Error error = optimise(*module)) return error;
  return llvm::orc::SimpleCompiler{*host->machine}(*module);
}

void hand_over(llvm::Error error, Backend::Receive receive, void* receiver) {
  const std::string reason = llvm::toString(std::move(error));
  receive(receiver, reason.data(), reason.size());
}

bool compile(const char* text, size_t size, Backend::Receive receive, void* receiver) {
  auto object = to_object({text, size});
  if (!object) {
    hand_over(object.takeError(), receive, receiver);
    return false;
  }
  receive(receiver, (*object)->getBufferStart(), (*object)->getBufferSize());
  return true;
}

void unload(void* handle) {
  llvm::consumeError(
      host->linker->getExecutionSession().removeJITDylib(*static_cast<llvm::orc::JITDylib*>(handle)));
}

// Each object is a library of its own, since all their functions have one name.
llvm::Expected<llvm::orc::ExecutorAddr> link(llvm::StringRef object, const char* function, void** handle) {
  auto library = host->linker->createJITDylib(std::to_string(++host->objects_loaded));
  if (!library) return library.takeError();
  *handle = &*library;
  if (llvm::Error error = host->linker->addObjectFile(*library, llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;
  return host->linker->lookup(*library, function);
}

void* load(const char* object, size_t size, const char* function, void** handle, Backend::Receive receive,
           void* receiver) {
  *handle = nullptr;
  auto address = link({object, size}, function, handle);
  if (address) return address->toPtr<void*>();
  hand_over(address.takeError(), receive, receiver);
  if (*handle != nullptr) unload(*handle);
  return nullptr;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Backend* opencudart_jit_backend_1(const char* processor) {
  static const bool has_started = !llvm::errorToBool(start(processor));
  static const Backend backend{has_started ? host->identity.c_str() : "", compile, load, unload};
  return has_started ? &backend : nullptr;
}

}  // namespace opencudart::cpu::jit
