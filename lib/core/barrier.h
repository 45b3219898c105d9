/* SPDX-License-Identifier: MIT */
/*
 * Ordering against a device. C11's fences order CPUs among themselves: on x86 they leave
 * write-combined stores in their buffers, and on arm64 they stop at the inner domain. These are
 * Linux's wmb(), dma_rmb() and mb(), from each architecture's asm/barrier.h.
 */
#ifndef RIG_CORE_BARRIER_H
#define RIG_CORE_BARRIER_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__)
#define WRITE_BARRIER "sfence"
#define READ_BARRIER  ""
#define FULL_BARRIER  "mfence"
#elif defined(__aarch64__)
#define WRITE_BARRIER "dsb st"
#define READ_BARRIER  "dmb oshld"
#define FULL_BARRIER  "dsb sy"
#else
#error "rig does not know this architecture's barriers"
#endif

#define CACHE_LINE_BYTES 64

/* Earlier stores, to any kind of memory, leave the CPU before later ones. */
static inline void barrier_write(void)
{
	__asm__ volatile(WRITE_BARRIER ::: "memory");
}

/* After reading a flag that the device wrote, and before reading what it announces. */
static inline void barrier_read(void)
{
	__asm__ volatile(READ_BARRIER ::: "memory");
}

/* Also keeps a later load behind an earlier store. */
static inline void barrier_full(void)
{
	__asm__ volatile(FULL_BARRIER ::: "memory");
}

/*
 * Asks for the cache lines that a later submission will store to, so that its barrier need not wait
 * for them. It changes nothing, and takes any address.
 */
static inline void prefetch_for_stores(uintptr_t address, size_t bytes)
{
#pragma GCC unroll 16
	for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
#ifdef __x86_64__
		__asm__("prefetchw (%0)" ::"r"(address + at));
#else
		__builtin_prefetch((const void *)(address + at), 1);
#endif
}

/* Each is one access of its width, to a register or to memory that a device shares. */
static inline uint32_t shared_read32(const void *place)
{
	return __atomic_load_n((const volatile uint32_t *)place, __ATOMIC_RELAXED);
}

static inline uint64_t shared_read64(const void *place)
{
	return __atomic_load_n((const volatile uint64_t *)place, __ATOMIC_RELAXED);
}

static inline void shared_write32(void *place, uint32_t value)
{
	__atomic_store_n((volatile uint32_t *)place, value, __ATOMIC_RELAXED);
}

static inline void shared_write64(void *place, uint64_t value)
{
	__atomic_store_n((volatile uint64_t *)place, value, __ATOMIC_RELAXED);
}

#endif
