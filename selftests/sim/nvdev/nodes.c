// SPDX-License-Identifier: MIT
/* Opening, mapping and closing /dev/nvidiactl and /dev/nvidiaN. */
#include <sys/mman.h>

#include "nvdev/nvdev.h"

bool is_inherited(const struct machine *owner)
{
	if (owner != machine)
		complain(
			"a forked child uses a node that its parent opened, which is not simulated");
	return owner != machine;
}

/* The descriptor keeps the node for as long as the call lasts. */
struct node *find_node(int descriptor)
{
	struct preload_file *file = preload_file_get(descriptor);
	struct node *node = file && file->driver == &nvidia_driver ? file->state : NULL;

	if (file)
		preload_file_put(file);
	return node && node->machine == machine ? node : NULL;
}

static int find_card(unsigned int minor, struct card **card)
{
	for (*card = machine->cards; *card < machine->cards + machine->card_count; ++*card)
		if ((*card)->minor == minor)
			return (*card)->denied ? -EPERM : (*card)->unsupported ? -EIO : 0;
	return -ENODEV;
}

static int open_node(struct preload_file *file)
{
	struct card *card = NULL;
	struct node *node;
	int err = 0;

	lock_machine();
	if (machine->no_permission)
		err = -EACCES;
	else if (file->minor != CONTROL_MINOR)
		err = find_card(file->minor, &card);
	if (!err) {
		node = file->state = preload_allocate(sizeof(*node));
		node->machine = machine;
		node->card = card;
		if (card)
			card->open_files++;
	}
	unlock_machine();
	return err;
}

static void free_clients(const struct node *node)
{
	for (struct nvrm_object *client = nvrm_next(machine->rm, NULL), *next; client;
	     client = next) {
		next = client->sibling;
		if (client->state == node)
			nvrm_free(machine->rm, client->handle, client->handle);
	}
}

static void release_node(struct preload_file *file)
{
	struct node *node = file->state;

	lock_only();
	if (node->machine == machine) {
		free_clients(node);
		memory_drop(node->memory);
		if (node->card) {
			node->card->open_files--;
			release_card(node->card);
		}
	}
	unlock_machine();
	if (node->control)
		preload_file_put(node->control);
	free(node);
}

static long call_node(struct preload_file *file, unsigned long request, void *argument)
{
	struct node *node = file->state;
	long result;

	lock_machine();
	result = is_inherited(node->machine) ? -EINVAL : run_escape(node, request, argument);
	unlock_machine();
	return result;
}

/* nvidia_mmap_helper() */
static int check_mapping(const struct node *node, const struct preload_mapping *mapping)
{
	if (is_inherited(node->machine) || !node->memory || mapping->offset)
		return -EINVAL;
	if (node->card && mapping->bytes != node->size)
		return -ENXIO;
	if (mapping->bytes > node->memory->size - node->offset)
		return -ERANGE;
	if ((mapping->flags & MAP_TYPE) == MAP_PRIVATE) {
		complain("a private mapping of a node is not simulated");
		return -EINVAL;
	}
	return 0;
}

static int map_node(struct preload_mapping *mapping)
{
	int err;

	lock_machine();
	err = check_mapping(mapping->file->state, mapping);
	unlock_machine();
	return err;
}

/* Puts a second view of the memory in place of the anonymous pages. */
static void fill_mapping(struct preload_mapping *mapping)
{
	struct node *node = mapping->file->state;

	lock_machine();
	if (mremap(memory_bytes(node->memory, node->offset, mapping->bytes), 0, mapping->bytes,
		   MREMAP_MAYMOVE | MREMAP_FIXED, mapping->address) == MAP_FAILED ||
	    mprotect(mapping->address, mapping->bytes, mapping->protection))
		complain("cannot map a second view of memory: %m");
	unlock_machine();
}

static size_t count_objects(void)
{
	size_t count = 0;

	lock_only();
	if (machine) {
		count = machine->uvm_ranges;
		for (struct nvrm_object *object = NULL; (object = nvrm_next(machine->rm, object));)
			count++;
	}
	unlock_machine();
	return count;
}

static void check_leaks(void)
{
	size_t count = preload_text("RIG_SIM_LEAKS") ? count_objects() : 0;

	if (count)
		complain("%zu objects and ranges were never freed", count);
}

const struct preload_driver nvidia_driver = {
	.name = "nvidia",
	.present = present_machine,
	.open = open_node,
	.release = release_node,
	.ioctl = call_node,
	.mmap = map_node,
	.mapped = fill_mapping,
	.before_fork = lock_only,
	.after_fork = unlock_after_fork,
	.live_objects = count_objects,
	.exiting = check_leaks,
};
PRELOAD_DRIVER(nvidia_driver);
