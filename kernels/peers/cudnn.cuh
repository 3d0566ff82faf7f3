#pragma once

// fp16 attention through cuDNN's graph API, which has it as one operation from version 9.13.

#include <cuda_fp16.h>

#include TOURNEY_CUDNN_HEADER  // The cudnn_graph.h that tools/cmake/peers.cmake found.

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <tourney/family.cuh>
#include <vector>

#include "kernels/peers/library.hpp"

namespace peers {

/// The functions that we call, and the process's one handle.
struct cudnn {
#define PEERS_CUDNN_FUNCTION(name) decltype(::name)* name = loaded.find<decltype(::name)>(#name)
  library loaded{"libcudnn.so." + std::to_string(CUDNN_MAJOR)};
  PEERS_CUDNN_FUNCTION(cudnnCreate);
  PEERS_CUDNN_FUNCTION(cudnnSetStream);
  PEERS_CUDNN_FUNCTION(cudnnGetErrorString);
  PEERS_CUDNN_FUNCTION(cudnnBackendCreateDescriptor);
  PEERS_CUDNN_FUNCTION(cudnnBackendDestroyDescriptor);
  PEERS_CUDNN_FUNCTION(cudnnBackendSetAttribute);
  PEERS_CUDNN_FUNCTION(cudnnBackendGetAttribute);
  PEERS_CUDNN_FUNCTION(cudnnBackendFinalize);
  PEERS_CUDNN_FUNCTION(cudnnBackendExecute);
#undef PEERS_CUDNN_FUNCTION
  cudnnHandle_t handle = nullptr;

  cudnn() { check(cudnnCreate(&handle), "start"); }

  void check(cudnnStatus_t status, char const* task) const {
    if (status == CUDNN_STATUS_SUCCESS) return;
    throw tourney::error(std::string("cuDNN could not ") + task + ": " +
                         cudnnGetErrorString(status));
  }

  static cudnn const& get() {
    static cudnn const api;
    return api;
  }
};

/// A backend descriptor. Copies share it, and it keeps alive the descriptors that it names.
class cudnn_node {
 public:
  explicit cudnn_node(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t made = nullptr;
    api().check(api().cudnnBackendCreateDescriptor(type, &made), "create a descriptor");
    descriptor_.reset(made, api().cudnnBackendDestroyDescriptor);
  }

  [[nodiscard]] cudnnBackendDescriptor_t get() const { return descriptor_.get(); }

  template <class T>
  cudnn_node& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                  std::initializer_list<T> values) {
    api().check(api().cudnnBackendSetAttribute(get(), name, type, values.size(), values.begin()),
                "set an attribute");
    return *this;
  }

  cudnn_node& link(cudnnBackendAttributeName_t name, cudnn_node const& part) {
    parts_.push_back(part);
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {part.get()});
  }

  /// Reads up to `room` values, and says how many there were.
  std::int64_t read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                    void* values, std::int64_t room = 1) const {
    std::int64_t count = 0;
    api().check(api().cudnnBackendGetAttribute(get(), name, type, room, &count, values),
                "read an attribute");
    return count;
  }

  [[nodiscard]] cudnnStatus_t try_finalize() const { return api().cudnnBackendFinalize(get()); }

  cudnn_node finalize(char const* task) const {
    api().check(try_finalize(), task);
    return *this;
  }

 private:
  static cudnn const& api() { return cudnn::get(); }

  std::vector<cudnn_node> parts_;
  std::shared_ptr<void> descriptor_;
};

/// A packed tensor of four dimensions.
inline cudnn_node cudnn_tensor(std::int64_t id, cudnnDataType_t type,
                               std::array<std::int64_t, 4> extents, bool on_host = false) {
  auto const [a, b, c, d] = extents;
  return cudnn_node(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, {id})
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, {type})
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, {a, b, c, d})
      .set(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, {b * c * d, c * d, d, std::int64_t{1}})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, {std::int64_t{16}})
      .set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, {on_host})
      .finalize("describe a tensor");
}

/// The first engine in the order of cuDNN's heuristic that runs the operation, as PyTorch chooses.
inline cudnn_node cudnn_plan(cudnn_node const& operation) {
  cudnnHandle_t const handle = cudnn::get().handle;
  cudnn_node const graph = cudnn_node(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                               .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, {handle})
                               .link(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
                               .finalize("build the graph");
  cudnn_node const ranking =
      cudnn_node(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
          .link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
          .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, {CUDNN_HEUR_MODE_A})
          .finalize("rank its engines");
  std::int64_t count =
      ranking.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, nullptr, 0);
  std::vector<cudnn_node> engines;
  std::vector<cudnnBackendDescriptor_t> slots;
  for (std::int64_t at = 0; at < count; ++at) {
    slots.push_back(engines.emplace_back(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).get());
  }
  count = ranking.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, slots.data(),
                       count);
  for (std::int64_t at = 0; at < count; ++at) {
    cudnn_node plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, {handle})
        .link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engines[at]);
    if (plan.try_finalize() == CUDNN_STATUS_SUCCESS) return plan;
  }
  throw tourney::error("cuDNN has no engine for this shape on this GPU");
}

/// softmax(Q·Kᵀ/√D)·V, where each tensor has `extents` [B,H,S,D].
inline tourney::launcher cudnn_attention(std::array<std::int64_t, 4> extents, __half const* q,
                                         __half const* k, __half const* v, __half* out,
                                         tourney::scratch& workspace) {
  enum : std::int64_t { q_id = 1, k_id, v_id, out_id, scale_id };
  cudnn_node const plan = cudnn_plan(
      cudnn_node(CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR)
          .link(CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, cudnn_tensor(q_id, CUDNN_DATA_HALF, extents))
          .link(CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC, cudnn_tensor(k_id, CUDNN_DATA_HALF, extents))
          .link(CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, cudnn_tensor(v_id, CUDNN_DATA_HALF, extents))
          .link(CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC, cudnn_tensor(out_id, CUDNN_DATA_HALF, extents))
          .link(CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC,
                cudnn_tensor(scale_id, CUDNN_DATA_FLOAT, {1, 1, 1, 1}, true))
          .finalize("describe attention"));

  std::int64_t bytes = 0;
  plan.read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, &bytes);
  auto const scale = std::make_shared<float>(1 / std::sqrt(static_cast<float>(extents[3])));
  cudnn_node const data = cudnn_node(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                              .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64,
                                   {q_id, k_id, v_id, out_id, scale_id})
                              .set<void const*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS,
                                                CUDNN_TYPE_VOID_PTR, {q, k, v, out, scale.get()})
                              .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR,
                                   {bytes > 0 ? workspace.take<char>(bytes) : nullptr})
                              .finalize("bind the tensors");
  return [plan, data, scale](cudaStream_t stream) {
    cudnn const& api = cudnn::get();
    api.check(api.cudnnSetStream(api.handle, stream), "use the stream");
    api.check(api.cudnnBackendExecute(api.handle, plan.get(), data.get()), "run attention");
  };
}

}  // namespace peers
