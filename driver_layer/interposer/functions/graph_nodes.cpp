// The nodes of graphs, and their parameters.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuGraphAddKernelNode, , 10000,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, nodeParams)
OPENCUDART_INTERPOSE(cuGraphKernelNodeGetParams, , 10000, (hNode, nodeParams), hNode, Out{nodeParams})
OPENCUDART_INTERPOSE(cuGraphKernelNodeSetParams, , 10000, (hNode, nodeParams), hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphAddKernelNode, _v2, 12000,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, nodeParams)
OPENCUDART_INTERPOSE(cuGraphKernelNodeGetParams, _v2, 12000, (hNode, nodeParams), hNode, Out{nodeParams})
OPENCUDART_INTERPOSE(cuGraphKernelNodeSetParams, _v2, 12000, (hNode, nodeParams), hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphAddMemcpyNode, , 10000,
                     (phGraphNode, hGraph, dependencies, numDependencies, copyParams, ctx), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, copyParams, ctx)
OPENCUDART_INTERPOSE(cuGraphMemcpyNodeGetParams, , 10000, (hNode, nodeParams), hNode, Out{nodeParams})
OPENCUDART_INTERPOSE(cuGraphMemcpyNodeSetParams, , 10000, (hNode, nodeParams), hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphAddMemsetNode, , 10000,
                     (phGraphNode, hGraph, dependencies, numDependencies, memsetParams, ctx),
                     Out{phGraphNode}, hGraph, dependencies, numDependencies, memsetParams, ctx)
OPENCUDART_INTERPOSE(cuGraphMemsetNodeGetParams, , 10000, (hNode, nodeParams), hNode, Out{nodeParams})
OPENCUDART_INTERPOSE(cuGraphMemsetNodeSetParams, , 10000, (hNode, nodeParams), hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphAddHostNode, , 10000,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, nodeParams)
OPENCUDART_INTERPOSE(cuGraphHostNodeGetParams, , 10000, (hNode, nodeParams), hNode, Out{nodeParams})
OPENCUDART_INTERPOSE(cuGraphHostNodeSetParams, , 10000, (hNode, nodeParams), hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphAddChildGraphNode, , 10000,
                     (phGraphNode, hGraph, dependencies, numDependencies, childGraph), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, childGraph)
OPENCUDART_INTERPOSE(cuGraphChildGraphNodeGetGraph, , 10000, (hNode, phGraph), hNode, Out{phGraph})
OPENCUDART_INTERPOSE(cuGraphAddEmptyNode, , 10000, (phGraphNode, hGraph, dependencies, numDependencies),
                     Out{phGraphNode}, hGraph, dependencies, numDependencies)
OPENCUDART_INTERPOSE(cuGraphAddEventRecordNode, , 11010,
                     (phGraphNode, hGraph, dependencies, numDependencies, event), Out{phGraphNode}, hGraph,
                     dependencies, numDependencies, event)
OPENCUDART_INTERPOSE(cuGraphEventRecordNodeGetEvent, , 11010, (hNode, event_out), hNode, Out{event_out})
OPENCUDART_INTERPOSE(cuGraphEventRecordNodeSetEvent, , 11010, (hNode, event), hNode, event)
OPENCUDART_INTERPOSE(cuGraphAddEventWaitNode, , 11010,
                     (phGraphNode, hGraph, dependencies, numDependencies, event), Out{phGraphNode}, hGraph,
                     dependencies, numDependencies, event)
OPENCUDART_INTERPOSE(cuGraphEventWaitNodeGetEvent, , 11010, (hNode, event_out), hNode, Out{event_out})
OPENCUDART_INTERPOSE(cuGraphEventWaitNodeSetEvent, , 11010, (hNode, event), hNode, event)
OPENCUDART_INTERPOSE(cuGraphAddExternalSemaphoresSignalNode, , 11020,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExternalSemaphoresSignalNodeGetParams, , 11020, (hNode, params_out), hNode,
                     Out{params_out})
OPENCUDART_INTERPOSE(cuGraphExternalSemaphoresSignalNodeSetParams, , 11020, (hNode, nodeParams), hNode,
                     nodeParams)
OPENCUDART_INTERPOSE(cuGraphAddExternalSemaphoresWaitNode, , 11020,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExternalSemaphoresWaitNodeGetParams, , 11020, (hNode, params_out), hNode,
                     Out{params_out})
OPENCUDART_INTERPOSE(cuGraphExternalSemaphoresWaitNodeSetParams, , 11020, (hNode, nodeParams), hNode,
                     nodeParams)
OPENCUDART_INTERPOSE(cuGraphAddBatchMemOpNode, , 11070,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, nodeParams)
OPENCUDART_INTERPOSE(cuGraphBatchMemOpNodeGetParams, , 11070, (hNode, nodeParams_out), hNode,
                     Out{nodeParams_out})
OPENCUDART_INTERPOSE(cuGraphBatchMemOpNodeSetParams, , 11070, (hNode, nodeParams), hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExecBatchMemOpNodeSetParams, , 11070, (graphExec, node, nodeParams), graphExec,
                     node, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExecKernelNodeSetParams, , 10010, (hGraphExec, hNode, nodeParams), hGraphExec,
                     hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExecKernelNodeSetParams, _v2, 12000, (hGraphExec, hNode, nodeParams), hGraphExec,
                     hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExecMemcpyNodeSetParams, , 10020, (hGraphExec, hNode, copyParams, ctx),
                     hGraphExec, hNode, copyParams, ctx)
OPENCUDART_INTERPOSE(cuGraphExecMemsetNodeSetParams, , 10020, (hGraphExec, hNode, memsetParams, ctx),
                     hGraphExec, hNode, memsetParams, ctx)
OPENCUDART_INTERPOSE(cuGraphExecHostNodeSetParams, , 10020, (hGraphExec, hNode, nodeParams), hGraphExec,
                     hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExecChildGraphNodeSetParams, , 11010, (hGraphExec, hNode, childGraph), hGraphExec,
                     hNode, childGraph)
OPENCUDART_INTERPOSE(cuGraphExecEventRecordNodeSetEvent, , 11010, (hGraphExec, hNode, event), hGraphExec,
                     hNode, event)
OPENCUDART_INTERPOSE(cuGraphExecEventWaitNodeSetEvent, , 11010, (hGraphExec, hNode, event), hGraphExec, hNode,
                     event)
OPENCUDART_INTERPOSE(cuGraphExecExternalSemaphoresSignalNodeSetParams, , 11020,
                     (hGraphExec, hNode, nodeParams), hGraphExec, hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphExecExternalSemaphoresWaitNodeSetParams, , 11020, (hGraphExec, hNode, nodeParams),
                     hGraphExec, hNode, nodeParams)
OPENCUDART_INTERPOSE(cuGraphKernelNodeCopyAttributes, , 11000, (dst, src), dst, src)
OPENCUDART_INTERPOSE(cuGraphKernelNodeGetAttribute, , 11000, (hNode, attr, value_out), hNode, attr,
                     Out{value_out})
OPENCUDART_INTERPOSE(cuGraphKernelNodeSetAttribute, , 11000, (hNode, attr, value), hNode, attr, value)
OPENCUDART_INTERPOSE(cuGraphAddMemAllocNode, , 11040,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, Out{nodeParams},
                     AddsAllocationNode{nodeParams != nullptr ? &nodeParams->dptr : nullptr})
OPENCUDART_INTERPOSE(cuGraphMemAllocNodeGetParams, , 11040, (hNode, params_out), hNode, Out{params_out})
OPENCUDART_INTERPOSE(cuGraphAddMemFreeNode, , 11040,
                     (phGraphNode, hGraph, dependencies, numDependencies, dptr), Out{phGraphNode}, hGraph,
                     dependencies, numDependencies, dptr)
OPENCUDART_INTERPOSE(cuGraphMemFreeNodeGetParams, , 11040, (hNode, dptr_out), hNode, Out{dptr_out})
OPENCUDART_INTERPOSE(cuGraphAddNode, , 12020,
                     (phGraphNode, hGraph, dependencies, numDependencies, nodeParams), Out{phGraphNode},
                     hGraph, dependencies, numDependencies, Out{nodeParams}, adds_node(nodeParams))
OPENCUDART_INTERPOSE(cuGraphAddNode, _v2, 12030,
                     (phGraphNode, hGraph, dependencies, dependencyData, numDependencies, nodeParams),
                     Out{phGraphNode}, hGraph, dependencies, dependencyData, numDependencies, Out{nodeParams},
                     adds_node(nodeParams))
OPENCUDART_INTERPOSE(cuGraphNodeSetParams, , 12020, (hNode, nodeParams), hNode, In{nodeParams})
OPENCUDART_INTERPOSE(cuGraphExecNodeSetParams, , 12020, (hGraphExec, hNode, nodeParams), hGraphExec, hNode,
                     In{nodeParams})

}  // namespace opencudart::interposer
