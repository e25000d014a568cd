// What a kernel can ask about a texture or a surface, besides its size, and the fetches that CUDA's arrays
// and samplers give no meaning to.
#include <fmt/format.h>

#include "compat_tests/cases/kernel/support/patterns.hpp"
#include "compat_tests/cases/kernel/support/texture_fixture.hpp"

using namespace corpus;

namespace {

// Whether a kernel that makes the query of an object can be loaded and run. The error differs.
std::string try_query(const std::string& query) {
  const std::string text = ptx_module(
      fmt::format(".global .b32 answer; .visible .entry ask(.param .u64 object) {{ .reg .b64 x; .reg .b32 r; "
                  "ld.param.u64 x, [object]; {} r, [x]; st.global.b32 [answer], r; }}",
                  query));
  CUDA_RESOURCE_DESC resource = array_resource(
      make_array({4, 4, 0, CUDA_ARRAY3D_SURFACE_LDST}, CU_AD_FORMAT_FLOAT, 1, std::vector<std::uint8_t>(64)));
  CUtexObject object = make_texture(resource, sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT));
  if (query.starts_with("suq")) PREPARE(cuSurfObjectCreate(&object, &resource));
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  void* argument = &object;
  const bool runs = cuModuleLoadData(&module, text.c_str()) == CUDA_SUCCESS &&
                    cuModuleGetFunction(&kernel, module, "ask") == CUDA_SUCCESS &&
                    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr) == CUDA_SUCCESS;
  return runs ? compat::text(cuCtxSynchronize()) : "refused";
}

}  // namespace

COMPAT_CASE("texture/an object answers no query but its size, and is of no opaque type") {
  Probe::Forms forms;
  for (const std::string& test : expand("istypep.{texref,samplerref,surfref}"))
    forms[test] = test + " p, object; selp.b32 d0, 1, 0, p;";
  const Probe probe{forms};
  for (const auto& [test, code] : forms) compat::observe(test, probe.run(test, 1, {Row{}})[0]);
  for (const std::string& query :
       expand("{txq.{width,channel_data_type,channel_order,normalized_coords,array_size,num_mipmap_levels,"
              "num_samples,"
              "force_unnormalized_coords,filter_mode,addr_mode_{0,1,2}},"
              "suq.{width,channel_data_type,channel_order,array_size,memory_layout}}.b32"))
    compat::record(query, try_query(query));
}

COMPAT_CASE("texture/depth comparisons, samples, and levels at integer coordinates") {
  const std::string results = " {d0, d1, d2, d3}, [object, ";
  Probe::Forms forms{{"tex with a depth", "tex.2d.v4.f32.f32" + results + "{w0, w1}], w2;"},
                     {"tld4 with a depth", "tld4.r.2d.v4.f32.f32" + results + "{w0, w1}], w2;"},
                     {"tex.a2dms", "tex.a2dms.v4.f32.s32" + results + "{w6, w5, w3, w4}];"},
                     {"tex.level at integers", "tex.level.2d.v4.f32.s32" + results + "{w3, w4}], w5;"}};
  for (const std::string& form : expand("tex.2dms.v4.{f,u,s}32.s32"))
    forms[form] = form + results + "{w5, w3, w4, w4}];";
  const Probe probe{forms};
  Random random{"depth"};
  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_MIPMAPPED_ARRAY};
  const CUDA_ARRAY3D_DESCRIPTOR image{8, 8, 0, CU_AD_FORMAT_FLOAT, 4};
  PREPARE(cuMipmappedArrayCreate(&resource.res.mipmap.hMipmappedArray, &image, 2));
  for (const unsigned level : {0, 1}) {
    CUarray array = nullptr;
    const Shape shape{8U >> level, 8U >> level};
    PREPARE(cuMipmappedArrayGetLevel(&array, resource.res.mipmap.hMipmappedArray, level));
    write_array(array, shape, whole_texels(shape, random));
  }
  CUDA_TEXTURE_DESC description =
      sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, CU_TRSF_NORMALIZED_COORDINATES);
  description.maxMipmapLevelClamp = 1;
  const CUtexObject texture = make_texture(resource, description);
  std::vector<Row> rows;
  for (std::uint32_t index = 0; index < 24; ++index) {
    const auto place = [](std::uint32_t texel) { return word_of((static_cast<float>(texel) + 0.25F) / 8); };
    rows.push_back({place(index % 6), place(index / 6), place(index), index % 6, index / 6, index / 2 % 3});
  }
  for (const auto& [form, code] : forms) observe_digest(form, probe.run(form, texture, rows));
}
