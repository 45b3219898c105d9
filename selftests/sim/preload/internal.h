/* SPDX-License-Identifier: MIT */
#ifndef SIM_PRELOAD_INTERNAL_H
#define SIM_PRELOAD_INTERNAL_H

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "preload/preload.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The definition that this library hides: a sanitizer's, or the C library's. */
#define NEXT(name)                                                            \
	({                                                                    \
		static __typeof__(name) *_Atomic next;                        \
		next ?: (next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)); \
	})
#define ALIAS(name, of) \
	__asm__(".globl " #name "\n.type " #name ", @function\n.set " #name ", " #of)

extern const struct preload_driver *const __start_preload_drivers[];
extern const struct preload_driver *const __stop_preload_drivers[];

#define for_each_driver(at)                                                      \
	for (const struct preload_driver *const *(at) = __start_preload_drivers; \
	     (at) < __stop_preload_drivers; (at)++)

/* How deep this thread is in the library or a driver. Calls made from there pass through. */
extern __thread int inside __attribute__((tls_model("initial-exec")));

#define INSIDE(call)                          \
	({                                    \
		inside++;                     \
		__auto_type result_ = (call); \
		inside--;                     \
		result_;                      \
	})

static inline long set_errno(long result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

/* Reads the settings and finds or makes the files, once. */
void start(void);
/* False in the child of a vfork(), which shares this memory but not the descriptors. */
bool owns_memory(void);

/* The added files are kept in a folder, where a mode with the sticky bit says what they are. */
#define MODE_NODE	(S_IFREG | S_ISVTX | 0444)
#define MODE_UNREADABLE (S_IFREG | S_ISVTX | 0200)
#define MODE_LISTED	(S_IFDIR | S_ISVTX | 0755)

struct node {
	unsigned int driver, major, minor;
	mode_t mode;
	gid_t group;
};

struct located {
	const char *path; /* the caller's, or @buffer */
	mode_t mode;	  /* 0 unless it is an added file */
	char buffer[PATH_MAX];
};

void tree_open(void);
/* Where the file really is. The result is absolute if it is not @path. */
const char *tree_locate(int folder, const char *path, struct located *found);
/* Undoes that, in place. */
void tree_strip(char *path);
bool tree_read_node(const char *path, struct node *node);

int file_open_node(const struct node *node, int flags);
int file_open_unreadable(const char *path, int flags);
bool file_node(int descriptor, struct node *node);
size_t files_live(void);
void files_lock(bool lock);

size_t mappings_live(void);
void mappings_lock(bool lock);

enum call {
	CALL_OPEN,
	CALL_IOCTL,
	CALL_MMAP,
	CALL_ANY,
};

void calls_start(void);
/* Counts a call. Returns a negative errno if this is the one to fail. */
int call_begin(enum call call);

#endif
