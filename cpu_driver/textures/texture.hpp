// Texture and surface objects: checking their descriptions, and keeping them to give back.
#pragma once

#include <map>

#include "cpu_driver/context/context.hpp"

namespace opencudart::cpu {

struct TextureRecord {
  ContextPtr context;
  CUDA_RESOURCE_DESC resource;
  CUDA_TEXTURE_DESC sampling;
  std::optional<CUDA_RESOURCE_VIEW_DESC> view;
};

struct SurfaceRecord {
  ContextPtr context;
  CUDA_RESOURCE_DESC resource;
};

CUtexObject create_texture(const ContextPtr& context, const CUDA_RESOURCE_DESC& resource,
                           const CUDA_TEXTURE_DESC& sampling, const CUDA_RESOURCE_VIEW_DESC* view);
CUsurfObject create_surface(const ContextPtr& context, const CUDA_RESOURCE_DESC& resource);

// Both refuse an unknown handle.
const TextureRecord& texture_record(CUtexObject texture);
const SurfaceRecord& surface_record(CUsurfObject surface);

// Kernels that are already queued in the object's context can still use it.
void destroy_texture(CUtexObject texture);
void destroy_surface(CUsurfObject surface);
void destroy_texture_objects_of(const Context& context);

}  // namespace opencudart::cpu
