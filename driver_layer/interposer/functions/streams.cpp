// Streams, captures and events.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuStreamCreate, , 2000, (phStream, flags), Out{phStream}, Flags{flags, stream_flags},
                     Acquires{Resource::stream, phStream})
OPENCUDART_INTERPOSE(cuStreamCreateWithPriority, , 5050, (phStream, flags, priority), Out{phStream},
                     Flags{flags, stream_flags}, priority, Acquires{Resource::stream, phStream})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetId, , 12000, _ptsz, 12000, (hStream, streamId), hStream,
                                Out{streamId})
OPENCUDART_INTERPOSE(cuThreadExchangeStreamCaptureMode, , 10010, (mode), Out{mode})
OPENCUDART_INTERPOSE(cuStreamDestroy, _v2, 4000, (hStream), hStream, Releases{Resource::stream, hStream})
OPENCUDART_INTERPOSE(cuEventCreate, , 2000, (phEvent, flags), Out{phEvent}, Flags{flags, event_flags},
                     Acquires{Resource::event, phEvent})
OPENCUDART_INTERPOSE(cuEventQuery, , 2000, (hEvent), hEvent, Waits{.event = hEvent, .polls = true})
OPENCUDART_INTERPOSE(cuEventSynchronize, , 2000, (hEvent), hEvent, Waits{hEvent})
OPENCUDART_INTERPOSE(cuEventDestroy, _v2, 4000, (hEvent), hEvent, Releases{Resource::event, hEvent})
OPENCUDART_INTERPOSE(cuEventElapsedTime, , 2000, (pMilliseconds, hStart, hEnd), Out{pMilliseconds}, hStart,
                     hEnd, TimesEvents{hStart, hEnd})
OPENCUDART_INTERPOSE(cuEventElapsedTime, _v2, 12080, (pMilliseconds, hStart, hEnd), Out{pMilliseconds},
                     hStart, hEnd, TimesEvents{hStart, hEnd})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetPriority, , 5050, _ptsz, 7000, (hStream, priority), hStream,
                                Out{priority})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetFlags, , 5050, _ptsz, 7000, (hStream, flags), hStream, Out{flags})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetCtx, , 9020, _ptsz, 9020, (hStream, pctx), hStream, Out{pctx})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetDevice, , 12080, _ptsz, 12080, (hStream, device), hStream,
                                Out{device})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWaitEvent, , 3020, _ptsz, 7000, (hStream, hEvent, flags), hStream,
                                hEvent, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamAddCallback, , 5000, _ptsz, 7000,
                                (hStream, callback, userData, flags), hStream, callback, userData, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamAttachMemAsync, , 6000, _ptsz, 7000, (hStream, dptr, length, flags),
                                hStream, dptr, length, Flags{flags, attach_flags})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamQuery, , 2000, _ptsz, 7000, (hStream), hStream, Waits{.polls = true})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamSynchronize, , 2000, _ptsz, 7000, (hStream), hStream, Waits{})
OPENCUDART_INTERPOSE_PER_THREAD(cuEventRecord, , 2000, _ptsz, 7000, (hEvent, hStream), hEvent, hStream,
                                RecordsEvent{hEvent})
OPENCUDART_INTERPOSE_PER_THREAD(cuEventRecordWithFlags, , 11010, _ptsz, 11010, (hEvent, hStream, flags),
                                hEvent, hStream, flags, RecordsEvent{hEvent})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWriteValue32, , 8000, _ptsz, 8000, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWaitValue32, , 8000, _ptsz, 8000, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWriteValue64, , 9000, _ptsz, 9000, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWaitValue64, , 9000, _ptsz, 9000, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamBatchMemOp, , 8000, _ptsz, 8000, (stream, count, paramArray, flags),
                                stream, count, Elements{paramArray}, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWriteValue32, _v2, 11070, _ptsz, 11070, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWaitValue32, _v2, 11070, _ptsz, 11070, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWriteValue64, _v2, 11070, _ptsz, 11070, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamWaitValue64, _v2, 11070, _ptsz, 11070, (stream, addr, value, flags),
                                stream, addr, value, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamBatchMemOp, _v2, 11070, _ptsz, 11070,
                                (stream, count, paramArray, flags), stream, count, Elements{paramArray},
                                flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamBeginCapture, _v2, 10010, _ptsz, 10010, (hStream, mode), hStream,
                                mode)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamBeginCaptureToGraph, , 12030, _ptsz, 12030,
                                (hStream, hGraph, dependencies, dependencyData, numDependencies, mode),
                                hStream, hGraph, dependencies, dependencyData, numDependencies, mode,
                                CapturesInto{hGraph})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamEndCapture, , 10000, _ptsz, 10000, (hStream, phGraph), hStream,
                                Out{phGraph}, Acquires{Resource::graph, phGraph})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamIsCapturing, , 10000, _ptsz, 10000, (hStream, captureStatus), hStream,
                                Out{captureStatus})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetCaptureInfo, , 10010, _ptsz, 10010,
                                (hStream, captureStatus_out, id_out), hStream, Out{captureStatus_out},
                                Out{id_out})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetCaptureInfo, _v2, 11030, _ptsz, 11030,
                                (hStream, captureStatus_out, id_out, graph_out, dependencies_out,
                                 numDependencies_out),
                                hStream, Out{captureStatus_out}, Out{id_out}, Out{graph_out},
                                Out{dependencies_out}, Out{numDependencies_out})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetCaptureInfo, _v3, 12030, _ptsz, 12030,
                                (hStream, captureStatus_out, id_out, graph_out, dependencies_out,
                                 edgeData_out, numDependencies_out),
                                hStream, Out{captureStatus_out}, Out{id_out}, Out{graph_out},
                                Out{dependencies_out}, Out{edgeData_out}, Out{numDependencies_out})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamUpdateCaptureDependencies, , 11030, _ptsz, 11030,
                                (hStream, dependencies, numDependencies, flags), hStream,
                                Elements{dependencies}, numDependencies, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamUpdateCaptureDependencies, _v2, 12030, _ptsz, 12030,
                                (hStream, dependencies, dependencyData, numDependencies, flags), hStream,
                                Elements{dependencies}, dependencyData, numDependencies, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamCopyAttributes, , 11000, _ptsz, 11000, (dstStream, srcStream),
                                dstStream, srcStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetAttribute, , 11000, _ptsz, 11000, (hStream, attr, value), hStream,
                                attr, Out{value})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamSetAttribute, , 11000, _ptsz, 11000, (hStream, attr, param), hStream,
                                attr, param)
OPENCUDART_INTERPOSE(cuStreamGetGreenCtx, , 12040, (hStream, phCtx), hStream, Out{phCtx})
OPENCUDART_INTERPOSE(cuGreenCtxStreamCreate, , 12050, (phStream, greenCtx, flags, priority), Out{phStream},
                     greenCtx, Flags{flags, stream_flags}, priority, Acquires{Resource::stream, phStream})
OPENCUDART_INTERPOSE_PER_THREAD(cuStreamGetCtx, _v2, 12050, _ptsz, 12050, (hStream, pctx, pGreenCtx), hStream,
                                Out{pctx}, Out{pGreenCtx})

}  // namespace opencudart::interposer
