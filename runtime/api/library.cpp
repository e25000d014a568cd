// Library management: device code that the program loads for itself.
#include "runtime/api/gate.hpp"
#include "runtime/convert/attributes.hpp"
#include "runtime/core/release.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption* jitOptions,
                                void** jitOptionsValues, unsigned numJitOptions,
                                cudaLibraryOption* libraryOptions, void** libraryOptionValues,
                                unsigned numLibraryOptions) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{library}, code, Elements{jitOptions}, Elements{jitOptionsValues}, numJitOptions,
                      Elements{libraryOptions}, Elements{libraryOptionValues}, numLibraryOptions,
                      Acquires{Resource::library, library}),
      [&](const Driver& cu) {
        return cu.LibraryLoadData(library, code, as_driver(jitOptions), jitOptionsValues, numJitOptions,
                                  as_driver(libraryOptions), libraryOptionValues, numLibraryOptions);
      });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* fileName, cudaJitOption* jitOptions,
                                    void** jitOptionsValues, unsigned numJitOptions,
                                    cudaLibraryOption* libraryOptions, void** libraryOptionValues,
                                    unsigned numLibraryOptions) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{library}, fileName, Elements{jitOptions}, Elements{jitOptionsValues}, numJitOptions,
                      Elements{libraryOptions}, Elements{libraryOptionValues}, numLibraryOptions,
                      Acquires{Resource::library, library}),
      [&](const Driver& cu) {
        return cu.LibraryLoadFromFile(library, fileName, as_driver(jitOptions), jitOptionsValues,
                                      numJitOptions, as_driver(libraryOptions), libraryOptionValues,
                                      numLibraryOptions);
      });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return enter<Needs::driver>(OPENCUDART_CALL(library, Releases{Resource::library, library}),
                              [&](const Driver& cu) { return cu.LibraryUnload(library); });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* pKernel, cudaLibrary_t library, const char* name) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{pKernel}, library, name, FindsKernel{pKernel, name}),
                              [&](const Driver& cu) { return cu.LibraryGetKernel(pKernel, library, name); });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t lib) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{count}, lib),
                              [&](const Driver& cu) { return cu.LibraryGetKernelCount(count, lib); });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned numKernels, cudaLibrary_t lib) {
  return enter<Needs::driver>(OPENCUDART_CALL(Elements{kernels}, numKernels, lib), [&](const Driver& cu) {
    return cu.LibraryEnumerateKernels(kernels, numKernels, lib);
  });
}

cudaError_t cudaLibraryGetGlobal(void** dptr, size_t* bytes, cudaLibrary_t library, const char* name) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{dptr}, Out{bytes}, library, name), [&](const Driver& cu) {
    return cu.LibraryGetGlobal(as_driver(dptr), bytes, library, name);
  });
}

cudaError_t cudaLibraryGetManaged(void** dptr, size_t* bytes, cudaLibrary_t library, const char* name) {
  constexpr Needs needs = this_release::lookups_bind_context ? Needs::context : Needs::context_if_asked;
  return enter<needs>(OPENCUDART_CALL(Out{dptr}, Out{bytes}, library, name), [&](const Driver& cu) {
    return cu.LibraryGetManaged(as_driver(dptr), bytes, library, name);
  });
}

cudaError_t cudaLibraryGetUnifiedFunction(void** fptr, cudaLibrary_t library, const char* symbol) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(Out{fptr}, library, symbol), [&](const Driver& cu) {
    return cu.LibraryGetUnifiedFunction(fptr, library, symbol);
  });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attr, int value,
                                            int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(kernel, attr, value, device), [&](const Driver& cu) {
    return cu.KernelSetAttribute(to_driver(attr), value, kernel, device);
  });
}
