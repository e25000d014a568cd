// Modules, libraries and the linker.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuModuleLoad, , 2000, (module, fname), Out{module}, fname,
                     Acquires{Resource::module, module})
OPENCUDART_INTERPOSE(cuModuleLoadData, , 2000, (module, image), Out{module}, image,
                     Acquires{Resource::module, module})
OPENCUDART_INTERPOSE(cuModuleLoadDataEx, , 2010, (module, image, numOptions, options, optionValues),
                     Out{module}, image, numOptions, Elements{options}, Elements{optionValues},
                     Acquires{Resource::module, module})
OPENCUDART_INTERPOSE(cuModuleLoadFatBinary, , 2000, (module, fatCubin), Out{module}, fatCubin,
                     Acquires{Resource::module, module})
OPENCUDART_INTERPOSE(cuModuleUnload, , 2000, (hmod), hmod, Releases{Resource::module, hmod})
OPENCUDART_INTERPOSE(cuModuleGetFunction, , 2000, (hfunc, hmod, name), Out{hfunc}, hmod, name,
                     FindsKernel{hfunc, name})
OPENCUDART_INTERPOSE(cuModuleGetGlobal, _v2, 3020, (dptr, bytes, hmod, name), Out{dptr}, Out{bytes}, hmod,
                     name)
OPENCUDART_INTERPOSE(cuLinkCreate, _v2, 6050, (numOptions, options, optionValues, stateOut), numOptions,
                     Elements{options}, Elements{optionValues}, Out{stateOut})
OPENCUDART_INTERPOSE(cuLinkAddData, _v2, 6050,
                     (state, type, data, size, name, numOptions, options, optionValues), state, type, data,
                     size, name, numOptions, Elements{options}, Elements{optionValues})
OPENCUDART_INTERPOSE(cuLinkAddFile, _v2, 6050, (state, type, path, numOptions, options, optionValues), state,
                     type, path, numOptions, Elements{options}, Elements{optionValues})
OPENCUDART_INTERPOSE(cuLinkComplete, , 5050, (state, cubinOut, sizeOut), state, Out{cubinOut}, Out{sizeOut})
OPENCUDART_INTERPOSE(cuLinkDestroy, , 5050, (state), state)
OPENCUDART_INTERPOSE(cuModuleGetLoadingMode, , 11070, (mode), Out{mode})
OPENCUDART_INTERPOSE(cuLibraryLoadData, , 12000,
                     (library, code, jitOptions, jitOptionsValues, numJitOptions, libraryOptions,
                      libraryOptionValues, numLibraryOptions),
                     Out{library}, code, Elements{jitOptions}, Elements{jitOptionsValues}, numJitOptions,
                     Elements{libraryOptions}, Elements{libraryOptionValues}, numLibraryOptions,
                     Acquires{Resource::library, library})
OPENCUDART_INTERPOSE(cuLibraryLoadFromFile, , 12000,
                     (library, fileName, jitOptions, jitOptionsValues, numJitOptions, libraryOptions,
                      libraryOptionValues, numLibraryOptions),
                     Out{library}, fileName, Elements{jitOptions}, Elements{jitOptionsValues}, numJitOptions,
                     Elements{libraryOptions}, Elements{libraryOptionValues}, numLibraryOptions,
                     Acquires{Resource::library, library})
OPENCUDART_INTERPOSE(cuLibraryUnload, , 12000, (library), library, Releases{Resource::library, library})
OPENCUDART_INTERPOSE(cuLibraryGetKernel, , 12000, (pKernel, library, name), Out{pKernel}, library, name,
                     FindsKernel{pKernel, name})
OPENCUDART_INTERPOSE(cuLibraryGetModule, , 12000, (pMod, library), Out{pMod}, library)
OPENCUDART_INTERPOSE(cuLibraryGetGlobal, , 12000, (dptr, bytes, library, name), Out{dptr}, Out{bytes},
                     library, name)
OPENCUDART_INTERPOSE(cuLibraryGetManaged, , 12000, (dptr, bytes, library, name), Out{dptr}, Out{bytes},
                     library, name)
OPENCUDART_INTERPOSE(cuLibraryGetUnifiedFunction, , 12000, (fptr, library, symbol), Out{fptr}, library,
                     symbol)

}  // namespace opencudart::interposer
