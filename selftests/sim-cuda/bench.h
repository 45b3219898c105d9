/* SPDX-License-Identifier: MIT */
/* What the tests share. Each runs in a process of its own, and so starts a driver of its own. */
#ifndef SIM_CUDA_BENCH_H
#define SIM_CUDA_BENCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/types.h"

#include "cuda/entries.h"
#include "random.h"

/* For a busy machine. The harness's header comes first. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define KERNELS "selftests/sim-cuda/kernels/"

/* Ends the test, from any function or thread, unless @call succeeds. */
#define OK(call) must_succeed(call, #call, __FILE__, __LINE__)
/* RUN(name, blocks, threads, pointers to the arguments...) gives the context's result. */
#define RUN(name, blocks, threads, ...) \
	(launch(NULL, name, blocks, threads, 0, (void *[]){ __VA_ARGS__ }) ?: cuCtxSynchronize())

/* Declares the fixture `model`, whose tests run on each of the five cards with @file loaded. */
#define ON_EVERY_MODEL(file)                          \
	FIXTURE(model)                                \
	{                                             \
		char unused;                          \
	};                                            \
	FIXTURE_VARIANT(model)                        \
	{                                             \
		const char *card;                     \
	};                                            \
	FIXTURE_VARIANT_ADD(model, ga100){ "ga100" }; \
	FIXTURE_VARIANT_ADD(model, ga106){ "ga106" }; \
	FIXTURE_VARIANT_ADD(model, ad102){ "ad102" }; \
	FIXTURE_VARIANT_ADD(model, gh100){ "gh100" }; \
	FIXTURE_VARIANT_ADD(model, gb202){ "gb202" }; \
	FIXTURE_SETUP(model)                          \
	{                                             \
		start(variant->card);                 \
		load(file);                           \
	}                                             \
	FIXTURE_TEARDOWN(model)                       \
	{                                             \
	}

#define TWO_CARDS "ad102@0000:01:00.0 ad102@0000:02:00.0"

extern CUmodule module;

void must_succeed(CUresult result, const char *call, const char *file, int line);
CUresult initialise(const char *cards);
/* Also makes device 0's primary context current. */
CUcontext start(const char *cards);
/* Valid until the next call, and followed by a zero. */
void *read_file(const char *path, size_t *size);
/* Into the current context, as `module`. */
void load(const char *path);
CUfunction kernel(const char *name);
CUresult launch(CUstream stream, const char *name, unsigned int blocks, unsigned int threads,
		unsigned int shared, void **arguments);
/* Zeroed memory that the host and kernels share. */
void *pinned(size_t size);
CUstream new_stream(unsigned int flags);
/* Holds @stream in a kernel until the word that this returns is set. */
volatile uint32_t *block(CUstream stream);
/* Sets the word from another thread, once the caller has had time to start waiting. */
void release_later(volatile uint32_t *gate);

/* A complaint aborts the test, unless it has called this first. */
void allow_complaints(void);
/* Whether there has been such a complaint since the last call. */
bool complained(const char *words);

size_t sim_cuda_live_objects(void);

#endif
