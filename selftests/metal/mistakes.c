// SPDX-License-Identifier: MIT
/* Makes the mistake that its argument names, for the stand-in to catch. */
#include <string.h>

#include "metal/runtime.h"

static id new_commands(id device)
{
	return mtl_command_buffer(mtl_new_queue(device, 8));
}

static void fill_in_a_pass(id commands, id buffer)
{
	id encoder = mtl_blit_encoder(commands);

	mtl_fill(encoder, buffer, (struct ns_range){ 0, 4 }, 0);
	mtl_end_encoding(encoder);
}

static void use_after_drain(id device)
{
	void *inner = metal.push_pool();
	id name = mtl_device_name(device);

	metal.pop_pool(inner);
	ns_utf8(name);
}

static void over_release(id device)
{
	ns_release(mtl_device_name(device));
}

static void leak(id device)
{
	mtl_new_fence(device);
}

static void wrong_class(id device)
{
	mtl_commit(device);
}

static void wrong_argument(id device)
{
	mtl_encode_wait(new_commands(device), mtl_new_fence(device), 1);
}

static void wrong_sender(id device)
{
	((uint64_t (*)(id, objc_sel))metal.send)(device, metal.selectors.mtl_max_block);
}

static void open_encoder(id device)
{
	mtl_blit_encoder(new_commands(device));
}

static void no_fence(id device)
{
	id commands = new_commands(device), buffer = mtl_new_buffer(device, 4, 0);

	fill_in_a_pass(commands, buffer);
	fill_in_a_pass(commands, buffer);
}

static void no_event(id device)
{
	id queue = mtl_new_queue(device, 8), stuck = mtl_command_buffer(queue);

	mtl_encode_wait(stuck, mtl_new_shared_event(device), 1);
	mtl_commit(stuck);
	mtl_commit(mtl_command_buffer(queue));
}

#define MISTAKE(name) { #name, name }

static const struct {
	const char *name;
	void (*make)(id device);
} mistakes[] = {
	MISTAKE(use_after_drain), MISTAKE(over_release),   MISTAKE(leak),
	MISTAKE(wrong_class),	  MISTAKE(wrong_argument), MISTAKE(wrong_sender),
	MISTAKE(open_encoder),	  MISTAKE(no_fence),	   MISTAKE(no_event),
};

int main(int argc, char **argv)
{
	void *pool;
	id all;

	if (argc != 2 || metal_start())
		return 2;
	all = metal.copy_all_devices();
	if (!strcmp(argv[1], "no_pool"))
		ns_array_count(all);
	pool = metal.push_pool();
	for (size_t i = 0; i < sizeof(mistakes) / sizeof(mistakes[0]); i++)
		if (!strcmp(argv[1], mistakes[i].name))
			mistakes[i].make(ns_array_at(all, 0));
	ns_release(all);
	metal.pop_pool(pool);
	return 0;
}
