// Graphs, executable graphs and user objects.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuGraphCreate, , 10000, (phGraph, flags), Out{phGraph}, flags,
                     Acquires{Resource::graph, phGraph})
OPENCUDART_INTERPOSE(cuGraphClone, , 10000, (phGraphClone, originalGraph), Out{phGraphClone}, originalGraph,
                     Acquires{Resource::graph, phGraphClone})
OPENCUDART_INTERPOSE(cuGraphNodeFindInClone, , 10000, (phNode, hOriginalNode, hClonedGraph), Out{phNode},
                     hOriginalNode, hClonedGraph)
OPENCUDART_INTERPOSE(cuGraphNodeGetType, , 10000, (hNode, type), hNode, Out{type})
OPENCUDART_INTERPOSE(cuGraphGetNodes, , 10000, (hGraph, nodes, numNodes), hGraph, Elements{nodes},
                     Out{numNodes})
OPENCUDART_INTERPOSE(cuGraphGetRootNodes, , 10000, (hGraph, rootNodes, numRootNodes), hGraph,
                     Elements{rootNodes}, Out{numRootNodes})
OPENCUDART_INTERPOSE(cuGraphGetEdges, , 10000, (hGraph, from, to, numEdges), hGraph, Elements{from},
                     Elements{to}, Out{numEdges})
OPENCUDART_INTERPOSE(cuGraphGetEdges, _v2, 12030, (hGraph, from, to, edgeData, numEdges), hGraph,
                     Elements{from}, Elements{to}, Elements{edgeData}, Out{numEdges})
OPENCUDART_INTERPOSE(cuGraphNodeGetDependencies, , 10000, (hNode, dependencies, numDependencies), hNode,
                     Elements{dependencies}, Out{numDependencies})
OPENCUDART_INTERPOSE(cuGraphNodeGetDependencies, _v2, 12030, (hNode, dependencies, edgeData, numDependencies),
                     hNode, Elements{dependencies}, Elements{edgeData}, Out{numDependencies})
OPENCUDART_INTERPOSE(cuGraphNodeGetDependentNodes, , 10000, (hNode, dependentNodes, numDependentNodes), hNode,
                     Elements{dependentNodes}, Out{numDependentNodes})
OPENCUDART_INTERPOSE(cuGraphNodeGetDependentNodes, _v2, 12030,
                     (hNode, dependentNodes, edgeData, numDependentNodes), hNode, Elements{dependentNodes},
                     Elements{edgeData}, Out{numDependentNodes})
OPENCUDART_INTERPOSE(cuGraphAddDependencies, , 10000, (hGraph, from, to, numDependencies), hGraph, from, to,
                     numDependencies)
OPENCUDART_INTERPOSE(cuGraphAddDependencies, _v2, 12030, (hGraph, from, to, edgeData, numDependencies),
                     hGraph, from, to, edgeData, numDependencies)
OPENCUDART_INTERPOSE(cuGraphRemoveDependencies, , 10000, (hGraph, from, to, numDependencies), hGraph, from,
                     to, numDependencies)
OPENCUDART_INTERPOSE(cuGraphRemoveDependencies, _v2, 12030, (hGraph, from, to, edgeData, numDependencies),
                     hGraph, from, to, edgeData, numDependencies)
OPENCUDART_INTERPOSE(cuGraphDestroyNode, , 10000, (hNode), hNode)
OPENCUDART_INTERPOSE(cuGraphInstantiateWithFlags, , 11040, (phGraphExec, hGraph, flags), Out{phGraphExec},
                     hGraph, Flags{flags}, Acquires{Resource::executable_graph, phGraphExec},
                     Instantiates{hGraph})
OPENCUDART_INTERPOSE(cuGraphExecGetFlags, , 12000, (hGraphExec, flags), hGraphExec, Out{flags})
OPENCUDART_INTERPOSE(cuGraphExecDestroy, , 10000, (hGraphExec), hGraphExec,
                     Releases{Resource::executable_graph, hGraphExec})
OPENCUDART_INTERPOSE(cuGraphDestroy, , 10000, (hGraph), hGraph, Releases{Resource::graph, hGraph})
OPENCUDART_INTERPOSE(cuGraphExecUpdate, , 10020, (hGraphExec, hGraph, hErrorNode_out, updateResult_out),
                     hGraphExec, hGraph, Out{hErrorNode_out}, Out{updateResult_out},
                     Instantiates{hGraph, hGraphExec})
OPENCUDART_INTERPOSE(cuGraphExecUpdate, _v2, 12000, (hGraphExec, hGraph, resultInfo), hGraphExec, hGraph,
                     Out{resultInfo}, Instantiates{hGraph, hGraphExec})
OPENCUDART_INTERPOSE(cuGraphDebugDotPrint, , 11030, (hGraph, path, flags), hGraph, path, flags)
OPENCUDART_INTERPOSE(cuGraphNodeSetEnabled, , 11060, (hGraphExec, hNode, isEnabled), hGraphExec, hNode,
                     isEnabled)
OPENCUDART_INTERPOSE(cuGraphNodeGetEnabled, , 11060, (hGraphExec, hNode, isEnabled), hGraphExec, hNode,
                     Out{isEnabled})
OPENCUDART_INTERPOSE(cuGraphConditionalHandleCreate, , 12030,
                     (pHandle_out, hGraph, ctx, defaultLaunchValue, flags), Out{pHandle_out}, hGraph, ctx,
                     defaultLaunchValue, flags)
OPENCUDART_INTERPOSE(cuDeviceGraphMemTrim, , 11040, (device), device)
OPENCUDART_INTERPOSE(cuDeviceGetGraphMemAttribute, , 11040, (device, attr, value), device, attr, value)
OPENCUDART_INTERPOSE(cuDeviceSetGraphMemAttribute, , 11040, (device, attr, value), device, attr, value)
OPENCUDART_INTERPOSE_PER_THREAD(cuGraphInstantiateWithParams, , 12000, _ptsz, 12000,
                                (phGraphExec, hGraph, instantiateParams), Out{phGraphExec}, hGraph,
                                Out{instantiateParams}, Acquires{Resource::executable_graph, phGraphExec},
                                Instantiates{hGraph})
OPENCUDART_INTERPOSE_PER_THREAD(cuGraphUpload, , 11010, _ptsz, 11010, (hGraph, hStream), hGraph, hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuGraphLaunch, , 10000, _ptsz, 10000, (hGraph, hStream), hGraph, hStream,
                                LaunchesGraph{hGraph})
OPENCUDART_INTERPOSE(cuUserObjectCreate, , 11030, (object_out, ptr, destroy, initialRefcount, flags),
                     Out{object_out}, ptr, destroy, initialRefcount, flags)
OPENCUDART_INTERPOSE(cuUserObjectRetain, , 11030, (object, count), object, count)
OPENCUDART_INTERPOSE(cuUserObjectRelease, , 11030, (object, count), object, count)
OPENCUDART_INTERPOSE(cuGraphRetainUserObject, , 11030, (graph, object, count, flags), graph, object, count,
                     flags)
OPENCUDART_INTERPOSE(cuGraphReleaseUserObject, , 11030, (graph, object, count), graph, object, count)

}  // namespace opencudart::interposer
