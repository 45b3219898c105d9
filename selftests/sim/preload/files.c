// SPDX-License-Identifier: MIT
/*
 * Open device nodes. Behind each descriptor is an eventfd, so that the kernel numbers it, copies
 * it and polls it.
 */
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "preload/internal.h"

#define MAX_DESCRIPTORS 65536

ssize_t __read_chk(int descriptor, void *data, size_t size, size_t room);

struct file {
	struct preload_file public; /* with no driver, a file that cannot be read */
	struct node node;
	_Atomic unsigned int references;
	unsigned int descriptors;
	int descriptor; /* one of them, or -1 */
	bool readable;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct file *_Atomic table[MAX_DESCRIPTORS];
static _Atomic unsigned int table_end;
static _Atomic size_t live;

void files_lock(bool take)
{
	if (take)
		pthread_mutex_lock(&lock);
	else
		pthread_mutex_unlock(&lock);
}

size_t files_live(void)
{
	return live;
}

static bool is_ours(int descriptor)
{
	return descriptor >= 0 && descriptor < MAX_DESCRIPTORS && table[descriptor];
}

static struct file *get(int descriptor)
{
	struct file *file;

	if (!is_ours(descriptor))
		return NULL;
	files_lock(true);
	file = table[descriptor];
	if (file)
		file->references++;
	files_lock(false);
	return file;
}

static void put(struct file *file)
{
	int error = errno;

	if (!file || --file->references)
		return;
	inside++;
	if (file->public.driver && file->public.driver->release)
		file->public.driver->release(&file->public);
	inside--;
	live--;
	free(file);
	errno = error;
}

struct preload_file *preload_file_get(int descriptor)
{
	struct file *file = get(descriptor);

	if (file && file->public.driver)
		return &file->public;
	put(file);
	return NULL;
}

void preload_file_put(struct preload_file *file)
{
	put((struct file *)file);
}

bool file_node(int descriptor, struct node *node)
{
	struct preload_file *file = preload_file_get(descriptor);

	if (!file)
		return false;
	*node = ((struct file *)file)->node;
	preload_file_put(file);
	return true;
}

static void drop_descriptor(struct file *file, int descriptor)
{
	if (file->descriptor == descriptor)
		file->descriptor = -1;
	if (!--file->descriptors)
		return;
	for (unsigned int i = 0; i < table_end && file->descriptor < 0; i++)
		if (table[i] == file)
			file->descriptor = i;
}

/* Takes over the caller's reference to @file, which may be NULL. */
static void install(int descriptor, struct file *file)
{
	struct file *old;

	if (descriptor < 0 || descriptor >= MAX_DESCRIPTORS || !owns_memory()) {
		put(file);
		return;
	}
	files_lock(true);
	old = table[descriptor];
	table[descriptor] = file;
	if (old)
		drop_descriptor(old, descriptor);
	if (file) {
		file->descriptors++;
		file->descriptor = descriptor;
		if (table_end <= (unsigned int)descriptor)
			table_end = descriptor + 1;
	}
	files_lock(false);
	put(old);
}

static struct file *create(int descriptor)
{
	struct file *file = preload_allocate(sizeof(*file));

	file->references = 1;
	file->descriptor = descriptor;
	live++;
	return file;
}

int file_open_node(const struct node *node, int flags)
{
	const struct preload_driver *driver = __start_preload_drivers[node->driver];
	int descriptor, error = call_begin(CALL_OPEN);
	struct file *file;

	if (error)
		return set_errno(error);
	descriptor = eventfd(0, EFD_NONBLOCK | (flags & O_CLOEXEC ? EFD_CLOEXEC : 0));
	if (descriptor < 0)
		return -1;
	file = create(descriptor);
	file->node = *node;
	file->public = (struct preload_file){ driver, node->major, node->minor, flags, NULL };
	error = descriptor < MAX_DESCRIPTORS ? INSIDE(driver->open(&file->public)) : -EMFILE;
	if (error) {
		file->public.driver = NULL;
		put(file);
		NEXT(close)(descriptor);
		return set_errno(error);
	}
	install(descriptor, file);
	return descriptor;
}

int file_open_unreadable(const char *path, int flags)
{
	int descriptor = NEXT(open)(path, O_WRONLY | (flags & O_CLOEXEC));

	if (descriptor >= 0)
		install(descriptor, create(descriptor));
	return descriptor;
}

void preload_set_readable(struct preload_file *public, bool readable)
{
	struct file *file = (struct file *)public;
	eventfd_t count;

	files_lock(true);
	if (file->descriptor >= 0 && readable && !file->readable)
		eventfd_write(file->descriptor, 1);
	if (file->descriptor >= 0 && !readable && file->readable)
		eventfd_read(file->descriptor, &count);
	file->readable = readable;
	files_lock(false);
}

ssize_t read(int descriptor, void *data, size_t size)
{
	struct file *file = inside ? NULL : get(descriptor);
	int error;

	if (!file)
		return NEXT(read)(descriptor, data, size);
	error = file->public.driver ? -EINVAL : -EPERM;
	put(file);
	return set_errno(error);
}

ssize_t __read_chk(int descriptor, void *data, size_t size, size_t room)
{
	if (size > room)
		abort();
	return read(descriptor, data, size);
}

int close(int descriptor)
{
	if (is_ours(descriptor))
		install(descriptor, NULL);
	return NEXT(close)(descriptor);
}

static void forget_range(unsigned int first, unsigned int last)
{
	for (unsigned int i = first; i <= last && i < table_end; i++)
		if (table[i])
			install(i, NULL);
}

int close_range(unsigned int first, unsigned int last, int flags)
{
	if (!flags)
		forget_range(first, last);
	return NEXT(close_range)(first, last, flags);
}

void closefrom(int first)
{
	forget_range(first, UINT_MAX);
	NEXT(closefrom)(first);
}

static int copied(int from, int to)
{
	if (to >= 0 && to != from && (is_ours(from) || is_ours(to)))
		install(to, get(from));
	return to;
}

int dup(int from)
{
	return copied(from, NEXT(dup)(from));
}

int dup2(int from, int to)
{
	return copied(from, NEXT(dup2)(from, to));
}

int dup3(int from, int to, int flags)
{
	return copied(from, NEXT(dup3)(from, to, flags));
}

#define POINTER_AFTER(last)                        \
	({                                         \
		va_list arguments;                 \
		void *given;                       \
		va_start(arguments, last);         \
		given = va_arg(arguments, void *); \
		va_end(arguments);                 \
		given;                             \
	})

int fcntl(int descriptor, int command, ...)
{
	int result = NEXT(fcntl)(descriptor, command, POINTER_AFTER(command));

	return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? copied(descriptor, result) :
								  result;
}
ALIAS(fcntl64, fcntl);

int ioctl(int descriptor, unsigned long request, ...)
{
	bool generic = request == FIOCLEX || request == FIONCLEX || request == FIONBIO;
	struct preload_file *file = inside || generic ? NULL : preload_file_get(descriptor);
	void *argument = POINTER_AFTER(request);
	int error = errno;
	long result;

	if (!file)
		return NEXT(ioctl)(descriptor, request, argument);
	result = call_begin(CALL_IOCTL);
	/* The kernel takes 32 bits of it, and callers differ in how they extend them. */
	if (!result)
		result = file->driver->ioctl ?
				 INSIDE(file->driver->ioctl(file, (uint32_t)request, argument)) :
				 -ENOTTY;
	preload_file_put(file);
	errno = error;
	return set_errno(result);
}
