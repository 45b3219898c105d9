// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"

CUmodule module;
static int complaints;

void must_succeed(CUresult result, const char *call, const char *file, int line)
{
	if (!result)
		return;
	fprintf(stderr, "# %s:%d: %s gave %d\n", file, line, call, result);
	_exit(1);
}

CUresult initialise(const char *cards)
{
	setenv("RIG_SIM_CARDS", cards, 1);
	return cuInit(0);
}

CUcontext start(const char *cards)
{
	CUcontext context;

	OK(initialise(cards));
	OK(cuDevicePrimaryCtxRetain(&context, 0));
	OK(cuCtxPushCurrent_v2(context));
	return context;
}

void *read_file(const char *path, size_t *size)
{
	static char contents[1 << 20];
	FILE *file = fopen(path, "re");

	if (!file) {
		perror(path);
		_exit(1);
	}
	*size = fread(contents, 1, sizeof(contents) - 1, file);
	contents[*size] = '\0';
	fclose(file);
	return contents;
}

void load(const char *path)
{
	size_t size;

	OK(cuModuleLoadData(&module, read_file(path, &size)));
}

CUfunction kernel(const char *name)
{
	CUfunction function;

	OK(cuModuleGetFunction(&function, module, name));
	return function;
}

CUresult launch(CUstream stream, const char *name, unsigned int blocks, unsigned int threads,
		unsigned int shared, void **arguments)
{
	return cuLaunchKernel(kernel(name), blocks, 1, 1, threads, 1, 1, shared, stream, arguments,
			      NULL);
}

void *pinned(size_t size)
{
	void *memory;

	OK(cuMemHostAlloc(&memory, size, 0));
	return memset(memory, 0, size);
}

CUstream new_stream(unsigned int flags)
{
	CUstream stream;

	OK(cuStreamCreate(&stream, flags));
	return stream;
}

volatile uint32_t *block(CUstream stream)
{
	uint32_t *gate = pinned(sizeof(uint64_t));

	OK(launch(stream, "spin_until", 1, 1, 0, (void *[]){ &gate }));
	return gate;
}

/* On a slow machine the caller may not be waiting yet, which can only make a test pass. */
static void *release(void *gate)
{
	usleep(30000);
	__atomic_store_n((uint32_t *)gate, 1, __ATOMIC_RELEASE);
	return NULL;
}

void release_later(volatile uint32_t *gate)
{
	pthread_t thread;

	pthread_create(&thread, NULL, release, (void *)gate);
	pthread_detach(thread);
}

void allow_complaints(void)
{
	char path[32];

	complaints = memfd_create("complaints", MFD_CLOEXEC);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", complaints);
	setenv("RIG_SIM_COMPLAINTS", path, 1);
}

bool complained(const char *words)
{
	char text[4096] = "";

	return read(complaints, text, sizeof(text) - 1) > 0 && strstr(text, words);
}
