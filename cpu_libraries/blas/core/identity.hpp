// The versions and the statuses' names, which cuBLAS and cuBLASLt share.
#pragma once

#include <cublas_api.h>

namespace opencudart::libraries::blas {

int version();
int cudart_version();
void get_property(libraryPropertyType type, int* value);

const char* status_name(cublasStatus_t status);
const char* status_string(cublasStatus_t status);

}  // namespace opencudart::libraries::blas
