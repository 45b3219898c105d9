// SPDX-License-Identifier: MIT
/*
 * Mappings of device nodes. One can be cut in pieces, and holds its file until the last has gone.
 */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload/internal.h"

struct mapping {
	struct preload_mapping public;
	unsigned int pieces;
	struct mapping *next_gone;
};

struct piece {
	uintptr_t start, end;
	struct mapping *mapping;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *pieces;
static _Atomic size_t live;

void mappings_lock(bool take)
{
	if (take)
		pthread_mutex_lock(&lock);
	else
		pthread_mutex_unlock(&lock);
}

size_t mappings_live(void)
{
	return live;
}

static size_t whole_pages(size_t bytes)
{
	size_t page = getpagesize();

	return (bytes + page - 1) / page * page;
}

static int compare(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

static void add_piece(struct mapping *mapping, uintptr_t start, uintptr_t end)
{
	struct piece *piece;

	if (start >= end)
		return;
	piece = preload_allocate(sizeof(*piece));
	*piece = (struct piece){ start, end, mapping };
	mapping->pieces++;
	if (!tsearch(piece, &pieces, compare))
		abort();
}

/* Returns a list of the mappings that have no page left. */
static struct mapping *cut(const void *address, size_t bytes)
{
	struct piece range = { (uintptr_t)address, (uintptr_t)address + whole_pages(bytes), NULL };
	struct mapping *gone = NULL;

	for (struct piece **found; (found = tfind(&range, &pieces, compare));) {
		struct piece *piece = *found;

		tdelete(piece, &pieces, compare);
		add_piece(piece->mapping, piece->start, range.start);
		add_piece(piece->mapping, range.end, piece->end);
		if (!--piece->mapping->pieces) {
			piece->mapping->next_gone = gone;
			gone = piece->mapping;
		}
		free(piece);
	}
	return gone;
}

static void finish(struct mapping *gone)
{
	int error = errno;

	while (gone) {
		struct mapping *mapping = gone;
		struct preload_file *file = mapping->public.file;

		gone = mapping->next_gone;
		inside++;
		if (file->driver->unmapped)
			file->driver->unmapped(&mapping->public);
		inside--;
		preload_file_put(file);
		free(mapping);
		live--;
	}
	errno = error;
}

/* The real mmap(), which takes the place of any pieces there. @mapping may be NULL. */
static void *replace(struct mapping *mapping, void *address, size_t bytes, int protection,
		     int flags, int descriptor, off_t offset)
{
	struct mapping *gone = NULL;

	inside++;
	mappings_lock(true);
	address = NEXT(mmap)(address, bytes, protection, flags, descriptor, offset);
	if (address != MAP_FAILED)
		gone = cut(address, bytes);
	if (address != MAP_FAILED && mapping)
		add_piece(mapping, (uintptr_t)address, (uintptr_t)address + bytes);
	mappings_lock(false);
	inside--;
	finish(gone);
	return address;
}

static void *place(struct mapping *mapping)
{
	struct preload_mapping *request = &mapping->public;
	const struct preload_driver *driver = request->file->driver;
	int flags = (request->flags & ~MAP_LOCKED) | (request->backing < 0 ? MAP_ANONYMOUS : 0);
	void *address;

	live++;
	address = replace(mapping, request->address, request->bytes, request->protection, flags,
			  request->backing, request->backing < 0 ? 0 : request->backing_offset);
	if (address == MAP_FAILED) {
		finish(mapping);
		return MAP_FAILED;
	}
	request->address = address;
	if (request->not_inherited)
		madvise(address, request->bytes, MADV_DONTFORK);
	inside++;
	if (driver->mapped)
		driver->mapped(request);
	inside--;
	return address;
}

static int ask_driver(struct preload_mapping *request)
{
	const struct preload_driver *driver = request->file->driver;
	int error = call_begin(CALL_MMAP);

	if (error)
		return error;
	if (!request->bytes || request->offset % getpagesize())
		return -EINVAL;
	return driver->mmap ? INSIDE(driver->mmap(request)) : -ENODEV;
}

void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset)
{
	struct preload_file *file;
	struct mapping *mapping;
	int error;

	file = inside || flags & MAP_ANONYMOUS ? NULL : preload_file_get(descriptor);
	if (!file && (inside || !live || !(flags & MAP_FIXED)))
		return NEXT(mmap)(address, bytes, protection, flags, descriptor, offset);
	if (!file)
		return replace(NULL, address, bytes, protection, flags, descriptor, offset);

	mapping = preload_allocate(sizeof(*mapping));
	mapping->public = (struct preload_mapping){
		.file = file,
		.address = address,
		.bytes = whole_pages(bytes),
		.protection = protection,
		.flags = flags,
		.offset = offset,
		.backing = -1,
	};
	error = ask_driver(&mapping->public);
	if (!error)
		return place(mapping);
	free(mapping);
	preload_file_put(file);
	errno = -error;
	return MAP_FAILED;
}
ALIAS(mmap64, mmap);

int munmap(void *address, size_t bytes)
{
	struct mapping *gone = NULL;
	int result;

	if (inside || !live)
		return NEXT(munmap)(address, bytes);
	inside++;
	mappings_lock(true);
	result = NEXT(munmap)(address, bytes);
	if (!result)
		gone = cut(address, bytes);
	mappings_lock(false);
	inside--;
	finish(gone);
	return result;
}
