/* SPDX-License-Identifier: MIT */
/* Loads a code object and runs its kernels on the interpreter alone, in the host's own memory. */
#ifndef SIM_GCN_BENCH_H
#define SIM_GCN_BENCH_H

#include "gcn/gcn.h"

#define BLOCK 128

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

/* Declares the fixture `target`, whose tests run on each with NAME-TARGET.hsaco loaded. */
#define ON_EVERY_TARGET(name)                                                       \
	FIXTURE(target)                                                             \
	{                                                                           \
		char unused;                                                        \
	};                                                                          \
	FIXTURE_VARIANT(target)                                                     \
	{                                                                           \
		const char *processor;                                              \
		enum gcn_isa isa;                                                   \
	};                                                                          \
	FIXTURE_VARIANT_ADD(target, gfx942){ "gfx942", GCN_GFX942 };                \
	FIXTURE_VARIANT_ADD(target, gfx950){ "gfx950", GCN_GFX950 };                \
	FIXTURE_VARIANT_ADD(target, gfx1100){ "gfx1100", GCN_GFX11 };               \
	FIXTURE_VARIANT_ADD(target, gfx1100_wave64){ "gfx1100-wave64", GCN_GFX11 }; \
	FIXTURE_VARIANT_ADD(target, gfx1201){ "gfx1201", GCN_GFX12 };               \
	FIXTURE_SETUP(target)                                                       \
	{                                                                           \
		load(name, variant->processor, variant->isa);                       \
	}                                                                           \
	FIXTURE_TEARDOWN(target)                                                    \
	{                                                                           \
	}

/* RUN(name, groups, arguments...): each argument takes 8 bytes, so a narrower one must be last. */
#define ARGUMENTS(...)	       (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })
#define RUN(name, groups, ...) run(prepare(name, ARGUMENTS(__VA_ARGS__)), groups, BLOCK)
#define AT(pointer)	       ((uintptr_t)(pointer))

extern struct gcn_fault fault;
extern uint64_t now;

void load(const char *name, const char *processor, enum gcn_isa isa);
/* Zeroed. Kernels can reach nothing else. */
void *memory(size_t size);
/* Valid until the next call. */
struct gcn_dispatch *prepare(const char *kernel, const void *arguments, size_t size);
struct gcn_group *start(const struct gcn_dispatch *dispatch, struct gcn_place place);
/* Destroys the group, and prints its fault if it has one. */
enum gcn_result finish(struct gcn_group *group);
enum gcn_result run(const struct gcn_dispatch *dispatch, unsigned int groups, unsigned int threads);

#endif
