// SPDX-License-Identifier: MIT
/* NVIDIA's driver, called directly. The declarations follow cuda.h. */
#include "peer.h"

#define PARAM_BUFFER_POINTER ((void *)1)
#define PARAM_BUFFER_SIZE    ((void *)2)

#define CU(function, ...) check(cuda.function(__VA_ARGS__), #function)

static struct {
	int (*cuCtxPushCurrent)(uintptr_t context);
	int (*cuCtxPopCurrent)(uintptr_t *context);
	int (*cuLaunchKernel)(uintptr_t function, unsigned int grid_x, unsigned int grid_y,
			      unsigned int grid_z, unsigned int block_x, unsigned int block_y,
			      unsigned int block_z, unsigned int shared_bytes, uintptr_t stream,
			      void **args, void **extra);
	int (*cuStreamSynchronize)(uintptr_t stream);
	int (*cuMemcpyHtoDAsync)(uint64_t to, const void *from, size_t bytes, uintptr_t stream);
	int (*cuMemcpyDtoHAsync)(void *to, uint64_t from, size_t bytes, uintptr_t stream);

	uintptr_t stream, function;
	/* Packed, as rig passes them, so that the driver does the same for both. */
	struct __attribute__((packed)) {
		uint64_t addresses[3];
		uint32_t count;
	} args;
	size_t arg_bytes;
	struct rig_buffer *pinned, *device;
} cuda;

static int check(int result, const char *call)
{
	return result ? cli_fail("%s gave CUDA's error %d", call, result) : EXIT_DONE;
}

static int launch(void *unused)
{
	static void *extra[] = { PARAM_BUFFER_POINTER, &cuda.args, PARAM_BUFFER_SIZE,
				 &cuda.arg_bytes, NULL };

	(void)unused;
	return CU(cuLaunchKernel, cuda.function, 1, 1, 1, BENCH_THREADS, 1, 1, 0, cuda.stream, NULL,
		  extra);
}

static int finish(void *unused)
{
	(void)unused;
	return CU(cuStreamSynchronize, cuda.stream);
}

static int upload(void *unused)
{
	int status = CU(cuMemcpyHtoDAsync, rig_buffer_address(cuda.device),
			rig_buffer_host(cuda.pinned), BENCH_COPY_BYTES, cuda.stream);

	return status ?: finish(unused);
}

static int download(void *unused)
{
	int status = CU(cuMemcpyDtoHAsync, rig_buffer_host(cuda.pinned),
			rig_buffer_address(cuda.device), BENCH_COPY_BYTES, cuda.stream);

	return status ?: finish(unused);
}

int bench_cuda_open(struct bench_gpu *gpu, bool copies, struct bench_peer *peer)
{
	static const char *const files[] = { "libcuda.so.1", NULL };
	static const struct bench_symbol symbols[] = {
		{ "cuCtxPushCurrent_v2", (void *)&cuda.cuCtxPushCurrent },
		{ "cuCtxPopCurrent_v2", (void *)&cuda.cuCtxPopCurrent },
		{ "cuLaunchKernel", (void *)&cuda.cuLaunchKernel },
		{ "cuStreamSynchronize", (void *)&cuda.cuStreamSynchronize },
		{ "cuMemcpyHtoDAsync_v2", (void *)&cuda.cuMemcpyHtoDAsync },
		{ "cuMemcpyDtoHAsync_v2", (void *)&cuda.cuMemcpyDtoHAsync },
	};
	uintptr_t context;

	if (bench_load(files, symbols, ARRAY_SIZE(symbols)))
		return EXIT_FAILED;
	if (rig_device_native(gpu->device, RIG_NATIVE_CUDA_CONTEXT, &context) ||
	    rig_queue_native(gpu->queue, RIG_NATIVE_CUDA_STREAM, &cuda.stream) ||
	    rig_kernel_native(gpu->kernel, RIG_NATIVE_CUDA_FUNCTION, &cuda.function))
		return cli_fail_library();
	if (copies &&
	    (rig_buffer_alloc(gpu->device, RIG_MEMORY_PINNED, BENCH_COPY_BYTES, &cuda.pinned) ||
	     rig_buffer_alloc(gpu->device, RIG_MEMORY_DEVICE, BENCH_COPY_BYTES, &cuda.device)))
		return cli_fail_library();
	for (size_t i = 0; i < ARRAY_SIZE(cuda.args.addresses); i++)
		cuda.args.addresses[i] =
			rig_buffer_address(gpu->args[i].object) + gpu->args[i].amount;
	cuda.args.count = gpu->count;
	cuda.arg_bytes = sizeof(cuda.args);
	*peer = (struct bench_peer){ launch, finish, upload, download };
	return CU(cuCtxPushCurrent, context);
}

void bench_cuda_close(void)
{
	uintptr_t context;

	cuda.cuCtxPopCurrent(&context);
}
