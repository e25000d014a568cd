// Makes each kind of NVTX annotation.
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

int main(void) {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  const nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                       .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                       .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                       .message.registered = nvtxDomainRegisterStringA(domain, "iterate")};
  printf("%d ", nvtxRangePushA("step \"1\"\n"));
  printf("%d ", nvtxRangePushW(L"\u00e9tape"));
  printf("%d ", nvtxDomainRangePushEx(domain, &event));
  const nvtxRangeId_t range = nvtxRangeStartA("load");
  printf("%d ", nvtxRangePop());
  printf("%d ", nvtxDomainRangePop(domain));
  nvtxMarkA("here");
  printf("%d ", nvtxRangePop());
  nvtxRangeEnd(range);
  printf("%d\n", nvtxRangePop());
  return 0;
}
