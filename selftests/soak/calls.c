// SPDX-License-Identifier: MIT
/*
 * Counts and fails the calls of the library, and of the libraries that are linked into it. The
 * linker's --wrap sends them here, so those of a stand-in driver or of libc are left alone.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "soak/soak.h"

/* Declares real_NAME(), and begins the function that takes the place of NAME(). */
#define WRAP(type, name, ...)                                   \
	type real_##name(__VA_ARGS__) __asm__("__real_" #name); \
	type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
	type wrap_##name(__VA_ARGS__)

static _Thread_local unsigned long made[CALL_KINDS], failing[CALL_KINDS];
static atomic_long blocks, mapped_bytes;

void calls_restart(enum call kind, unsigned long nth)
{
	memset(made, 0, sizeof(made));
	memset(failing, 0, sizeof(failing));
	failing[kind] = nth;
}

unsigned long calls_made(enum call kind)
{
	return made[kind];
}

static bool fails(enum call kind)
{
	if (++made[kind] != failing[kind])
		return false;
	errno = ENOMEM;
	return true;
}

/* Relaxed, or ThreadSanitizer would take every allocation to order the threads. */
static void add(atomic_long *total, long amount)
{
	atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
}

static void *counted(void *block)
{
	add(&blocks, !!block);
	return block;
}

WRAP(void *, malloc, size_t bytes)
{
	return fails(CALL_ALLOCATION) ? NULL : counted(real_malloc(bytes));
}

WRAP(void *, calloc, size_t count, size_t bytes)
{
	return fails(CALL_ALLOCATION) ? NULL : counted(real_calloc(count, bytes));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t bytes)
{
	return fails(CALL_ALLOCATION) ? NULL : counted(real_aligned_alloc(alignment, bytes));
}

WRAP(void *, realloc, void *old, size_t bytes)
{
	if (fails(CALL_ALLOCATION))
		return NULL;
	return old ? real_realloc(old, bytes) : counted(real_realloc(NULL, bytes));
}

WRAP(void *, reallocarray, void *old, size_t count, size_t bytes)
{
	size_t total;

	return __builtin_mul_overflow(count, bytes, &total) ? NULL : wrap_realloc(old, total);
}

WRAP(char *, strdup, const char *text)
{
	return fails(CALL_ALLOCATION) ? NULL : counted(real_strdup(text));
}

WRAP(char *, strndup, const char *text, size_t length)
{
	return fails(CALL_ALLOCATION) ? NULL : counted(real_strndup(text, length));
}

WRAP(int, asprintf, char **text, const char *format, ...)
{
	va_list args;
	int length;

	if (fails(CALL_ALLOCATION))
		return -1;
	va_start(args, format);
	length = vasprintf(text, format, args);
	va_end(args);
	add(&blocks, length >= 0);
	return length;
}

WRAP(DIR *, opendir, const char *path)
{
	return fails(CALL_ALLOCATION) ? NULL : real_opendir(path);
}

WRAP(FILE *, fopen, const char *path, const char *mode)
{
	return fails(CALL_ALLOCATION) ? NULL : real_fopen(path, mode);
}

WRAP(void, free, void *block)
{
	add(&blocks, -!!block);
	real_free(block);
}

WRAP(int, ioctl, int fd, unsigned long number, void *request)
{
	return fails(CALL_IOCTL) ? -1 : real_ioctl(fd, number, request);
}

static long whole_pages(size_t bytes)
{
	long page = getpagesize();

	return ((long)bytes + page - 1) / page * page;
}

/* A fixed mapping takes the place of part of an earlier one. */
WRAP(void *, mmap, void *at, size_t bytes, int protection, int flags, int fd, off_t offset)
{
	void *start =
		fails(CALL_MMAP) ? MAP_FAILED : real_mmap(at, bytes, protection, flags, fd, offset);

	if (start != MAP_FAILED && !(flags & MAP_FIXED))
		add(&mapped_bytes, whole_pages(bytes));
	return start;
}

WRAP(int, munmap, void *start, size_t bytes)
{
	int result = real_munmap(start, bytes);

	if (!result)
		add(&mapped_bytes, -whole_pages(bytes));
	return result;
}

static long count_descriptors(void)
{
	DIR *folder = real_opendir("/proc/self/fd");
	long count = 0;

	if (!folder)
		fail("cannot list the descriptors: %s", strerror(errno));
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static long ask_stand_in(void *library, const char *name)
{
	size_t (*count)(void) = dlsym(library, name);

	return count ? (long)count() : 0;
}

struct holdings holdings_now(void)
{
	struct holdings now = { blocks, mapped_bytes, count_descriptors(),
				ask_stand_in(RTLD_DEFAULT, "sim_live_objects") };
	void *cuda = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);

	if (cuda) {
		now.driver_objects += ask_stand_in(cuda, "sim_cuda_live_objects");
		dlclose(cuda);
	}
	return now;
}

void expect_holdings(struct holdings expected, const char *when)
{
	struct holdings now = holdings_now();

	if (memcmp(&now, &expected, sizeof(now)))
		fail("%s: %+ld blocks, %+ld mapped bytes, %+ld descriptors, %+ld driver's objects",
		     when, now.blocks - expected.blocks, now.mapped_bytes - expected.mapped_bytes,
		     now.descriptors - expected.descriptors,
		     now.driver_objects - expected.driver_objects);
}
