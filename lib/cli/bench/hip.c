// SPDX-License-Identifier: MIT
/*
 * AMD's HIP runtime. The declarations follow hip_runtime_api.h, and the kernel is registered as the
 * code that clang emits registers one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

#define HIP(function, ...) check(hip.function(__VA_ARGS__), #function)

#define FAT_BINARY_MAGIC 0x48495046
#define OBJECT_OFFSET	 4096
#define HOST_TO_DEVICE	 1
#define DEVICE_TO_HOST	 2

struct dim3 {
	uint32_t x, y, z;
};

struct fat_binary {
	uint32_t magic, version;
	const void *bundle, *unused;
};

static struct {
	void *(*register_binary)(const struct fat_binary *binary);
	void (*register_function)(void *binary, const void *stub, const char *name,
				  const char *same_name, unsigned int thread_limit, void *thread,
				  void *block, void *block_shape, void *grid_shape, int *warp);
	const char *(*hipGetErrorName)(int error);
	int (*hipDeviceGetByPCIBusId)(int *device, const char *bus);
	int (*hipSetDevice)(int device);
	int (*hipStreamCreate)(void **stream);
	int (*hipStreamSynchronize)(void *stream);
	int (*hipMalloc)(void **memory, size_t bytes);
	int (*hipHostMalloc)(void **memory, size_t bytes, unsigned int flags);
	int (*hipMemcpyAsync)(void *to, const void *from, size_t bytes, int kind, void *stream);
	int (*hipLaunchKernel)(const void *stub, struct dim3 grid, struct dim3 block, void **args,
			       size_t shared_bytes, void *stream);

	struct fat_binary binary;
	char stub; /* only its address matters */
	void *stream, *pinned, *device;
	float *pointers[3];
	uint32_t count;
	void *args[BENCH_ARGS];
} hip;

static int check(int error, const char *call)
{
	return error ? cli_fail("%s gave %s", call, hip.hipGetErrorName(error)) : EXIT_DONE;
}

static int launch(void *unused)
{
	(void)unused;
	return HIP(hipLaunchKernel, &hip.stub, (struct dim3){ 1, 1, 1 },
		   (struct dim3){ BENCH_THREADS, 1, 1 }, hip.args, 0, hip.stream);
}

static int finish(void *unused)
{
	(void)unused;
	return HIP(hipStreamSynchronize, hip.stream);
}

static int upload(void *unused)
{
	int status = HIP(hipMemcpyAsync, hip.device, hip.pinned, BENCH_COPY_BYTES, HOST_TO_DEVICE,
			 hip.stream);

	return status ?: finish(unused);
}

static int download(void *unused)
{
	int status = HIP(hipMemcpyAsync, hip.pinned, hip.device, BENCH_COPY_BYTES, DEVICE_TO_HOST,
			 hip.stream);

	return status ?: finish(unused);
}

/*
 * In a plain bundle of one entry, which every release reads. See clang's ClangOffloadBundler.rst.
 */
static int register_kernel(const char *architecture)
{
	struct {
		char magic[24];
		uint64_t entries, offset, bytes, id_bytes;
		char id[96];
	} head = { .entries = 1, .offset = OBJECT_OFFSET };
	const void *object;
	size_t bytes;
	char *bundle;

	if (bench_amd_object(architecture, &object, &bytes))
		return EXIT_FAILED;
	bundle = calloc(1, OBJECT_OFFSET + bytes);
	if (!bundle)
		return cli_fail("out of memory");
	memcpy(head.magic, "__CLANG_OFFLOAD_BUNDLE__", sizeof(head.magic));
	snprintf(head.id, sizeof(head.id), "hipv4-amdgcn-amd-amdhsa--%s", architecture);
	head.id_bytes = strlen(head.id);
	head.bytes = bytes;
	memcpy(bundle, &head, sizeof(head));
	memcpy(bundle + OBJECT_OFFSET, object, bytes);
	hip.binary = (struct fat_binary){ FAT_BINARY_MAGIC, 1, bundle, NULL };
	hip.register_function(hip.register_binary(&hip.binary), &hip.stub, BENCH_KERNEL_NAME,
			      BENCH_KERNEL_NAME, -1, NULL, NULL, NULL, NULL, NULL);
	return EXIT_DONE;
}

int bench_hip_open(const char *bus, const char *architecture, bool copies, struct bench_peer *peer)
{
	static const char *const files[] = { "libamdhip64.so.7", "libamdhip64.so.6",
					     "libamdhip64.so", NULL };
#define SYMBOL(name)                     \
	{                                \
		#name, (void *)&hip.name \
	}
	static const struct bench_symbol symbols[] = {
		{ "__hipRegisterFatBinary", (void *)&hip.register_binary },
		{ "__hipRegisterFunction", (void *)&hip.register_function },
		SYMBOL(hipGetErrorName),
		SYMBOL(hipDeviceGetByPCIBusId),
		SYMBOL(hipSetDevice),
		SYMBOL(hipStreamCreate),
		SYMBOL(hipStreamSynchronize),
		SYMBOL(hipMalloc),
		SYMBOL(hipHostMalloc),
		SYMBOL(hipMemcpyAsync),
		SYMBOL(hipLaunchKernel),
	};
	void *floats;
	int device;

	if (bench_load(files, symbols, ARRAY_SIZE(symbols)) || register_kernel(architecture) ||
	    HIP(hipDeviceGetByPCIBusId, &device, bus) || HIP(hipSetDevice, device) ||
	    HIP(hipStreamCreate, &hip.stream) ||
	    HIP(hipHostMalloc, &floats, 3 * BENCH_THREADS * sizeof(float), 0))
		return EXIT_FAILED;
	if (copies && (HIP(hipHostMalloc, &hip.pinned, BENCH_COPY_BYTES, 0) ||
		       HIP(hipMalloc, &hip.device, BENCH_COPY_BYTES)))
		return EXIT_FAILED;
	for (size_t i = 0; i < ARRAY_SIZE(hip.pointers); i++) {
		hip.pointers[i] = (float *)floats + i * BENCH_THREADS;
		hip.args[i] = (void *)&hip.pointers[i];
	}
	bench_set_terms(hip.pointers[0], hip.pointers[2]);
	hip.count = BENCH_THREADS;
	hip.args[BENCH_ARGS - 1] = &hip.count;
	*peer = (struct bench_peer){ launch, finish, upload, download };
	return EXIT_DONE;
}
