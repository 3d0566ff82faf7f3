// Stands in for CUDA's runtime, and for the CUDA side of PyTorch, with the host as the one GPU.
// It proves what an export passes on and refuses, and nothing of a real GPU.

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

extern "C" {

cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* found, int) {
  return std::strcpy(found->name, "Host"), cudaSuccess;
}
cudaError_t cudaMalloc(void** data, size_t bytes) {
  return *data = std::malloc(bytes), cudaSuccess;
}
cudaError_t cudaFree(void* data) { return std::free(data), cudaSuccess; }
cudaError_t cudaMemsetAsync(void* data, int byte, size_t bytes, cudaStream_t) {
  return std::memset(data, byte, bytes), cudaSuccess;
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return cudaSuccess; }
cudaError_t cudaStreamGetId(cudaStream_t, unsigned long long* id) { return *id = 1, cudaSuccess; }
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  return *status = cudaStreamCaptureStatusNone, cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
cudaError_t cudaPeekAtLastError() { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }

std::int32_t aoti_torch_device_type_cuda() { return 0; }  // That of the CPU.
int aoti_torch_create_cuda_guard(std::int32_t, void**) { return 0; }
int aoti_torch_get_current_cuda_stream(std::int32_t, void** stream) {
  return *stream = reinterpret_cast<void*>(0x57), 0;
}
}
